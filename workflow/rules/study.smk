# These two rules serve every study: its schema says how to cut it into jobs, and what each needs.


rule precompute:
    input:
        lambda w: plan.study_data(w.experiment, w.dataset),
    output:
        layout.PRECOMPUTED,
    log:
        "logs/precompute/{experiment}/{dataset}.log",
    benchmark:
        "logs/benchmarks/precompute/{experiment}/{dataset}.tsv"
    priority: 5
    conda:
        "../../environment.yml"
    threads: 4
    resources:
        mem_mb=lambda w: plan.resource(w.experiment, "mem_mb"),
        runtime=lambda w: plan.resource(w.experiment, "runtime"),
    params:
        task=lambda w: plan.precompute_task(w.experiment, w.dataset),
        code=lambda w: plan.study_hash(w.experiment),
    script:
        "../scripts/precompute.py"


rule study:
    input:
        data=lambda w: plan.study_data(w.experiment, w.dataset),
        precomputed=lambda w: plan.precomputed(w.experiment, w.dataset),
    output:
        layout.PART,
    log:
        "logs/study/{experiment}/{dataset}/{part}.log",
    benchmark:
        "logs/benchmarks/study/{experiment}/{dataset}/{part}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=lambda w: plan.resource(w.experiment, "mem_mb"),
        runtime=lambda w: plan.resource(w.experiment, "runtime"),
    params:
        task=lambda w: plan.tasks(w.experiment, w.dataset)[w.part],
        code=lambda w: plan.study_hash(w.experiment),
    script:
        "../scripts/study.py"
