from snakemake.utils import min_version

from signfit.pipeline import layout
from signfit.pipeline.code_hash import code_hash
from signfit.pipeline.startup import lock_folder, make_plan

min_version("9.20")

plan = make_plan(workflow, lambda dataset: checkpoints.fetch.get(dataset=dataset))


wildcard_constraints:
    dataset="[^/]+",
    experiment="[^/]+",
    part=r"\d+|final",


# The five papers, the demo and your own experiments.
rule all:
    default_target: True
    input:
        layout.INDEX,


rule demo:
    """The experiments on embedded data. The plan narrows the front page to them when this is the target."""
    input:
        layout.INDEX,


include: "workflow/rules/data.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/report.smk"


report: "workflow/report/workflow.rst"


onstart:
    lock_folder()
