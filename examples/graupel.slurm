#!/bin/bash
# sbatch graupel.slurm LIB.so IN.nc OUT.nc
# One rank for each NUMA domain is a good start. The files must be visible from every node.
#SBATCH --job-name=graupel
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --cpus-per-task=16
#SBATCH --time=00:30:00
set -euo pipefail

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PROC_BIND=close OMP_PLACES=cores
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  graupel-run run "$1" --input "$2" --output "$3" --qnc 2e8 --memory 2G
