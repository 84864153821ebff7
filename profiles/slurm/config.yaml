# snakemake --profile profiles/slurm; see docs/cluster.md.
executor: slurm
jobs: 50
latency-wait: 60
# Where the cluster has no defaults:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
