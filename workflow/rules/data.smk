checkpoint fetch:
    """Download a data set, or record that it cannot be had. Local, since compute nodes often have no network."""
    output:
        layout.FETCH_RECORD,
    log:
        "logs/fetch/{dataset}.log",
    priority: 20
    localrule: True
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        spec=lambda w: plan.source(w.dataset),
        attempt=lambda w: plan.attempts[w.dataset],
    script:
        "../scripts/fetch.py"


rule prepare:
    input:
        lambda w: plan.source_files(w.dataset),
    output:
        data=layout.PREPARED,
        info=layout.DATASET_INFO,
    log:
        "logs/prepare/{dataset}.log",
    benchmark:
        "logs/benchmarks/prepare/{dataset}.tsv"
    priority: 10
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=3000,
        runtime=30,
    params:
        spec=lambda w: plan.source(w.dataset),
        code=lambda w: plan.reader_hash(w.dataset),
    script:
        "../scripts/prepare.py"


rule align:
    input:
        layout.PREPARED,
    output:
        layout.ALIGNED,
    log:
        "logs/align/{dataset}.log",
    benchmark:
        "logs/benchmarks/align/{dataset}.tsv"
    priority: 10
    conda:
        "../../environment.yml"
    threads: 16
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        settings=lambda w: plan.source(w.dataset)["alignment"],
        code=code_hash("pairwise.alignment"),
    script:
        "../scripts/align.py"
