from numba import njit

from .params import POWER


@njit(cache=True)
def total(count):
    result = 0
    while count > 0:
        result += count**POWER
        count -= 1
    return result
