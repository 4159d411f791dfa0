import numpy as np
from numba import njit


@njit(cache=True)
def radial_profile(pos, bins):
    r = np.sqrt((pos * pos).sum(axis=1))
    counts, _ = np.histogram(r, bins)
    return counts, np.median(r)
