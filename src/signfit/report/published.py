"""A paper's file in config/published/: its figures, and its claims with the rule that judges each."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from signfit.errors import InputError
from signfit.project import project_root
from signfit.settings.files import read_yaml
from signfit.settings.messages import validated
from signfit.settings.model import Settings


class Claim(Settings):
    experiment: str = ""
    """The experiment that tests it."""
    item: str
    """Where the paper makes it, such as `Table 2`."""
    claim: str
    published: str
    rule: str = ""
    """In words, the rule that the paper's verdict module applies."""
    not_run: str = ""
    """Why it cannot be tested."""
    own_data: str = ""
    """Why it cannot be tested on the paper's own data, if all the data sets of its experiment are substitutes."""
    timed: bool = False
    """Whether its rule compares measured times, so that another machine may give another verdict."""

    @model_validator(mode="after")
    def _is_testable_or_excused(self) -> Self:
        if not (self.not_run or (self.experiment and self.rule)):
            raise ValueError("needs an `experiment` and a `rule`, or a reason under `not_run`.")
        return self


class Paper(Settings):
    short: str
    title: str
    authors: str
    lead: str
    """The experiment with the paper's headline result. Its key figure and its finding lead the paper's page."""
    figures: dict[str, Any] = {}
    """The published numbers. A page or a verdict module reads its share into a model of its own."""
    claims: dict[str, Claim]


def paper_file(name: str) -> Path:
    return project_root() / "config" / "published" / f"{name}.yaml"


def read_paper(path: Path | str) -> Paper:
    problems: list[str] = []
    if paper := validated(Paper, read_yaml(path), "", problems):
        return paper
    raise InputError(f"{path}: {' '.join(problems)}")
