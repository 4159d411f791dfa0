#!/bin/bash
# For nodes that share a filesystem with the login node. With broker-client and Numba's python on PATH:
#
#   broker-server start
#   sbatch job.sh
#
#SBATCH --nodes 2 --ntasks-per-node 2

srun broker-client run -- python main.py
