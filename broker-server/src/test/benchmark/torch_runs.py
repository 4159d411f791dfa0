"""One training step of a small convolutional network under torch.compile, on a fresh node, cold and warm."""

from __future__ import annotations

import os
import re
from pathlib import Path

from cost import Cost, medians
from report import Report
from testbed import Testbed, require

PROGRAM = """\
import torch
from torch import nn
from torch._dynamo.utils import counters

torch.manual_seed(0)
widths = [3, 8, 16, 32, 64]
blocks = [
    nn.Sequential(nn.Conv2d(given, made, 3, padding=1), nn.BatchNorm2d(made), nn.GELU(), nn.MaxPool2d(2))
    for given, made in zip(widths, widths[1:])
]
model = nn.Sequential(*blocks, nn.Flatten(), nn.Linear(256, 10))
loss = torch.compile(model)(torch.randn(8, 3, 32, 32)).abs().mean()
loss.backward()
print(f"checksum={loss.item():.5f} compiled={counters['inductor']['fxgraph_cache_miss']}")
"""


def launch(bed: Testbed, report: Report) -> None:
    """Each run has a fresh node and temporary folder, and the project at a new path."""
    python = os.environ.get("COMPILE_BROKER_TEST_ML_PYTHON")
    if not python:
        print("\nSkipped torch: set COMPILE_BROKER_TEST_ML_PYTHON to a Python that has PyTorch.")
        return

    def run() -> Cost:
        node = bed.fresh_node()
        variables = {"PATH": f"{Path(python).parent}:{node.variables['PATH']}", "TMPDIR": str(bed.folder())}
        project = bed.project({"main.py": PROGRAM})
        return node.run(project, "broker-client", "run", "--", python, "main.py", **variables)

    cold = run()
    [warm] = medians(3, run)
    checksums = set(re.findall(r"checksum=(\S+)", cold.out + warm.out))
    require(len(checksums) == 1, "every run should print one checksum", cold, warm)
    require("compiled=0" not in cold.out, "a cold run should compile", cold)
    require(set(re.findall(r"compiled=(\d+)", warm.out)) == {"0"}, "a warm run should compile nothing", warm)

    report.table("A launch on a fresh node: torch.compile")
    report.baseline("Cold: `broker-client run`, which compiles", cold)
    report.speed_up("Warm: `broker-client run`, which restores", warm, cold, at_least=5)
