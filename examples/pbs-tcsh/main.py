"""Integrates sin(x)^k over half a turn, on every thread that the task has. Nothing here knows about the broker."""

import math
import sys

import numba


@numba.njit(cache=True, parallel=True)
def integrate(power: int, slices: int) -> float:
    width = math.pi / slices
    total = 0.0
    for i in numba.prange(slices):
        total += math.sin((i + 0.5) * width) ** power
    return total * width


power = int(sys.argv[1])
area = integrate(power, 1_000_000)
print(f"power={power} area={area:.4f} threads={numba.get_num_threads()} misses={len(integrate.stats.cache_misses)}")
