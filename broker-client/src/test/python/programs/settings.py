"""Reads past the end of an array, under whatever settings Numba was given."""

import json
import sys

import numba
import numpy as np
from harness import outcome
from numba.core import config


def read(array):
    return array[2]


def observe():
    function = numba.njit(read, cache=True)
    return {"result": outcome(function, np.arange(4)[:2]), "hit": bool(function.stats.cache_hits)}


for assignment in sys.argv[1:]:
    exec(assignment, {"config": config, "numba": numba, "np": np})
print(json.dumps(observe()))
