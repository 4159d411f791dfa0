"""How much of a Python environment a node gets."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import torch_runs
from report import Report
from testbed import NBODY, Testbed


def staged(bed: Testbed, report: Report) -> None:
    _compare(bed, report, "N-body", bed.copy_of(NBODY), Path(sys.executable))
    if python := os.environ.get("COMPILE_BROKER_TEST_ML_PYTHON"):
        _compare(bed, report, "torch", bed.project({"main.py": torch_runs.PROGRAM}), Path(python))
        _compare(bed, report, "N-body, in torch's environment", bed.copy_of(NBODY), Path(python))
    else:
        print("\nSkipped torch: set COMPILE_BROKER_TEST_ML_PYTHON to a Python that has PyTorch.")


def _compare(bed: Testbed, report: Report, title: str, project: Path, python: Path) -> None:
    # A variable in the key keeps it apart from the other sections' entries.
    run = ["broker-client", "run", "--stage", "runtime", "--env", "STAGED", "--", "python", "main.py"]
    for _ in ("learns", "is warm"):
        node = bed.fresh_node()
        node.run(project, *run, PATH=f"{python.parent}:{node.variables['PATH']}", STAGED="")
    [index] = node.local.glob("*/*/cache/staged.json")
    whole, copy = _sizes_in(python.parents[1]), _sizes_in(index.parent)

    report.table(f"Staged for {title}")
    for name, sizes in (("The environment", whole), ("The copy", copy)):
        report.count(f"{name}: files", len(sizes), at_most=None)
        report.count(f"{name}: MB", round(sum(sizes) / 1e6), at_most=None)
    report.count("The copy's largest file: MB", round(max(copy) / 1e6), at_most=None)
    report.figure("Bytes, against the environment", sum(copy) / sum(whole), "x", at_most=0.35)


def _sizes_in(folder: Path) -> list[int]:
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [file.stat().st_size for file in files if not file.is_symlink()]
