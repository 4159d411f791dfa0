"""Estimates how long a random walk takes to leave a sphere. Nothing here knows about the broker."""

import os

import numpy as np
from numba import njit


@njit(cache=True)
def steps_to_leave(radius: float) -> int:
    x = y = z = 0.0
    steps = 0
    while x * x + y * y + z * z < radius * radius:
        x += np.random.normal()
        y += np.random.normal()
        z += np.random.normal()
        steps += 1
    return steps


@njit(cache=True)
def mean_steps(radius: float, walks: int, seed: int) -> float:
    np.random.seed(seed)
    total = 0
    for _ in range(walks):
        total += steps_to_leave(radius)
    return total / walks


# What differs between tasks is an argument. Numba would compile a global into the code, once for each value.
task = int(os.environ.get("SLURM_PROCID", "0"))
steps = mean_steps(5.0 + task, 10_000, task)
print(f"task={task} steps={steps:.2f} misses={len(mean_steps.stats.cache_misses)}")
