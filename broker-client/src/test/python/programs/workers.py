"""Two workers cache one closure each; then the parent calls both from one jitted function."""

import json
import multiprocessing
import sys

from multipliers import multiplier
from numba import njit


def work(factor):
    assert multiplier(factor)(1) == factor


if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    workers = [context.Process(target=work, args=(factor,)) for factor in (2, 10)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    two, ten = multiplier(2), multiplier(10)
    results = njit(lambda x: (two(x), ten(x)))(1)
    hits = [sum(function.stats.cache_hits.values()) for function in (two, ten)]
    print(json.dumps({"statuses": [worker.exitcode for worker in workers], "results": results, "hits": hits}))
