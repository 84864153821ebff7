from signfit.pipeline.job import job

with job(snakemake):
    from signfit.pipeline.align_step import align

    align(snakemake.input[0], snakemake.params.settings, snakemake.params.code, snakemake.threads, snakemake.output[0])
