"""Sign-constrained against conventional SVM-pairwise, task by task."""

import numpy as np
import pandas as pd

from signfit.report.statistics import ALPHA, holm, nadeau_bengio, paired_t

# A gain below the last printed digit of a ROC score does not count, even if a test finds it significant.
SMALLEST_GAIN = 0.001


def by_split(scores: pd.DataFrame, metric: str = "roc_auc") -> pd.DataFrame:
    """Rows are (task, split), in the data set's order of tasks; columns are methods."""
    ordered = scores.sort_values("task_number", kind="stable")
    return ordered.pivot_table(index=["task", "split"], columns="method", values=metric, sort=False)


def by_task(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean ROC score over the splits. Rows are tasks; columns are methods."""
    return by_split(scores).groupby("task", sort=False).mean()


def compares_signs(scores: pd.DataFrame) -> bool:
    return {"conventional", "sign_constrained"} <= set(scores["method"])


def gains(scores: pd.DataFrame) -> pd.Series:
    paired = by_split(scores)
    return paired["sign_constrained"] - paired["conventional"]


def task_gains(scores: pd.DataFrame) -> pd.DataFrame:
    """For each task, the mean gain, the paired t-test, and the Nadeau-Bengio test with Holm's adjustment over tasks."""
    ratio = (scores["n_test"] / scores["n_train"]).mean()
    tasks = gains(scores).groupby("task", sort=False)
    table = pd.DataFrame({"gain": tasks.mean(), "p": tasks.agg(paired_t)})
    table["corrected_p"] = holm(tasks.agg(lambda values: nadeau_bengio(values, ratio)))
    return table


def count_better(table: pd.DataFrame, test: str | None = None, direction: int = 1) -> int:
    ahead = direction * table["gain"] >= SMALLEST_GAIN / 2
    return int((ahead & (table[test] < ALPHA) if test else ahead).sum())


def best_and_tied(paired: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """For one task's (splits, candidates): which has the best mean, and which others are not significantly worse."""
    means = paired.mean()
    best = means == means.max()
    p_values = paired.apply(lambda column: paired_t(paired[means.idxmax()] - column))
    return best, ~best & np.greater_equal(p_values, ALPHA)
