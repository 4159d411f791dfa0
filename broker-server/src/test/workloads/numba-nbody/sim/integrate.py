import numpy as np
from numba import njit, prange

from .physics import inv_r3


@njit(cache=True, parallel=True)
def accelerations(pos, mass):
    n = pos.shape[0]
    acc = np.empty_like(pos)
    for i in prange(n):  # no cross-thread reduction: independent of thread count
        ax = ay = az = 0.0
        for j in range(n):
            dx = pos[j, 0] - pos[i, 0]
            dy = pos[j, 1] - pos[i, 1]
            dz = pos[j, 2] - pos[i, 2]
            w = mass[j] * inv_r3(dx, dy, dz)
            ax += w * dx
            ay += w * dy
            az += w * dz
        acc[i, 0] = ax
        acc[i, 1] = ay
        acc[i, 2] = az
    return acc


@njit(cache=True)
def kick(x, v, dt):
    x += v * dt
