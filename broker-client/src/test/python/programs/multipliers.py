from numba import njit


def multiplier(factor):
    return njit(lambda x: x * factor, cache=True)
