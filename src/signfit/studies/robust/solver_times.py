"""The times of the paper's FSS solver beside those of its rivals."""

from typing import NamedTuple

import pandas as pd

from signfit.studies.base import CAPPED, SOLVED


class Race(NamedTuple):
    """The seconds of FSS and of the cone program on one problem."""

    items: int
    fss: float
    socp: float
    socp_was_stopped: bool

    @property
    def ratio(self) -> float:
        return self.socp / self.fss


def beside_fss(scores: pd.DataFrame, method: str) -> pd.DataFrame:
    """The fits of FSS in nested cross-validation, each with the same fit by `method` in the columns `*_other`."""
    fits = scores[scores["tuned_for"] == "robust_error"]
    fss, others = fits[fits["method"] == "robust_fss"], fits[fits["method"] == method].dropna(subset="seconds")
    return fss.merge(others, on=["task", "repeat", "split"], suffixes=("", "_other"))


def solved_seconds(scores: pd.DataFrame, solver: str) -> pd.Series:
    """By number of items, for one number of base kernels of the scaling study."""
    return scores[(scores["status"] == SOLVED) & (scores["method"] == solver)].set_index("items")["seconds"]


def overall_race(scores: pd.DataFrame) -> Race | None:
    """The largest race over all numbers of base kernels."""
    races = [race for _, own in scores.groupby("n_kernels") if (race := largest_race(own))]
    return max(races, key=lambda race: race.items, default=None)


def largest_race(scores: pd.DataFrame) -> Race | None:
    """The largest of those problems that FSS solved and on which the cone program ran."""
    fss, socp = solved_seconds(scores, "fss"), scores[scores["method"] == "socp"].set_index("items")
    if not (items := max(set(fss.index) & set(socp["seconds"].dropna().index), default=0)):
        return None
    return Race(items, fss[items], socp["seconds"][items], bool(socp["status"][items] == CAPPED))
