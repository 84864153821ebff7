"""From the config to Snakemake's jobs: their inputs and parameters. Imports nothing slow."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from signfit.data.fetching.sources import local_files
from signfit.data.kinds import ColumnRequest
from signfit.errors import did_you_mean
from signfit.pipeline import layout, similarity_jobs, study_jobs
from signfit.pipeline.code_hash import code_hash
from signfit.pipeline.config import Config, Experiment
from signfit.pipeline.front_page import Listing, has_summary
from signfit.pipeline.page_files import page_files
from signfit.pipeline.reruns import update_marker
from signfit.pipeline.sources import Sources
from signfit.report.published import paper_file
from signfit.report.summary import settings_hash
from signfit.studies.registry import PAPERS

_CAPTION_KEYS = ("description", "substitute", "credit")
_PAGE_FILES = (layout.PAGE, layout.SUMMARY, layout.SCORES, layout.PROVENANCE)


class Plan:
    """`in_charge` is false in a job on a cluster, which reads the Snakefile again."""

    def __init__(self, config: Config, in_charge: bool = True) -> None:
        self.config = config
        self.sources = Sources(config, in_charge)
        # Snakemake asks again for every part, and after every checkpoint.
        self.tasks = cache(lambda name, dataset: study_jobs.tasks(config, self.experiment(name), dataset))

    def experiment(self, name: str) -> Experiment:
        if name not in self.config.experiments:
            sys.exit(f"The config has no experiment called {name!r}.{did_you_mean(name, self.config.experiments)}")
        return self.config.experiments[name]

    # Targets

    def default_experiments(self) -> list[str]:
        return [name for name, entry in self._switched_on().items() if self.config.papers or not entry.built_in]

    def _switched_on(self) -> dict[str, Experiment]:
        entries = self.config.experiments.items()
        return {name: entry for name, entry in entries if self.config.sensitivity or not entry.sensitivity}

    def named_targets(self, taken: Iterable[str]) -> dict[str, list[str]]:
        """The experiments of each target. One whose name is `taken` by a rule is asked for by its page."""
        entries = self._switched_on()
        groups = {"demo": [name for name, entry in entries.items() if entry.demo]}
        groups |= {paper: [name for name, entry in entries.items() if entry.paper == paper] for paper in PAPERS}
        unavailable = {*taken, *groups}
        return groups | {name: [name] for name in self.config.experiments if name not in unavailable}

    def pages(self, names: Iterable[str]) -> list[str]:
        return [layout.PAGE.format(experiment=name) for name in names]

    # Data

    def source(self, dataset: str) -> dict[str, Any]:
        """The data set's config without its captions, which must not rerun a fit."""
        entry = self.config.datasets[dataset].as_json()
        return {key: value for key, value in entry.items() if key not in _CAPTION_KEYS}

    def local_files(self, dataset: str) -> list[str]:
        return [str(path) for path in local_files(self.config.datasets[dataset]).values()]

    def status(self, dataset: str) -> list[str]:
        return [layout.SOURCE_STATUS.format(dataset=dataset)] if self.sources.is_downloaded(dataset) else []

    def statuses(self, name: str) -> list[str]:
        return [file for dataset in self.experiment(name).datasets for file in self.status(dataset)]

    def reader_hash(self, dataset: str) -> str:
        return code_hash("pipeline.data_steps", type(self.config.datasets[dataset]).__module__.removeprefix("signfit."))

    def column_request(self, name: str, dataset: str) -> ColumnRequest | None:
        return self.experiment(name).params_for(dataset).column_request()

    def is_read_only_as_columns(self, dataset: str) -> bool:
        users = [name for name, entry in self.config.experiments.items() if dataset in entry.datasets]
        return bool(users) and all(self.column_request(name, dataset) for name in users)

    # Studies

    def study_rules(self, rule_name: Callable[[Experiment], str | None]) -> dict[str, str]:
        """Each rule that the experiments need, with a regular expression for their names."""
        names = defaultdict(list)
        for name, entry in self.config.experiments.items():
            names[rule_name(entry)].append(re.escape(name))
        return {rule: f"(?:{'|'.join(patterns)})" for rule, patterns in names.items() if rule}

    def study_data(self, name: str, dataset: str) -> list[str]:
        if not self.experiment(name).datasets:
            return []
        if similarity_jobs.is_similarity_model(self.experiment(name)):
            return [layout.LABELLED.format(experiment=name, dataset=dataset)]
        if self.column_request(name, dataset):
            return [layout.COLUMNS.format(experiment=name, dataset=dataset)]
        pattern = layout.ALIGNED if self.config.datasets[dataset].aligned_with else layout.PREPARED
        return [pattern.format(dataset=dataset)]

    def precomputed(self, name: str, dataset: str) -> list[str]:
        """A sensitivity analysis takes the arrays of a main experiment, if that computes the same ones."""
        own = self.experiment(name)
        if not study_jobs.precompute_rule_name(own):
            return []
        alike = (
            other.name
            for other in self.config.experiments.values()
            if own.sensitivity and not other.sensitivity and other.study == own.study and dataset in other.datasets
            if study_jobs.precompute_task(other, dataset) == study_jobs.precompute_task(own, dataset)
        )
        return [layout.PRECOMPUTED.format(experiment=next(alike, name), dataset=dataset)]

    def resource(self, name: str, key: str) -> int:
        return study_jobs.resources(self.experiment(name))[key]

    # Reports

    def usable_datasets(self, name: str) -> list[str]:
        return list(filter(self.sources.is_usable, self.experiment(name).datasets))

    def parts(self, name: str) -> list[str]:
        return [
            layout.PART.format(experiment=name, dataset=dataset, part=part)
            for dataset in (self.usable_datasets(name) if self.experiment(name).datasets else [layout.SYNTHETIC])
            for part in (*self.tasks(name, dataset), *similarity_jobs.further_parts(self.experiment(name), dataset))
        ]

    def models(self, name: str) -> list[str]:
        final = [Path(part).parent.name for part in self.parts(name) if Path(part).stem == layout.FINAL]
        return [layout.MODEL.format(experiment=name, dataset=dataset) for dataset in final]

    def infos(self, name: str) -> list[str]:
        patterns = {
            dataset: layout.COLUMNS_INFO if self.column_request(name, dataset) else layout.DATASET_INFO
            for dataset in self.usable_datasets(name)
        }
        return [pattern.format(experiment=name, dataset=dataset) for dataset, pattern in patterns.items()]

    def published(self, name: str) -> list[str]:
        paper = self.experiment(name).paper
        return [str(paper_file(paper))] if paper else []

    def update_markers(self) -> None:
        for name in self.config.experiments:
            outputs = [pattern.format(experiment=name) for pattern in _PAGE_FILES]
            # Nothing in data/ is a result, so deleting that folder repeats no fit.
            wanted: list[Path | str] = [*outputs, *page_files(name), *self.parts(name), *self.models(name)]
            update_marker(layout.PAGE_MARKER.format(experiment=name), _exist(wanted) and has_summary(name))
        update_marker(layout.INDEX_MARKER, _exist(self.pages(self.default_experiments())))

    def category(self, name: str) -> str:
        experiment = self.experiment(name)
        return experiment.paper or ("Demo" if experiment.demo else "Your experiments")

    def default_pages(self) -> list[str]:
        return self.pages(self.default_experiments()) or sys.exit(
            "The config has no experiment yet. Add one, or try the target `demo`."
        )

    def listings(self) -> dict[str, Listing]:
        return {
            name: Listing(
                settings=settings_hash(study_jobs.page_task(self.config, entry)),
                is_example=entry.demo or entry.built_in,
            )
            for name, entry in self.config.experiments.items()
        }


def _exist(files: Iterable[Path | str]) -> bool:
    return all(Path(file).exists() for file in files)
