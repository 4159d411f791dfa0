"""A job of 4 nodes from launch to result, beside its rivals, on a local disk and on a network filesystem."""

from __future__ import annotations

import re
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chart
from cluster import Cluster, can_start, running_cluster
from cost import Cost
from network import Network, running_network
from report import Report
from testbed import CHECKOUT, HEAT, NBODY, Testbed, find_julia

CHART = CHECKOUT / "broker-server/target/launch.svg"
RANKS_PER_NODE = 2
WARM_ROUNDS = 3

SHARED = "A shared cache folder"
TAR = "`sbcast` of the cache"
WHOLE_TAR = "`sbcast` of the cache and the runtime"
RUN = "`broker-client run`"
STAGED = "`run`, staged, after `env`"
STAGED_ALONE = "`run`, staged, with no `env`"


@dataclass(frozen=True)
class Workload:
    name: str
    source: Path
    runtime: str
    program: Path
    arguments: str
    cache_at: str

    @property
    def prefix(self) -> Path:
        return self.program.parents[1]


@dataclass(frozen=True)
class Launch:
    seconds: float
    calls: list[int]  # That each node has sent to the file server. The first node runs the job's script.


class Trials:
    """One workload, with its project, its runtime and its rivals' caches all in `place`."""

    def __init__(self, cluster: Cluster, workload: Workload, network: Network | None) -> None:
        self.cluster, self.workload, self.network = cluster, workload, network
        self.checksums: set[str] = set()
        name = workload.source.name + ("-network" if network else "")
        self.home = cluster.folder(name)
        self.place = network.folder(name) if network else self.home
        self.project = self.place / "project"
        self.prefix = self.place / "runtime" if network else workload.prefix
        self._prepare(f"cp -R {workload.source} project")
        if network:
            self._prepare(f"cp -a {workload.prefix} runtime")

    def _prepare(self, commands: str) -> None:
        self.cluster.run(self.home, "login", "sh", "-ec", f"cd {self.place}; {commands}")

    def plain(self, cache: str | Path, prefix: str | Path | None = None) -> str:
        program = Path(prefix or self.prefix, "bin", self.workload.program.name)
        return f"env {self.workload.cache_at.format(cache)} {program} {self.workload.arguments}"

    def brokered(self, stages: bool, uses_env: bool = False) -> str:
        # A variable in the key keeps the two filesystems' code apart, so that each has a cold run.
        recipe = f"--runtime {self.workload.runtime} --env PLACE" + (" --stage project,runtime" if stages else "")
        first = f"export PLACE={self.place} PATH={self.prefix}/bin:$PATH JULIA_PROJECT={self.project}\n"
        first += f'eval "$(broker-client env {recipe})"\n' if uses_env else ""
        return f"{first}srun broker-client run {recipe} -- {self.workload.program.name} {self.workload.arguments}"

    def warm_ways(self) -> dict[str, str]:
        # From the local disk, since on MooseFS tar takes a folder's late mtime for a change.
        packed = self.home / "packed"
        self._prepare(
            f"(cd project; {self.plain(self.place / 'cache')}); mkdir {packed}; cp -a cache {packed}\n"
            f"tar -cf cache.tar -C {packed} cache\n"
            f"tar --zstd -cf whole.tar -C {packed} cache -C {self.workload.prefix} ."
        )
        self.run(self.brokered(stages=True))

        def unpack(archive: str) -> str:
            return f"sbcast {self.place}/{archive} /tmp/job/tar\neach_node tar -C /tmp/job -xf /tmp/job/tar\n"

        return {
            SHARED: "srun " + self.plain(self.place / "cache"),
            TAR: unpack("cache.tar") + "srun " + self.plain("/tmp/job/cache"),
            WHOLE_TAR: unpack("whole.tar") + "srun " + self.plain("/tmp/job/cache", "/tmp/job"),
            RUN: self.brokered(stages=False),
            STAGED: self.brokered(stages=True, uses_env=True),
        } | ({STAGED_ALONE: self.brokered(stages=True)} if self.network else {})

    def run(self, steps: str) -> Launch:
        if self.network:
            self.network.forget()
        seconds, out = self.cluster.job(self.home, f"cd {self.project}\n{steps}", RANKS_PER_NODE)
        self.checksums.update(re.findall(r"checksum=(\w+)", out))
        if len(self.checksums) != 1:
            raise SystemExit(f"benchmark: every rank should print one checksum, not {self.checksums}")
        return Launch(seconds, self.network.calls() if self.network else [])

    def medians(self, ways: dict[str, str]) -> dict[str, Launch]:
        """The ways take turns, so that a change in the machine's load falls on all of them."""
        rounds = [[self.run(steps) for steps in ways.values()] for _ in range(WARM_ROUNDS)]
        return {
            way: Launch(
                statistics.median(each.seconds for each in launches),
                [statistics.median_low(counts) for counts in zip(*(each.calls for each in launches))],
            )
            for way, launches in zip(ways, zip(*rounds))
        }


def launch(bed: Testbed, report: Report) -> None:
    if not can_start():
        return
    panels = {}
    with running_cluster(bed) as cluster, running_network(cluster) as network:
        for workload in _workloads():
            for place in (None, network) if network else (None,):
                title = f"{workload.name}, on {'MooseFS' if place else 'a local disk'}"
                warm = _compare(Trials(cluster, workload, place), report, title)
                panels[title] = {way: each.seconds for way, each in warm.items() if way != STAGED_ALONE}
    CHART.write_text(chart.bars("Seconds from launch to result, for a warm job of 4 nodes", panels, (RUN, STAGED)))
    print(f"\nThe chart is in {CHART}.")


def _workloads() -> Iterator[Workload]:
    yield Workload("N-body", NBODY, "numba", Path(sys.executable), "main.py", "NUMBA_CACHE_DIR={}")
    if julia := find_julia():
        yield Workload("Julia", HEAT, "julia", julia, "--project=. main.jl", "JULIA_DEPOT_PATH={}:")


def _compare(trials: Trials, report: Report, title: str) -> dict[str, Launch]:
    uncached = Cost.of_wall(trials.run("srun " + trials.plain("/tmp/job/empty")).seconds)
    cold = Cost.of_wall(trials.run(trials.brokered(stages=False)).seconds)
    warm = trials.medians(trials.warm_ways())
    costs = {way: Cost.of_wall(each.seconds) for way, each in warm.items()}

    report.table(f"4 nodes of {RANKS_PER_NODE} ranks: {title}")
    report.baseline("No cache", uncached)
    report.speed_up(f"{RUN}, cold", cold, uncached)
    for way, cost in costs.items():
        report.speed_up(way, cost, uncached)
    if trials.network:
        ours = min(warm[way].seconds for way in (RUN, STAGED, STAGED_ALONE))
        report.figure("Our best, against the shared folder", warm[SHARED].seconds / ours, "x faster", at_least=2)
        for way in (TAR, WHOLE_TAR):
            report.figure(f"Against {way}", warm[way].seconds / ours, "x faster", at_least=1)
        _report_calls(warm, report, title)
    return warm


def _report_calls(warm: dict[str, Launch], report: Report, title: str) -> None:
    report.table(f"Calls to the file server: {title}")
    for way, each in warm.items():
        report.count(f"{way}: the first node", each.calls[0], at_most=None)
        report.count(f"{way}: the last node", each.calls[-1], at_most=None)
    share = warm[STAGED].calls[-1] / warm[RUN].calls[-1]
    report.figure("A staged node, against no staging", 100 * share, "%", at_most=5)
