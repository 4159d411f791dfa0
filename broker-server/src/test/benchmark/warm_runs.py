"""One warm process on a fresh node, beside the runtime's own cache on the node that made it."""

from __future__ import annotations

import re
from pathlib import Path

from cost import Cost, medians
from report import Report
from testbed import HEAT, NBODY, Testbed, find_julia, require

ROUNDS = 21


def warm(bed: Testbed, report: Report) -> None:
    _compare(bed, report, "N-body", NBODY, ["python", "main.py"], {"NUMBA_CACHE_DIR": str(bed.folder())}, 1.1)
    if julia := find_julia():
        command = [str(julia), "--project=.", "main.jl"]
        _compare(bed, report, "Julia", HEAT, command, {"JULIA_DEPOT_PATH": f"{bed.folder()}:"}, 1.15)


def _compare(
    bed: Testbed,
    report: Report,
    title: str,
    source: Path,
    command: list[str],
    own_cache: dict[str, str],
    at_most: float,
) -> None:
    project, node = bed.copy_of(source), bed.fresh_node()

    def plain() -> Cost:
        return node.run(project, *command, **own_cache)

    def brokered(*options: str) -> Cost:
        node.wipe()  # Julia's key holds the local root's path, so every fresh node has the same.
        node.local.mkdir()
        return node.run(project, "broker-client", "run", *options, "--", *command)

    plain()
    brokered()
    own, early, strict = medians(ROUNDS, plain, brokered, lambda: brokered("--strict"))
    out = own.out + early.out + strict.out
    require(len(set(re.findall(r"checksum=(\w+)", out))) == 1, "every run should print one checksum", own, early)
    require(not re.search(r"misses=[1-9]|=false", out), "a warm run should compile nothing", own, early)

    report.table(f"One warm process: {title}")
    report.baseline("Its own cache, on the node that made it", own)
    report.wall_ratio("`broker-client run`, on a fresh node", early, own, at_most)
    report.wall_ratio("With `--strict`, which fetches first", strict, own)
