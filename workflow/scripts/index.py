from signfit.pipeline.job import job

with job(snakemake):
    from signfit.pipeline.index_step import build_index

    build_index(snakemake.params.task, snakemake.input.summaries, snakemake.input.papers, snakemake.output.claims)
