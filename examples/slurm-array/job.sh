#!/bin/bash
#SBATCH --array 1-3 --cpus-per-task 2 --output sweep-%a.out

# NUMBA_NUM_THREADS is set from this element's CPUs.
broker-client run -- python main.py "$SLURM_ARRAY_TASK_ID"
