"""Jobs on the four nodes of src/test/cluster/slurm-cluster, which needs root."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cost import LIMIT_SECONDS, Cost
from report import Report
from testbed import BIN, CHECKOUT, HEAT, NBODY, Testbed

SCRIPT = CHECKOUT / "broker-server/src/test/cluster/slurm-cluster"
ARTIFACT_BYTES = 100_000_000
RANKS_PER_NODE = 2
WARM_ROUNDS = 3

# A job's steps take their time between these, so that the wait in the queue is left out.
JOB = """#!/bin/bash -e
#SBATCH --nodes 4 --ntasks-per-node {ranks}
export COMPILE_BROKER_LOCAL=/tmp/job OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
each_node() {{ srun --ntasks 4 --ntasks-per-node 1 "$@"; }}
each_node sh -c 'chmod -Rf u+w /tmp/job; rm -rf /tmp/job; mkdir /tmp/job'
echo "clock=$(date +%s.%N)"
{steps}
echo "clock=$(date +%s.%N)"
"""


@dataclass(frozen=True)
class Cluster:
    root: Path

    def run(self, folder: Path, host: str, *command: str | Path) -> str:
        path = f"{self.root}/compile-broker/bin:{Path(sys.executable).parent}:/usr/bin:/bin:/usr/sbin"
        line = [SCRIPT, "run", self.root, f"user1@{host}", *command]
        ended = subprocess.run(
            line, cwd=folder, env={"PATH": path}, capture_output=True, text=True, timeout=LIMIT_SECONDS, check=False
        )
        if ended.returncode != 0:
            raise SystemExit(f"benchmark: {command} ended with {ended.returncode}:\n{ended.stdout}{ended.stderr}")
        return ended.stdout

    def folder(self, name: str, source: Path | None = None) -> Path:
        home = self.root / "home/user1"
        self.run(home, "login", "mkdir", name)
        if source is not None:
            shutil.copytree(source, home / name, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
            subprocess.run(["chown", "-R", f"--reference={home}", home / name], check=True)
        return home / name

    def job(self, folder: Path, steps: str, ranks: int = 1) -> tuple[float, str]:
        """Returns the seconds that the steps took, and their output."""
        (folder / "job.sh").write_text(JOB.format(ranks=ranks, steps=steps))
        wait = 'job=$(sbatch --parsable -o job.out job.sh); while [ "$(squeue -h -j $job)" ]; do sleep 1; done'
        out = self.run(folder, "login", "sh", "-c", wait + "; cat job.out")
        clock = re.findall(r"clock=(\S+)", out)
        if len(clock) != 2:
            raise SystemExit(f"benchmark: a job has failed:\n{steps}\n{out}")
        return float(clock[1]) - float(clock[0]), out

    def sent_by_login(self) -> int:
        link = json.loads(self.run(self.root, "login", "ip", "-s", "-j", "link", "show", "switch"))
        return int(link[0]["stats64"]["tx"]["bytes"])


@contextlib.contextmanager
def _running_cluster(bed: Testbed) -> Iterator[Cluster]:
    bed.root.chmod(0o755)
    root = bed.folder()
    root.chmod(0o755)
    subprocess.run([SCRIPT, "up", root], stdout=subprocess.DEVNULL, check=True)
    cluster = Cluster(root)
    try:
        subprocess.run(["cp", "-a", BIN.parent, root], check=True)
        cluster.run(root, "login", "broker-server", "start", "--plain-chunks", "0.0.0.0:7001")
        try:
            yield cluster
        finally:
            cluster.run(root, "login", "broker-server", "stop")
    finally:
        subprocess.run([SCRIPT, "down", root], check=False)


def _can_start() -> bool:
    able = os.geteuid() == 0 and all(shutil.which(name, path="/usr/bin:/usr/sbin") for name in ("slurmctld", "nginx"))
    if not able:
        print("\nSkipped the cluster: it needs root, Slurm and nginx.")
    return able


def fanout(bed: Testbed, report: Report) -> None:
    if not _can_start():
        return
    with _running_cluster(bed) as cluster:
        project = cluster.folder("noise")
        build = f"head -c {ARTIFACT_BYTES} /dev/urandom >$COMPILE_BROKER_CACHE/noise"
        (project / "broker.toml").write_text(f"runtime = 'custom'\nsources = ['broker.toml']\nbuild = '{build}'\n")
        cluster.job(project, "broker-client fetch --strict")
        proxy = cluster.folder("proxy")
        shutil.copy(CHECKOUT / "examples/proxy/nginx.conf", proxy)
        cluster.run(proxy, "n4", "sh", "-c", 'nginx -e /dev/null -p "$PWD" -c "$PWD/nginx.conf" >/dev/null 2>&1')

        report.table(f"{ARTIFACT_BYTES // 1_000_000} MB to 4 nodes: what the login host sends")
        for label, first, at_most in (
            ("Each node downloads", "", None),
            ("`broadcast`", "broker-client broadcast --strict", 1.2),
            ("nginx on one node", "export COMPILE_BROKER_CHUNK_PROXY=n4:7002", 1.2),
        ):
            before = cluster.sent_by_login()
            seconds, _ = cluster.job(project, f"{first}\nsrun broker-client fetch --strict")
            times = (cluster.sent_by_login() - before) / ARTIFACT_BYTES
            report.figure(label, times, "x its size", at_most, cost=Cost.of_wall(seconds))


def launch(bed: Testbed, report: Report) -> None:
    if not _can_start():
        return
    with _running_cluster(bed) as cluster:
        nbody = cluster.folder("nbody", NBODY)
        _compare(cluster, report, "N-body", nbody, "python main.py", "NUMBA_CACHE_DIR={}")
        if julia := shutil.which(os.environ.get("COMPILE_BROKER_TEST_JULIA", "julia")):
            heat = cluster.folder("heat", HEAT)
            _compare(cluster, report, "heat, in Julia", heat, f"{julia} --project=. main.jl", "JULIA_DEPOT_PATH={}:")
        else:
            print("\nSkipped Julia: set COMPILE_BROKER_TEST_JULIA to a julia.")


def _compare(cluster: Cluster, report: Report, title: str, project: Path, command: str, cache_at: str) -> None:
    shared, archive = project.with_suffix(".cache"), project.with_suffix(".tar")
    checksums = set()

    def job(steps: str, rounds: int) -> Cost:
        jobs = [cluster.job(project, steps, RANKS_PER_NODE) for _ in range(rounds)]
        checksums.update(checksum for _, out in jobs for checksum in re.findall(r"checksum=(\w+)", out))
        return Cost.of_wall(statistics.median(seconds for seconds, _ in jobs))

    def with_cache(folder: str | Path) -> str:
        return f"srun env {cache_at.format(folder)} {command}"

    cluster.run(project, "n1", "sh", "-c", f"{cache_at.format(shared)} {command} && tar -C {shared} -cf {archive} .")
    unpack = f"sbcast {archive} /tmp/job/cache.tar\neach_node tar -C /tmp/job -xf /tmp/job/cache.tar\n"
    brokered = f"srun broker-client run -- {command}"

    uncached = job(with_cache("/tmp/job/empty"), 1)
    report.table(f"Launch to result, 4 nodes of {RANKS_PER_NODE} ranks: {title}")
    report.baseline("No cache", uncached)
    report.speed_up("A shared cache folder, warm", job(with_cache(shared), WARM_ROUNDS), uncached)
    report.speed_up("`sbcast` of a tar, warm", job(unpack + with_cache("/tmp/job"), WARM_ROUNDS), uncached)
    report.speed_up("`broker-client run`, cold", job(brokered, 1), uncached)
    report.speed_up("`broker-client run`, warm", job(brokered, WARM_ROUNDS), uncached, at_least=6)
    if len(checksums) != 1:
        raise SystemExit(f"benchmark: every rank should print one checksum, not {checksums}")
