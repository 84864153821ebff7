"""What the Snakemake rules call: config, job planning and the steps themselves."""
