#!/bin/bash
#SBATCH --nodes=4 --ntasks-per-node=2
# Run `sh install.sh` first. Every rank then loads the program and its libraries from its own node.
srun broker-client run -- bin/app
