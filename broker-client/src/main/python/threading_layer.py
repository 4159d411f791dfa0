"""Runs one parallel loop on the threading layer that NUMBA_THREADING_LAYER names."""

import sys

import numba

NOT_INSTALLED = 3
COUNT = 1000


def add_up(count: int) -> int:
    total = 0
    for number in numba.prange(count):
        total += number
    return total


try:
    numba.get_num_threads()
except ValueError:
    sys.exit(NOT_INSTALLED)
if numba.njit(parallel=True)(add_up)(COUNT) != sum(range(COUNT)):
    sys.exit("a parallel loop gave a wrong sum")
