"""Builds and queries a nearest-neighbour index with pynndescent, which spends most of a short run compiling."""

import hashlib
import time

import numpy as np
from pynndescent import NNDescent

random = np.random.default_rng(42)
points = random.normal(size=(2000, 16)).astype(np.float32)
queries = random.normal(size=(100, 16)).astype(np.float32)

# One thread, because the graph that it finds depends on their number.
index = NNDescent(points, n_neighbors=15, random_state=42, n_jobs=1)
results = (*index.neighbor_graph, *index.query(queries, k=10))

checksum = hashlib.sha256(b"".join(array.tobytes() for array in results)).hexdigest()[:12]
print(f"checksum={checksum} cpu={time.process_time():.2f}")
