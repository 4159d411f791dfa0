"""For tests with many processes: compiles in a moment, and bakes in a value from another file."""

import os

from sim.series import total

os.write(1, f"total={total(10)} misses={len(total.stats.cache_misses)}\n".encode())
