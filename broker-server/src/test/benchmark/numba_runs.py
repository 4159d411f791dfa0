"""Numba programs, cold and warm, on one node."""

from __future__ import annotations

import re
from pathlib import Path

from cost import Cost, medians
from report import Report
from testbed import CHECKOUT, NBODY, Testbed, require

NEIGHBOURS = CHECKOUT / "broker-client/src/test/python/workloads/neighbours.py"


def nbody(bed: Testbed, report: Report) -> None:
    warm = compare_cold_and_warm(bed, report, "N-body", NBODY, options=[], warm_rounds=5)
    require(set(re.findall(r"misses=(\d+)", warm.out)) == {"0"}, "a warm run should compile nothing", warm)


def library(bed: Testbed, report: Report) -> None:
    project = bed.project({"main.py": NEIGHBOURS.read_text()})
    title = "pynndescent, with `--cache-all`"
    compare_cold_and_warm(bed, report, title, project, options=["--cache-all"], warm_rounds=3, at_most=0.35)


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
