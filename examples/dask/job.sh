#!/bin/bash
# With a python on PATH that has Numba and dask-jobqueue:
#
#   broker-server start
#   sbatch job.sh
#
#SBATCH --nodes 2 --ntasks-per-node 2 --cpus-per-task 2 --mem-per-cpu 500M
set -euo pipefail

# Pins COMPILE_BROKER_LOCAL, under which the workers spill. `run` then sizes each task for its own node.
eval "$(broker-client env --threads)"
# Python would write its bytecode beside the sources, on the shared filesystem.
export PYTHONDONTWRITEBYTECODE=1
srun broker-client run -- python main.py
