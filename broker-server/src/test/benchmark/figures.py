"""The comparisons that docs/performance.md describes. Exits 1 if a target is missed."""

from __future__ import annotations

import importlib.metadata
import os
import platform
import re
import signal
import subprocess
import sys
from pathlib import Path

import capacity
import cluster
import entry_runs
import entry_store
import launch
import numba_libraries
import numba_runs
import staged
import startup
import torch_runs
import transfers
import warm_runs
from report import Report
from testbed import JAVA, is_installed, running_testbed

FIGURES = {
    "rank": startup.rank,
    "idle": startup.idle,
    "hit": startup.hit,
    "restore": transfers.restore,
    "files": transfers.files,
    "tenfold": transfers.tenfold,
    "serve": capacity.serve,
    "claims": capacity.claims,
    "waiters": capacity.waiters,
    "storm": capacity.storm,
    "quiet": capacity.quiet,
    "growth": capacity.growth,
    "entries": entry_store.entries,
    "nbody": numba_runs.nbody,
    "warm": warm_runs.warm,
    "library": numba_libraries.library,
    "step": entry_runs.cold_step,
    "jobs": entry_runs.cold_jobs,
    "warm500": entry_runs.many_entries,
    "agent": entry_runs.agent,
    "torch": torch_runs.launch,
    "staged": staged.staged,
    "fanout": cluster.fanout,
    "launch": launch.launch,
}
NEEDS = dict.fromkeys(["nbody", "warm", "library", "step", "jobs", "warm500", "agent", "staged", "launch"], "numba")


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    java = subprocess.run([JAVA, "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    installed = filter(is_installed, sorted(set(NEEDS.values())))
    packages = [f"{name} {importlib.metadata.version(name)}" for name in installed]
    return (
        f"{len(os.sched_getaffinity(0))} CPUs ({model[1] if model else platform.machine()}), "
        f"load {os.getloadavg()[0]:.1f}; Java {java}, " + ", ".join([f"Python {platform.python_version()}", *packages])
    )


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
