#!/bin/bash
# One fftbench run on 2 nodes with 2 GPUs each. The arguments go to fftbench:
#   sbatch -A ACCOUNT -p PARTITION slurm/job.sbatch --config configs/cube512.json
# Options given to sbatch override those below. The result and a log per task go to results/JOB_ID/.
#SBATCH --job-name=fftbench
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --gpus-per-node=2
#SBATCH --time=00:15:00
#SBATCH --output=fftbench-%j.log
set -euo pipefail

# Load the modules that fftbench was built with, for example:
# module load cuda openmpi fftw hdf5

# SLURM runs a copy of this script, so its own path says nothing about where the program is.
fftbench=${FFTBENCH:-build/fftbench}
[[ -n ${FFTBENCH:-} || -x $fftbench ]] || fftbench=fftbench
if ! fftbench=$(command -v "$fftbench"); then
  echo "fftbench was not found. Submit from the checkout, put it on PATH, or set FFTBENCH to its path." >&2
  exit 2
fi

if (($# == 0)); then
  config=configs/cube512.json
  [[ -f $config ]] || config=$(dirname "$fftbench")/../share/fftbench/$config
  set -- --config "$config"
fi

folder=results/$SLURM_JOB_ID
mkdir -p "$folder"
if [[ $1 != info && " $* " != *" --output"[\ =]* ]]; then set -- "$@" --output "$folder/result.json"; fi
# A job that was given GPUs must not fall back to the CPU.
if ((${SLURM_GPUS_ON_NODE:-0} > 0)) && [[ " $* " != *" --require"[\ =]* ]]; then set -- "$@" --require gpu; fi

# Open MPI needs PMIx, which many sites have but don't make the default.
if [[ -z ${SLURM_MPI_TYPE:-} && $(scontrol show config) =~ MpiDefault\ *=\ *(none|\(null\)) &&
  $(srun --mpi=list 2>&1) == *pmix* ]]; then
  export SLURM_MPI_TYPE=pmix
fi

# srun doesn't inherit --cpus-per-task in SLURM 22.05 and 23.02. Every task sees all of its node's GPUs:
# --gpus-per-task would hide the others, and with them CUDA IPC and NVLink.
status=0
srun --kill-on-bad-exit=1 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --output="$folder/task-%t.log" \
  "$fftbench" "$@" || status=$?
cat "$folder/task-0.log"
echo "fftbench ended with status $status. Its files are in $PWD/$folder"
exit $status
