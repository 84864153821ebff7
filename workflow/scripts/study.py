from signfit.pipeline.job import job

with job(snakemake):
    from signfit.pipeline.study_steps import run_part

    run_part(
        snakemake.params.task,
        snakemake.input.data,
        snakemake.input.precomputed,
        snakemake.params.code,
        snakemake.output[0],
    )
