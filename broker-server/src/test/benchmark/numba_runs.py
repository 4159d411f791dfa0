"""The N-body program, cold, on one node."""

from __future__ import annotations

import re

from report import Report
from testbed import NBODY, Testbed, require


def nbody(bed: Testbed, report: Report) -> None:
    plain = bed.fresh_node().run(bed.copy_of(NBODY), "python", "main.py", NUMBA_CACHE_DIR=str(bed.folder()))
    # A variable in the key keeps it apart from the other sections' entries.
    run = ["broker-client", "run", "--env", "COLD", "--", "python", "main.py"]
    brokered = bed.fresh_node().run(bed.copy_of(NBODY), *run, COLD="")
    checksums = set(re.findall(r"checksum=(\w+)", plain.out + brokered.out))
    require(len(checksums) == 1, "both runs should print one checksum", plain, brokered)

    report.table("N-body, cold")
    report.baseline("`python main.py`", plain)
    report.cpu_ratio("`broker-client run`, which publishes", brokered, plain, at_most=1.1)
