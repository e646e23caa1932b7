#!/usr/bin/env bash
#SBATCH --job-name=bench-opt
#SBATCH --exclusive
# Runs one shard of a suite, as a task of the job array that slurm-suite submits.
#   shard.sbatch OUTPUT_DIRECTORY BENCH_OPT_ARGUMENT...
# With `exec`, bench-opt receives the SIGTERM of a time limit, and keeps its finished cases.
exec bench-opt "${@:2}" --shard="$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
  --blob="$1/$SLURM_ARRAY_TASK_ID.blob"
