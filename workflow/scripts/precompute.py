from signfit.pipeline.job import job

with job(snakemake):
    from signfit.pipeline.study_steps import precompute

    precompute(snakemake.params.task, snakemake.input, snakemake.threads, snakemake.output[0])
