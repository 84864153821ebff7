"""The `experiments` section of the config."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

from pydantic import create_model

from signfit.data.formats import FORMATS
from signfit.data.spec import DatasetSpec
from signfit.errors import did_you_mean
from signfit.settings.entries import entry_kind
from signfit.settings.files import overlay
from signfit.settings.messages import validated
from signfit.settings.model import DistinctList, Settings
from signfit.studies.parameters import Parameters
from signfit.studies.registry import PAPERS, STUDIES, parameters_of


class ExperimentSettings(Settings):
    """The keys that every experiment takes."""

    study: str
    """The protocol to run."""
    dataset: DistinctList[str] = []
    """The name of a data set, or a list of names. Those that cannot be fetched are left out and listed."""
    per_dataset: dict[str, dict[str, Any]] = {}
    """Parameters that differ for one data set, as `{NAME: {KEY: VALUE}}`."""
    title: str = ""
    """The heading of its page; by default its name."""
    paper: str | None = None
    """The file in `config/published/` whose claims it tests."""
    demo: bool = False
    """Whether the `demo` target runs it."""
    sensitivity: bool = False
    """Whether it is a sensitivity analysis. Such an experiment gives no verdict, but may explain one."""


@dataclass(frozen=True)
class Experiment:
    name: str
    study: str
    title: str
    paper: str | None
    demo: bool
    sensitivity: bool
    built_in: bool
    datasets: list[str]
    params: Parameters
    per_dataset: dict[str, Parameters]
    """All parameters of each data set that overrides some."""

    def params_for(self, dataset: str) -> Parameters:
        return self.per_dataset.get(dataset, self.params)

    def without(self, datasets: Collection[str]) -> Self:
        return replace(
            self,
            datasets=[name for name in self.datasets if name not in datasets],
            per_dataset={name: params for name, params in self.per_dataset.items() if name not in datasets},
        )


@cache
def entry_model(study: str) -> type[ExperimentSettings]:
    """All the keys of an experiment with this study, so that a misspelt one finds its match among them all."""
    parameters = parameters_of(study)
    bases: tuple[Any, ...] = (parameters, ExperimentSettings)
    return create_model(study, __base__=bases, __doc__=parameters.__doc__)


def read_experiment(name: str, entry: Any, built_in: bool, problems: list[str]) -> Experiment | None:
    """The experiment, or None after adding its mistakes to `problems`."""
    place = f"experiments.{name}"
    if not (study := entry_kind(entry, place, "study", STUDIES, problems)):
        return None
    parameters = parameters_of(study)
    given = {key: value for key, value in entry.items() if key in parameters.model_fields}
    common = {key: value for key, value in entry.items() if key not in given}
    settings, params = validated(ExperimentSettings, common, place, []), validated(parameters, given, place, [])
    if not (settings and params):
        # The joint model gives the better messages, and is too slow to build for every sound experiment.
        validated(entry_model(study), entry, place, problems)
        return None

    per_dataset = {
        dataset: changed
        for dataset, changes in settings.per_dataset.items()
        if (changed := validated(parameters, overlay(given, changes), f"{place}.per_dataset.{dataset}", problems))
    }
    return Experiment(
        name=name,
        study=study,
        title=settings.title or name,
        paper=settings.paper,
        demo=settings.demo,
        sensitivity=settings.sensitivity,
        built_in=built_in,
        datasets=settings.dataset,
        params=params,
        per_dataset=per_dataset,
    )


def formats_for(study: str) -> list[str]:
    return [name for name, spec in FORMATS.items() if spec.gives == parameters_of(study).takes]


def reference_problems(
    experiment: Experiment, declared: Collection[str], valid: Mapping[str, DatasetSpec]
) -> Iterator[str]:
    """Mistakes in what it names. `declared` lists all data sets, and `valid` holds those without a mistake."""
    place, study, formats = f"experiments.{experiment.name}", experiment.study, formats_for(experiment.study)
    if bool(formats) != bool(experiment.datasets):
        needs = "needs a" if formats else "makes its data, and takes no"
        yield f"{place}: the study {study} {needs} `dataset:`."
        return
    for name in experiment.datasets:
        if name not in declared:
            yield f"{place}.dataset: no data set is called {name!r}.{did_you_mean(name, declared)}"
        elif name in valid and valid[name].format not in formats:
            yield (
                f"{place}.dataset: {name!r} has the format {valid[name].format}, "
                f"and the study {study} takes {', '.join(formats)}."
            )
        elif name in valid and experiment.params.needs_signs and not valid[name].has_signs:
            yield f"{place}.dataset: the study {study} tests signs, and {name!r} has no `signs`."
        elif name in valid:
            yield from (f"{place}.{problem}" for problem in experiment.params_for(name).problems_with(valid[name]))
    for name in experiment.per_dataset:
        if name not in experiment.datasets:
            yield f"{place}.per_dataset: it has no data set called {name!r}.{did_you_mean(name, experiment.datasets)}"
    if experiment.paper is not None and experiment.paper not in PAPERS:
        yield f"{place}.paper: {experiment.paper!r} is unknown.{did_you_mean(experiment.paper, PAPERS)}"
