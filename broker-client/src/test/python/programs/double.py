"""The smallest program with a cache. Its arguments are the values to double."""

import ast
import json
import sys

from numba import njit


@njit(cache=True)
def double(x):
    return x * 2


if __name__ == "__main__":
    results = [str(double(ast.literal_eval(argument))) for argument in sys.argv[1:]]
    hits, misses = (sum(counts.values()) for counts in (double.stats.cache_hits, double.stats.cache_misses))
    print(json.dumps({"results": results, "hits": hits, "misses": misses}))
