"""The comparisons that docs/performance.md describes. Exits 1 if a target is missed."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import itertools
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

from cost import Cost, medians
from report import Report
from testbed import CHECKOUT, JAVA, Testbed, running_testbed

NBODY = CHECKOUT / "broker-server/src/test/workloads/numba-nbody"
HEAT = CHECKOUT / "broker-server/src/test/workloads/julia-heat"
NEIGHBOURS = CHECKOUT / "broker-client/src/test/python/workloads/neighbours.py"

CUSTOM_PROJECT = {
    "broker.toml": 'runtime = "custom"\nsources = ["*.c", "build.sh"]\nbuild = "sh build.sh"\n',
    "build.sh": 'for i in $(seq 20); do head -c 50000 /dev/urandom >"$COMPILE_BROKER_CACHE/$i.o"; done\n',
    **{f"part{i}.c": f"int part{i};\n" * 500 for i in range(20)},
}
NUMBA_PROJECT = {
    "broker.toml": 'runtime = "numba"\nbuild = "python main.py"\n',
    "main.py": "import numba\n\n@numba.njit(cache=True)\ndef double(x):\n    return 2 * x\n\ndouble(21)\n",
}


def rank(bed: Testbed, report: Report) -> None:
    """The later ranks of a Slurm step, on a node that the first has made ready."""
    jvms = bed.folder() / "jvms"
    java = bed.project({"java": f"#!/bin/sh\necho >>'{jvms}'\nexec '{JAVA}' \"$@\"\n"}) / "java"
    java.chmod(0o755)
    node = bed.fresh_node()
    ranks = map(str, itertools.count())

    def next_rank(project: Path, *command: str) -> Cost:
        step = {"SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0", "SLURM_PROCID": next(ranks)}
        return node.run(project, *command, COMPILE_BROKER_JAVA=str(java), **step)

    projects = published_projects(bed)
    trials = [partial(next_rank, project, "broker-client", "run", "--", "/bin/true") for project in projects.values()]
    for leading_rank in trials:
        leading_rank()
    leading_jvms = len(jvms.read_text())
    direct, *ready = medians(300, partial(next_rank, bed.root, "/bin/true"), *trials)

    report.table("A rank on a ready node")
    report.baseline("`/bin/true`", direct)
    for runtime, cost in zip(projects, ready):
        report.added_time(f"`broker-client run -- /bin/true`, {runtime}", cost, direct, at_most_ms=5)
    report.count("JVMs that those ranks started", len(jvms.read_text()) - leading_jvms, at_most=0)


def hit(bed: Testbed, report: Report) -> None:
    empty = bed.project({"Empty.java": "class Empty { public static void main(String[] none) {} }"})
    bed.fresh_node().run(empty, str(JAVA.resolve().with_name("javac")), "Empty.java")

    def fetch(project: Path) -> Cost:
        cost = bed.fresh_node().run(project, "broker-client", "fetch", "--strict", "--json")
        require(json.loads(cost.out)["outcome"] == "hit", "a fresh node should hit", cost)
        return cost

    projects = published_projects(bed)
    trials = [partial(fetch, project) for project in projects.values()]
    bare, *fresh = medians(21, partial(bed.fresh_node().run, empty, str(JAVA), "Empty"), *trials)

    report.table("A hit on a fresh node")
    report.baseline("A JVM with an empty `main`", bare)
    for runtime, cost in zip(projects, fresh):
        report.cpu_ratio(f"`broker-client fetch`, {runtime}", cost, bare, at_most=15)


def published_projects(bed: Testbed) -> dict[str, Path]:
    projects = {"custom": bed.project(CUSTOM_PROJECT)}
    if is_installed("numba"):
        projects["numba"] = bed.project(NUMBA_PROJECT)
    for project in projects.values():
        bed.fresh_node().run(project, "broker-client", "fetch", "--strict")
    return projects


def nbody(bed: Testbed, report: Report) -> None:
    warm = compare_cold_and_warm(bed, report, "N-body", NBODY, options=[], warm_rounds=5)
    require(set(re.findall(r"misses=(\d+)", warm.out)) == {"0"}, "a warm run should compile nothing", warm)


def library(bed: Testbed, report: Report) -> None:
    project = bed.project({"main.py": NEIGHBOURS.read_text()})
    title = "pynndescent, with `--cache-all`"
    compare_cold_and_warm(bed, report, title, project, options=["--cache-all"], warm_rounds=3, at_most=0.35)


def launch(bed: Testbed, report: Report) -> None:
    compare_launches(bed, report, "N-body", NBODY, ["python", "main.py"])
    julia = shutil.which(os.environ.get("COMPILE_BROKER_TEST_JULIA", "julia"))
    if julia is None:
        print("\nSkipped Julia: set COMPILE_BROKER_TEST_JULIA to a julia.")
    else:
        compare_launches(bed, report, "heat, in Julia", HEAT, [julia, "--project=.", "main.jl"])


def compare_launches(bed: Testbed, report: Report, title: str, source: Path, command: list[str]) -> None:
    """A fresh node is one node wiped, because Julia's key holds the local root's path."""
    node, project = bed.fresh_node(), bed.copy_of(source)
    attempts = map(str, itertools.count())
    attempt = ""

    def on_a_fresh_node(expected: str) -> Cost:
        nonlocal attempt
        attempt = next(attempts) if expected == "cold" else attempt
        shutil.rmtree(node.variables["COMPILE_BROKER_LOCAL"])
        return node.run(project, "broker-client", "run", "--env", "ATTEMPT", "--", *command, ATTEMPT=attempt)

    cold, warm = medians(3, partial(on_a_fresh_node, "cold"), partial(on_a_fresh_node, "warm"))
    require(len(set(re.findall(r"checksum=(\w+)", cold.out + warm.out))) == 1, "one checksum was due", cold, warm)

    report.table(f"A launch on a fresh node: {title}")
    report.baseline("Cold: `broker-client run`, which compiles", cold)
    report.speed_up("Warm: `broker-client run`, which restores", warm, cold, at_least=6)


def compare_cold_and_warm(
    bed: Testbed,
    report: Report,
    title: str,
    project: Path,
    options: list[str],
    warm_rounds: int,
    at_most: float | None = None,
) -> Cost:
    """Returns the warm runs. Each run through the broker has a fresh node, and the project at a new path."""
    own_folder, own_cache = bed.copy_of(project), bed.folder()

    def plain() -> Cost:
        return bed.fresh_node().run(own_folder, "python", "main.py", NUMBA_CACHE_DIR=str(own_cache))

    def brokered() -> Cost:
        return bed.fresh_node().run(bed.copy_of(project), "broker-client", "run", *options, "--", "python", "main.py")

    cold = plain()
    first = brokered()
    own_warm, warm = medians(warm_rounds, plain, brokered)
    runs = (cold, first, own_warm, warm)
    checksums = {checksum for run in runs for checksum in re.findall(r"checksum=(\w+)", run.out)}
    require(len(checksums) == 1, "every run should print one checksum", *runs)

    report.table(title)
    report.baseline("Cold: `python main.py`", cold)
    report.cpu_ratio("Cold: `broker-client run`, which publishes", first, cold)
    report.cpu_ratio("Warm: `broker-client run` on a fresh node", warm, cold, at_most)
    report.cpu_ratio("Warm: Numba's own cache, on the node that made it", own_warm, cold)
    return warm


def require(condition: bool, expectation: str, *runs: Cost) -> None:
    if not condition:
        raise SystemExit(f"benchmark: {expectation}, but the output was:\n{''.join(run.out for run in runs)}")


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    java = subprocess.run([JAVA, "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    installed = filter(is_installed, sorted(set(NEEDS.values())))
    packages = [f"{name} {importlib.metadata.version(name)}" for name in installed]
    return (
        f"{len(os.sched_getaffinity(0))} CPUs ({model[1] if model else platform.machine()}), "
        f"load {os.getloadavg()[0]:.1f}; Java {java}, " + ", ".join([f"Python {platform.python_version()}", *packages])
    )


def is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


FIGURES = {"rank": rank, "hit": hit, "nbody": nbody, "library": library, "launch": launch}
NEEDS = {"nbody": "numba", "library": "pynndescent", "launch": "numba"}


def main(names: list[str]) -> int:
    if not set(names) <= set(FIGURES):
        print("usage: run " + " ".join(f"[{name}]" for name in FIGURES), file=sys.stderr)
        return 2
    report = Report()
    print(describe_machine())
    with running_testbed() as bed:
        for name in names or FIGURES:
            if name in NEEDS and not is_installed(NEEDS[name]):
                print(f"\nSkipped {name}: set COMPILE_BROKER_TEST_PYTHON to a Python that has {NEEDS[name]}.")
            else:
                FIGURES[name](bed, report)
    return int(report.missed)


if __name__ == "__main__":
    # An exception, unlike the signal's default action, stops the broker on its way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main(sys.argv[1:]))
