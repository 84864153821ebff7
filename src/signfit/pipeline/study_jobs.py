"""An experiment's jobs as Snakemake sees them: their rules, resources, code hashes and parameters as plain JSON."""

from typing import TYPE_CHECKING

from signfit.pipeline import layout
from signfit.pipeline.code_hash import code_hash
from signfit.pipeline.config import Config
from signfit.pipeline.experiments import Experiment
from signfit.studies.registry import module_name, verdicts_module_name

if TYPE_CHECKING:
    from signfit.pipeline.page_step import PageTask
    from signfit.pipeline.study_steps import PartTask, PrecomputeTask


def rule_name(experiment: Experiment) -> str:
    return experiment.params.rule


def precompute_rule_name(experiment: Experiment) -> str | None:
    step = experiment.params.precompute
    return step.rule if step else None


def resources(experiment: Experiment) -> dict[str, int]:
    return experiment.params.resources._asdict()


def parts(experiment: Experiment, dataset: str) -> dict[str, "PartTask"]:
    """A study's jobs on one data set, by name. They leave out `final_model`, so that asking for one reruns none."""
    return {
        str(number): {
            "study": experiment.study,
            "params": job.params.model_dump(exclude={"final_model"}),
            "repeats": [job.repeats.start, job.repeats.stop],
        }
        for number, job in enumerate(experiment.params_for(dataset).plan_jobs())
    }


def tasks(config: Config, experiment: Experiment, dataset: str) -> dict[str, "PartTask"]:
    """The parts, and the job of the final model if there is one."""
    params, by_part = experiment.params_for(dataset), parts(experiment, dataset)
    if experiment.datasets and params.wants_final_model(config.datasets[dataset].has_rows_to_predict):
        by_part[layout.FINAL] = {"study": experiment.study, "params": params.model_dump(), "repeats": None}
    return by_part


def precompute_task(experiment: Experiment, dataset: str) -> "PrecomputeTask":
    params = experiment.params_for(dataset)
    assert params.precompute
    used = set(params.precompute.parameters.model_fields)
    return {"study": experiment.study, "params": params.model_dump(include=used)}


def study_hash(experiment: Experiment) -> str:
    return code_hash("pipeline.study_steps", module_name(experiment.study, "protocol"))


def page_task(config: Config, experiment: Experiment) -> "PageTask":
    task: PageTask = {
        "name": experiment.name,
        "study": experiment.study,
        "title": experiment.title,
        "paper": experiment.paper,
        "params": experiment.params.model_dump(),
        "per_dataset": {dataset: params.model_dump() for dataset, params in experiment.per_dataset.items()},
        "datasets": {dataset: config.datasets[dataset].as_json() for dataset in experiment.datasets},
    }
    # Absent otherwise, so that the settings of results from before this key still count as current.
    if experiment.sensitivity:
        task["sensitivity"] = True
    return task


def page_hash(experiment: Experiment) -> str:
    verdicts = [verdicts_module_name(experiment.paper)] if experiment.paper else []
    return code_hash("pipeline.page_step", "report/templates/*", module_name(experiment.study, "page"), *verdicts)
