"""Names and summaries that the robust SVM's pages and verdicts share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.style import COLOURS
from signfit.report.wording import listed
from signfit.studies.base import SOLVED
from signfit.studies.robust.methods.parameters import RobustMethodsParameters
from signfit.studies.robust.parameters import RESTARTED, SelectionParameters, SolverParameters, TrialParameters

METHODS = {
    "robust": "Robust SVM",
    "chance": "Chance-constrained",
    "mean_kernel": "Mean-kernel SVM",
    "nominal": "Nominal SVM",
}
_NAMES_IN_TEXT = {
    "robust": "the robust SVM",
    "chance": "the chance-constrained SVM",
    "mean_kernel": "the mean-kernel SVM",
    "nominal": "the nominal SVM",
}
SOLVERS = {"robust_fss": "Robust SVM (fss)", "robust_socp": "Robust SVM (socp)"}
MEASURES = {
    "robust_error": "Robust",
    "majority_error": "Majority vote",
    "nominal_error": "Nominal rule",
    "effective_error": "Effective kernel",
}
READINGS = {
    "printed": "As printed",
    "rescaled": "At the training scale",
    "single_rescaled": "Single kernels, at the training scale",
}
METHOD_COLOURS = dict(zip([*METHODS, *SOLVERS, RESTARTED], COLOURS, strict=False))
_PAPERS_REPEATS, _PAPERS_PER_CLASS, _PAPERS_KERNELS = 10, 250, 200
POINTS = digits.decimals(1)
"""Percentage points, or a percentage under a heading that gives the unit."""

GLOSSARY = (
    "The robust SVM is the paper's USSVM, and the chance-constrained SVM its RSVM. The mean-kernel SVM, which the "
    "paper lacks, is an ordinary SVM on the average kernel of the uncertainty set. Robust accuracy counts an item only "
    "if every drawn test kernel classifies it correctly. A method's effective kernel is the one that it was trained "
    "on; the nominal rule predicts with the nominal kernel instead."
)


def synthetic_note(params: TrialParameters) -> str:
    text = (
        f"Synthetic data: {params.repeats} data sets for each noise law, {params.per_class} items a class, "
        f"{params.n_kernels} base kernels, {params.folds} folds."
    )
    if (
        params.repeats >= _PAPERS_REPEATS
        and params.per_class >= _PAPERS_PER_CLASS
        and params.n_kernels >= _PAPERS_KERNELS
    ):
        return text
    papers = listed([_PAPERS_REPEATS, _PAPERS_PER_CLASS, _PAPERS_KERNELS])
    return f"{text} The paper has {papers}: set repeats, per_class and n_kernels to restore them."


def solver_note(params: RobustMethodsParameters) -> str:
    return f"fss and socp ran on only {params.solver_repeats} for each law; solver_repeats raises that."


def grid_note(scores: pd.DataFrame, params: SelectionParameters) -> str:
    """How often cross-validation ends at an end of the grid of C, and whose grid that is."""
    chosen = scores.loc[scores["method"].isin(METHODS), "C"]
    smallest, largest = ((chosen == end).mean() for end in (min(params.C), max(params.C)))
    text = (
        f"The smallest C, which also wins every tie, is chosen in {smallest:.0%} of the fits and the largest in "
        f"{largest:.0%}."
    )
    return text + " The grid is the paper's." * (params.C == SelectionParameters().C)


def pooled_error(scores: pd.DataFrame, measure: str, keys: Sequence[str]) -> pd.Series:
    """An error in percent over all test items of each group."""
    sums = (
        scores.assign(wrong=scores[measure] * scores["test_items"]).groupby(list(keys))[["wrong", "test_items"]].sum()
    )
    return 100 * sums["wrong"] / sums["test_items"]


def accuracy(scores: pd.DataFrame, measure: str, rows: Sequence[str] = ("task",)) -> pd.DataFrame:
    """Percent by `rows` and method, of the fits that were tuned for this measure."""
    tuned = scores[(scores["tuned_for"] == measure) & scores["method"].isin(METHODS)]
    # Rounding keeps a difference of exactly 5 points from passing for more than 5.
    return (100 - pooled_error(tuned, measure, [*rows, "method"])).round(9).unstack()[list(METHODS)]


def under_reading(scores: pd.DataFrame, reading: str) -> pd.DataFrame:
    return scores[scores["reading"] == reading]


def by_method(percent: pd.Series) -> str:
    """`3.1% for the robust SVM and 9.0% for the nominal SVM`, for the methods that `percent` holds."""
    return listed(
        f"{digits.percent(percent[key])} for {name}" for key, name in _NAMES_IN_TEXT.items() if key in percent
    )


def add_percent_table(page: Page, name: str, table: pd.DataFrame, caption: str) -> None:
    """A table with a column of percentages for each method. Its other numbers are settings or published values."""
    formats = {title: digits.as_given(values) for title, values in table.select_dtypes("number").items()}
    formats |= dict.fromkeys(METHODS.values(), POINTS)
    page.table(name, table.rename(columns=METHODS), caption, formats=formats)


def accuracy_bars(axis: Axes, table: pd.DataFrame) -> None:
    """A group of bars for each row, with a bar for each method."""
    positions, step = np.arange(len(table)), 0.22
    for place, (method, name) in enumerate(METHODS.items()):
        offset = step * (place - (len(METHODS) - 1) / 2)
        bars = axis.bar(positions + offset, table[method], 0.9 * step, color=METHOD_COLOURS[method], label=name)
        axis.bar_label(bars, fmt="%.0f")
    axis.set_xticks(positions, table.index)
    axis.set(ylabel="Accuracy (%)", ylim=(0, 108))


def beside_auto(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows of `fss` and `socp`, each with the same fit by `auto` in the columns that end in `_auto`."""
    keys = [key for key in ("dataset", "task", "repeat", "split", "tuned_for") if key in scores]
    auto = scores[scores["method"] == "robust"]
    return scores[scores["method"].isin(SOLVERS)].merge(auto, on=keys, suffixes=("", "_auto"))


def report_solvers(scores: pd.DataFrame, page: Page, name: str, params: SolverParameters, about: str) -> None:
    rows = [
        {
            "Solver": str(method).removeprefix("robust_"),
            "Outcome": status,
            "Fits": len(fits),
            "Mean seconds": fits["seconds"].mean(),
            "Seconds of auto": fits["seconds_auto"].mean(),
            "Largest gap": fits["duality_gap"].max(),
            "Robust error (%)": 100 * fits["robust_error"].mean(),
            "Robust error of auto (%)": 100 * fits["robust_error_auto"].mean(),
        }
        for (method, status), fits in beside_auto(scores).groupby(["method", "status"])
    ]
    if rows:
        caption = (
            f"The paper's two solvers beside auto, on the same fits. CPU time, capped at {params.time_cap:g} s "
            f"a fit. All three solve one problem, so the other tables use auto. {about}"
        )
        formats = dict.fromkeys(["Mean seconds", "Seconds of auto"], digits.seconds) | {"Largest gap": digits.gap}
        formats |= dict.fromkeys(["Robust error (%)", "Robust error of auto (%)"], POINTS)
        page.table(name, pd.DataFrame(rows), caption, formats=formats)
    own = scores[scores["method"].isin(METHODS)]
    if unfinished := int((own["status"] != SOLVED).sum()):
        page.text(f"{unfinished} of {len(own)} fits stopped above their tolerance; scores.csv marks them.")
