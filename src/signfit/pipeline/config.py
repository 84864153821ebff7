"""The checked config. Every mistake is found here, before a job starts, and all are reported together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from signfit.data.config import DataSettings, built_in_config, check_datasets
from signfit.data.spec import DatasetSpec
from signfit.pipeline.experiments import Experiment, read_experiment, reference_problems
from signfit.settings.entries import config_error, named_entries, unknown_entries
from signfit.settings.files import is_whole_entry, overlay, read_yaml
from signfit.settings.messages import validated


class TopLevel(DataSettings):
    """The top level of a config file."""

    experiments: dict[str, Any] = {}
    """Experiments by name; each writes to `results/NAME/`. `false` removes a built-in one."""
    papers: bool = True
    """Whether the default target includes the built-in experiments, those of the papers and the demo."""
    sensitivity: bool = True
    """Whether the default target and each paper's target include the sensitivity analyses."""


@dataclass(frozen=True)
class Config:
    datasets: dict[str, DatasetSpec]
    experiments: dict[str, Experiment]
    mirror: str | None
    offline: bool
    strict: bool
    papers: bool
    sensitivity: bool


def load_config(
    files: Iterable[Path | str] = (), overrides: Mapping[str, Any] | None = None, check_files: bool = True
) -> Config:
    """The built-in config, under the user's files, under `--config` values."""
    files = list(files)
    raw = built_in_config()
    shipped, built_in = raw["datasets"], set(raw["experiments"])
    found: list[str] = []
    for changes in [*map(read_yaml, files), overrides or {}]:
        found += unknown_entries(changes, raw, "datasets", "format")
        found += unknown_entries(changes, raw, "experiments", "study")
        raw = overlay(raw, changes)
        if isinstance(given := changes.get("experiments"), Mapping):
            built_in -= {name for name, entry in given.items() if is_whole_entry(entry)}
    top = validated(TopLevel, raw, "", found)
    datasets = check_datasets(raw["datasets"], found, check_files)
    declared = named_entries(raw["datasets"], "datasets", found)

    # A built-in experiment lets go of the built-in data sets that were removed, or became something else.
    lost = {name for name, entry in shipped.items() if name not in datasets or datasets[name].format != entry["format"]}
    experiments = {}
    for name, entry in named_entries(raw["experiments"], "experiments", found).items():
        if experiment := read_experiment(name, entry, name in built_in, found):
            if experiment.built_in and experiment.datasets:
                experiment = experiment.without(lost)
                if not experiment.datasets:
                    continue
            found += reference_problems(experiment, declared, datasets)
            experiments[name] = experiment
    if found or top is None:
        raise config_error(found, files)
    top = top.with_environment()
    return Config(datasets, experiments, top.mirror, top.offline, top.strict, top.papers, top.sensitivity)
