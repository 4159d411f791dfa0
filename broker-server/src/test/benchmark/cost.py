"""What one command costs, counting every process that it starts."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LIMIT_SECONDS = 600
PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: float
    out: str

    @staticmethod
    def of_wall(seconds: float) -> Cost:
        return Cost(seconds, 0, 0, "")

    def beyond(self, start: Cost) -> Cost:
        wall, cpu = self.wall_seconds - start.wall_seconds, self.cpu_seconds - start.cpu_seconds
        return Cost(wall, cpu, self.peak_bytes, self.out)


def adopt_orphans() -> None:
    """From now on a helper that outlives its command is waited for too, and so cannot hide its CPU time."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "prctl")


def measure(command: list[str], folder: Path, variables: dict[str, str]) -> Cost:
    # What has ended before, such as a cluster's daemons, is no part of it.
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True
        )
        signal.signal(signal.SIGALRM, lambda *_: os.killpg(process.pid, signal.SIGKILL))
        signal.alarm(LIMIT_SECONDS)
        try:
            _, status, usage = os.wait4(process.pid, 0)
            wall_seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            usages = [usage]
            with contextlib.suppress(ChildProcessError):
                while True:
                    usages.append(os.wait4(-1, 0)[2])
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            signal.alarm(0)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise SystemExit(f"benchmark: {' '.join(command)} ended with {process.returncode}:\n{err.read()}")
        cpu_seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
        return Cost(wall_seconds, cpu_seconds, max(usage.ru_maxrss for usage in usages) * 1024, out.read())


def medians(rounds: int, *trials: Callable[[], Cost]) -> list[Cost]:
    """The trials take turns, so that a change in the machine's load falls on all of them."""
    results = [[trial() for trial in trials] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(cost.wall_seconds for cost in costs),
            statistics.median(cost.cpu_seconds for cost in costs),
            statistics.median(cost.peak_bytes for cost in costs),
            "".join(cost.out for cost in costs),
        )
        for costs in zip(*results)
    ]
