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

# Keys of built-in experiments that suit only their own data and sizes, and what takes their place otherwise.
_TIED_KEYS = {"kato_water": ("rows_per_class", None), "knebel_scaling_dyadic": ("cv_size", 10_000)}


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
    shipped, shipped_experiments, built_in = raw["datasets"], raw["experiments"], set(raw["experiments"])
    found: list[str] = []
    for changes in [*map(read_yaml, files), overrides or {}]:
        found += unknown_entries(changes, raw, "datasets", "format")
        found += unknown_entries(changes, raw, "experiments", "study")
        raw = overlay(_without_tied_keys(raw, changes, shipped_experiments), changes)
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


def _without_tied_keys(raw: dict[str, Any], changes: Mapping[str, Any], built_in: dict[str, Any]) -> dict[str, Any]:
    def section(config: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
        value = config.get(keys[0])
        return {} if not isinstance(value, Mapping) else section(value, *keys[1:]) if keys[1:] else value

    for name, (key, otherwise) in _TIED_KEYS.items():
        datasets = built_in[name]["dataset"]
        changes_data = section(changes, "datasets").keys() & ([datasets] if isinstance(datasets, str) else datasets)
        is_moved = changes_data or section(changes, "experiments", name).keys() & {"dataset", "sizes"}
        if is_moved and section(raw, "experiments", name).get(key) == built_in[name][key]:
            raw = overlay(raw, {"experiments": {name: {key: otherwise}}})
    return raw
