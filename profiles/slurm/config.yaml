# snakemake all --profile profiles/slurm
# Add slurm_account and slurm_partition under default-resources if your cluster needs them.
executor: slurm
jobs: 200
retries: 2
latency-wait: 30
# squeue works with or without Slurm's accounting database.
slurm-status-command: squeue
default-resources:
  mem_mb: 1000
  runtime: 30
