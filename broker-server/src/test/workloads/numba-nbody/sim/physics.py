import numpy as np
from numba import njit

from .params import SOFTENING


@njit(cache=True)
def inv_r3(dx, dy, dz):
    return (dx * dx + dy * dy + dz * dz + SOFTENING * SOFTENING) ** -1.5


@njit(cache=True)
def lattice(n, seed):
    out = np.empty((n, 3))
    for i in range(n):
        for k in range(3):
            seed = (seed * 1103515245 + 12345) % 2147483648
            out[i, k] = seed / 2147483648.0 - 0.5
    return out
