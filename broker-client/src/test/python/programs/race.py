"""Sixteen processes compile, save and load the same overloads at once, each in its own order."""

import json
import multiprocessing
import sys

import numpy as np
from multipliers import multiplier
from numba import guvectorize, njit

PROCESSES = 16
VALUES = [3, 3.25, np.float32(1.5), 2 + 1j]


def work(rank, barrier):
    double, own = multiplier(2), multiplier(10 + rank % 2)
    barrier.wait()
    for step in range(len(VALUES)):
        value = VALUES[(rank + step) % len(VALUES)]
        assert double(value) == value * 2, value
    assert own(1) == 10 + rank % 2

    @guvectorize(["void(f8, f8[:])"], "()->()", cache=True)
    def triple(x, out):
        out[0] = x * 3

    assert triple(1.5) == 4.5
    sys.exit(0 if double.stats.cache_misses else 100)


njit(lambda: 0)()  # The children inherit a compiler that has started.
context = multiprocessing.get_context("fork")
start = context.Barrier(PROCESSES)
processes = [context.Process(target=work, args=(rank, start)) for rank in range(PROCESSES)]
for process in processes:
    process.start()
for process in processes:
    process.join()
print(json.dumps([{0: "compiled", 100: "hit"}.get(process.exitcode, process.exitcode) for process in processes]))
