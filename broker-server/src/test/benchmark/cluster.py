"""Jobs on the four nodes of src/test/cluster/slurm-cluster, which needs root."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cost import LIMIT_SECONDS, Cost
from report import Report
from testbed import BIN, CHECKOUT, Testbed

SCRIPT = CHECKOUT / "broker-server/src/test/cluster/slurm-cluster"
ARTIFACT_BYTES = 100_000_000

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

    def folder(self, name: str) -> Path:
        home = self.root / "home/user1"
        self.run(home, "login", "mkdir", name)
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
def running_cluster(bed: Testbed) -> Iterator[Cluster]:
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


def can_start() -> bool:
    able = os.geteuid() == 0 and all(shutil.which(name, path="/usr/bin:/usr/sbin") for name in ("slurmctld", "nginx"))
    if not able:
        print("\nSkipped the cluster: it needs root, Slurm and nginx.")
    return able


def fanout(bed: Testbed, report: Report) -> None:
    if not can_start():
        return
    with running_cluster(bed) as cluster:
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
