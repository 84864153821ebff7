"""What the signs gain at each number of training rows: shared by the small-sample and multiclass pages."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.statistics import ALPHA, confidence_band, holm, mean_sd, paired_t
from signfit.report.style import method_label
from signfit.report.wording import listed

METHODS = ("conventional", "sign_constrained")
METRIC_NAMES = {
    "roc_auc": "ROC score",
    "accuracy": "accuracy",
    "prbep": "PRBEP",
    "top_k_accuracy": "top-k accuracy",
    "rmse": "RMSE",
    "mae": "mean absolute error",
}
ERRORS = ("rmse", "mae")
"""The measures in which less is better."""
_VERDICTS = {"help": "help", "hurt": "hurt", "unclear": "make no clear difference"}
# Two fits that differ by less than this share differ only by the solver's rounding, and count as a tie.
_TIE = 1e-7


def paired(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One row a loss, size and split: both methods' values, and the gain, which is positive where the signs help."""
    wide = scores.pivot(index=["loss", "size", "split"], columns="method", values=metric).reset_index()
    gain = (wide["sign_constrained"] - wide["conventional"]) * (-1 if metric in ERRORS else 1)
    return wide.assign(gain=gain.where(gain.abs() > _TIE * wide["conventional"].abs(), 0.0))


def mean_over_losses(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.groupby(["size", "split"])[[*METHODS, "gain"]].mean().reset_index()


def tested_by_size(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each size of one loss: the means, and the verdict of the paired t-test, adjusted over the sizes."""
    by_size = pairs.groupby("size")
    means = by_size[[*METHODS, "gain"]].mean().assign(p=holm(by_size["gain"].agg(paired_t)))
    return means.assign(verdict=np.where(means["p"] < ALPHA, np.where(means["gain"] > 0, "help", "hurt"), "unclear"))


def _places(metric: str, values: pd.Series) -> int:
    """Three decimals for a score between 0 and 1, and three significant digits for an error in the target's unit."""
    return digits.places_for(values.mean(), 3) if metric in ERRORS else 3


def add_gain_table(page: Page, name: str, scores: pd.DataFrame, metrics: Sequence[str], about: str) -> None:
    by_metric = {metric: paired(scores, metric) for metric in metrics}
    places = max(_places(metric, pairs["conventional"]) for metric, pairs in by_metric.items())
    gain, rows = digits.decimals(places, signed=True), []
    for metric, all_pairs in by_metric.items():
        for loss, pairs in all_pairs.groupby("loss"):
            tested = tested_by_size(pairs)
            for size, part in pairs.groupby("size"):
                mean, low, high = confidence_band(part["gain"])
                rows.append(
                    {"Measure": METRIC_NAMES[metric], "Loss": method_label(loss), "Rows": size}
                    | {method_label(method): mean_sd(part[method], places) for method in METHODS}
                    | {"Gain": mean, "95% interval": gain.interval(low, high)}
                    | {"Better": (part["gain"] > 0).sum(), "Worse": (part["gain"] < 0).sum()}
                    | {"p": tested["p"][size], "The signs": _VERDICTS[tested["verdict"][size]]}
                )
    caption = (
        "Mean (standard deviation) over the trials, and the trials in which the signs did better and worse. A positive "
        f"gain favours the signs. p is the paired t-test's, with Holm's adjustment over the sizes. {about}"
    )
    page.table(name, pd.DataFrame(rows), caption, formats={"Gain": gain, "p": digits.p_value})


def _changes(tested: pd.DataFrame, metric: str) -> dict[int, str]:
    """`from 0.719 to 0.778`, at the smallest size and at the largest."""
    write = digits.decimals(_places(metric, tested["conventional"]))
    return {
        size: f"from {write(tested['conventional'][size])} to {write(tested['sign_constrained'][size])}"
        for size in tested.index[[0, -1]]
    }


def gain_finding(scores: pd.DataFrame, metric: str, data: str) -> str:
    """The change at the smallest size, and at how many sizes the signs help and hurt. Several losses are averaged."""
    tested = tested_by_size(mean_over_losses(paired(scores, metric)))
    size, verdicts = tested.index[0], tested["verdict"]
    if len(tested) == 1:
        outcome = f"over {scores['split'].nunique():,} trials they {_VERDICTS[verdicts[size]]}"
    elif (verdicts == "unclear").all():
        outcome = f"they make no clear difference at any of {len(tested)} sizes"
    else:
        helps, hurts = ((verdicts == verdict).sum() or "none" for verdict in ("help", "hurt"))
        largest = digits.decimals(_places(metric, tested["conventional"]))(tested["gain"][verdicts == "help"].max())
        by = f", by up to {largest}," if largest else ""
        outcome = f"they help at {helps} of {len(tested)} sizes{by} and hurt at {hurts}"
    change = f"{METRIC_NAMES[metric]} {_changes(tested, metric)[size]}"
    return f"On {data}, the signs take the {change} with {size:,} training rows; {outcome}."


def gain_summary(scores: pd.DataFrame, metric: str) -> str:
    """At which sizes the signs help, and by how much at both ends. Several losses are averaged."""
    pairs = paired(scores, metric)
    tested = tested_by_size(mean_over_losses(pairs))
    ranges: dict[str, list[str]] = {}
    for verdict, sizes in groupby(tested.index, key=tested["verdict"].get):
        ranges.setdefault(_VERDICTS[verdict], []).append(digits.count.span(sizes))
    clauses = [f"{verdict} with {', '.join(spans)}" for verdict, spans in ranges.items()]
    clauses[0] += " training rows"
    ends = [f"{change} with {size:,} rows" for size, change in _changes(tested, metric).items()]
    losses = pairs["loss"].nunique()
    over = f", over {losses} losses," if losses > 1 else ""
    return f"the signs {listed(clauses)}. The mean {METRIC_NAMES[metric]}{over} goes {', and '.join(ends)}."


def sizes_left_out(asked: Sequence[int], scores: pd.DataFrame) -> str:
    dropped = ", ".join(map(str, sorted(set(asked) - set(scores["size"]))))
    return dropped and f" Sizes left out, as the data have too few rows, classes or groups for them: {dropped}."
