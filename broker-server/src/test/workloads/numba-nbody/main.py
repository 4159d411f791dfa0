"""N-body demo: prints a deterministic checksum and Numba's own hit/miss counts."""

import hashlib
import sys
import time

import numpy as np
from sim import analysis, integrate, physics


def simulate(dtype):
    pos = physics.lattice(200, 42).astype(dtype)
    vel = np.zeros_like(pos)
    mass = np.full(len(pos), 1 / len(pos), dtype)
    for _ in range(10):
        integrate.kick(vel, integrate.accelerations(pos, mass), 0.01)
        integrate.kick(pos, vel, 0.01)
    counts, median = analysis.radial_profile(pos, 8)
    return f"{counts.tolist()} {median:.5f}"


text = "|".join(simulate(t) for t in (np.float64, np.float32))
fns = (physics.inv_r3, physics.lattice, integrate.accelerations, integrate.kick, analysis.radial_profile)
hits = sum(sum(f.stats.cache_hits.values()) for f in fns)
misses = sum(sum(f.stats.cache_misses.values()) for f in fns)
checksum = hashlib.sha256(text.encode()).hexdigest()[:12]
print(f"checksum={checksum} hits={hits} misses={misses} cpu={time.process_time():.2f}", flush=True)
if len(sys.argv) > 1:  # pretend to be a long job
    time.sleep(float(sys.argv[1]))
