#!/bin/bash
# Compiles once for each kind of node, and starts the array when that is done. With Numba's python on PATH:
#
#   broker-server start
#   ./submit.sh [SBATCH_ARGUMENT...]
set -euo pipefail

# Empty if every kind of node is warm already.
warming=$(broker-client prewarm --no-wait --command 'python main.py 1' -- "$@")
sbatch ${warming:+"--dependency=afterok:$warming"} "$@" job.sh
