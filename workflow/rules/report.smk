# The fetch records are inputs in their own right, so that all downloads start before any is waited for.


rule page:
    input:
        fetched=lambda w: plan.fetch_records([plan.experiment(w.experiment)]),
        parts=lambda w: plan.part_files(w.experiment),
        infos=lambda w: plan.info_files(w.experiment),
        papers=lambda w: plan.published_files(w.experiment),
    output:
        layout.PAGE,
        layout.SUMMARY,
        "results/{experiment}/scores.csv",
        "results/{experiment}/provenance.json",
        report(
            directory("results/{experiment}/gallery"),
            patterns=["{item}.png", "{item}.csv"],
            caption="../report/item.rst",
            category=lambda w: plan.category(w.experiment),
            subcategory="{experiment}",
            labels={"item": "{item}"},
        ),
    log:
        "logs/page/{experiment}.log",
    benchmark:
        "logs/benchmarks/page/{experiment}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        task=lambda w: plan.page_task(w.experiment),
        code=lambda w: plan.page_hash(w.experiment),
    script:
        "../scripts/page.py"


rule index:
    input:
        fetched=lambda w: plan.fetch_records(plan.selected),
        summaries=lambda w: plan.summaries(),
        papers=plan.published_files(),
    output:
        layout.INDEX,
        claims=report("results/claims.csv", caption="../report/claims.rst", category="Claims"),
    log:
        "logs/index.log",
    localrule: True
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        task=lambda w: plan.index_task(),
        code=code_hash("pipeline.index_step", "report/templates/*"),
    script:
        "../scripts/index.py"
