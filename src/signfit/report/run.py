"""A finished experiment, as its page and its paper's verdicts see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class DatasetInfo:
    description: str = ""
    notes: list[str] = field(default_factory=list)
    items: int = 0
    features: int = 0
    credit: str = ""


@dataclass
class Run:
    name: str
    study: str
    params: Mapping[str, Any]
    tables: dict[str, pd.DataFrame]
    datasets: dict[str, DatasetInfo] = field(default_factory=dict)
    """The data sets that could be had, in the config's order. Empty for a study that generates its data."""
    published: Mapping[str, Any] = field(default_factory=dict)
    per_dataset: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def scores(self) -> pd.DataFrame:
        return self.tables["scores"]

    def only(self, dataset: str) -> "Run":
        tables = {name: frame[frame["dataset"] == dataset] for name, frame in self.tables.items()}
        return replace(self, tables=tables, datasets={dataset: self.datasets[dataset]})

    def params_for(self, dataset: str) -> Mapping[str, Any]:
        return {**self.params, **self.per_dataset.get(dataset, {})}

    def about(self, dataset: str) -> str:
        """A sentence for a caption: which data these are."""
        description = self.datasets[dataset].description.strip().removesuffix(".")
        return f"Data: {dataset}. {description}." if description else f"Data: {dataset}."
