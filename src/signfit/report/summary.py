"""What an experiment's page tells the front page and the terminal. Imports nothing slow."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, model_validator

from signfit.data.fetching.status import SourceProblem
from signfit.report.claims import Evidence, Finding
from signfit.storage import read_json, write_json


def settings_hash(settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


class KeyFigure(BaseModel):
    stem: str
    caption: str
    width: int


class Summary(BaseModel):
    name: str
    title: str
    paper: str | None
    summaries: list[str]
    datasets: list[str]
    """Their names, with substitutes marked."""
    findings: list[Finding]
    """The verdicts on its paper's claims."""
    evidence: list[Evidence] = []
    is_sensitivity: bool = False
    finding: str = ""
    """Empty if no data set could be had."""
    key_figure: KeyFigure | None = None
    skipped: dict[str, SourceProblem] = {}
    settings: str = ""
    """A hash of the config that it was made with."""

    @model_validator(mode="before")
    @classmethod
    def _fill_finding(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Release 0.1.0 stored the summaries alone."""
        return {"finding": " ".join(stored.get("summaries", [])[:1]), **stored}

    @property
    def data(self) -> str:
        return ", ".join(self.datasets) or "synthetic"

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls.model_validate(read_json(path))

    def save(self, path: Path | str) -> None:
        write_json(path, self.model_dump())


@dataclass
class SkippedDataset:
    source: SourceProblem
    experiments: list[str] = field(default_factory=list)


def skipped_datasets(summaries: Iterable[Summary]) -> dict[str, SkippedDataset]:
    skipped: dict[str, SkippedDataset] = {}
    for summary in summaries:
        for dataset, problem in summary.skipped.items():
            skipped.setdefault(dataset, SkippedDataset(problem)).experiments.append(summary.name)
    return skipped
