"""The page of the `solver_comparison` study."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY_BLUE,
    VERMILION,
    legend_below,
    panels,
)
from signfit.studies.linear.objective_error import SIGN_SOURCES, excess_over, optimum_bounds, shade_unknown
from signfit.studies.linear.solver_comparison.parameters import SolverComparisonParameters

_SOLVERS = {
    "auto": ("auto", BLACK),
    "sdca": ("SDCA", BLUE),
    "exact_sdca": ("Exact SDCA", SKY_BLUE),
    "frank_wolfe": ("Frank-Wolfe", GREEN),
    "projected_gradient": ("Projected gradient", PURPLE),
}
_SCALINGS = {
    "none": "features as they are",
    "rows": "rows of unit length",
    "columns_and_rows": "columns divided by their largest magnitude, then rows of unit length",
}
_PEGASOS_COLOURS = (VERMILION, ORANGE, GREY)
# A solver has arrived once it is within this share of the optimum.
_GOAL = 1e-4
_ABOUT_AUTO = " The times of auto include its own checks of the gap, and its Newton steps cost more than a plain pass."


def primal_gaps(run: Run[SolverComparisonParameters], dataset: str, loss: str) -> pd.DataFrame:
    """The traces of one problem, with `primal_gap`: the objective minus the certified lower bound."""
    low, _ = optimum_bounds(run.scores.query("dataset == @dataset and loss == @loss"))
    traces = run.tables["traces"].query("dataset == @dataset and loss == @loss")
    return traces.assign(primal_gap=excess_over(traces["objective"], low))


def solver_label(method: str) -> str:
    return _SOLVERS[method][0] if method in _SOLVERS else f"Pegasos, batch {method.removeprefix('pegasos_')}"


def _arrivals(traces: pd.DataFrame, optimum: float) -> pd.DataFrame:
    """When each solver first came within the goal. Those that never did are absent."""
    return traces[traces["primal_gap"] <= _GOAL * optimum].groupby("method")[["passes", "seconds"]].first()


def _answer(traces: pd.DataFrame, optimum: float) -> str:
    arrivals = _arrivals(traces, optimum)
    if arrivals.empty:
        last = traces.groupby("method")["primal_gap"].last()
        return (
            f"no solver is shown to come within {_GOAL:.2%} of the optimum; {solver_label(last.idxmin())} ends "
            "nearest, "
            f"at a primal gap of {digits.gap(last.min())}"
        )
    first, runs = arrivals["seconds"].idxmin(), traces["method"].nunique()
    return (
        f"{solver_label(first)} is the first within {_GOAL:.2%} of the optimum, in "
        f"{digits.seconds(arrivals['seconds'][first])} s; that is reached in {len(arrivals)} of {runs} runs"
    )


def build(run: Run[SolverComparisonParameters], page: Page) -> None:
    for number, ((dataset, loss), fits) in enumerate(run.scores.groupby(["dataset", "loss"], sort=False)):
        params, (low, high), traces = run.params_for(dataset), optimum_bounds(fits), primal_gaps(run, dataset, loss)
        name = loss.replace("_", " ") + (f" (width {params.smoothing:g})" if loss == "smoothed_hinge" else "")
        answer, arrivals = _answer(traces, high), _arrivals(traces, high)
        if number == 0:
            page.finding = f"On {run.label(dataset)} with the {loss.replace('_', ' ')} loss, {answer}."
        others = "; ".join(solver_label(method) for method in traces["method"].unique() if method not in arrivals.index)
        late = f" Not there after {params.passes:,} passes: {others}." if others and len(arrivals) else ""
        page.summary(f"{dataset}, {name} loss: {answer}.{late}")
        page.heading(f"{dataset}, {name} loss")
        page.text(
            f"C = {params.C:g}, no intercept, {_SCALINGS[params.scaling]}, and {SIGN_SOURCES[fits['signs'].iloc[0]]}. "
            f"The optimum is {digits.significant(6)(high)} in the papers' scale, certified to a relative gap of "
            f"{digits.gap(max(high - low, 0) / (high or 1))}. Times are CPU seconds on one thread from a single run, "
            "without compilation or the evaluation of the curves."
            + (_ABOUT_AUTO if "auto" in set(fits["method"]) else "")
        )
        page.figure(
            f"solvers_{dataset}_{loss}",
            _figure(traces, high - low),
            "The objective minus the certified lower bound on the optimum; any grey band is the uncertainty of that "
            f"optimum. {run.about(dataset)}",
            key=number == 0,
        )
        _table(page, f"solvers_{dataset}_{loss}", traces, arrivals, run.about(dataset))


def _table(page: Page, name: str, traces: pd.DataFrame, arrivals: pd.DataFrame, about: str) -> None:
    last = traces.groupby("method", sort=False).last()
    table = {
        "Solver": last.index.map(solver_label),
        "Passes": last["passes"],
        "Seconds": last["seconds"],
        "Primal gap": last["primal_gap"],
        "Own duality gap": last["duality_gap"],
        f"Passes to {_GOAL:.2%}": arrivals["passes"].reindex(last.index).astype("Int64"),
        f"Seconds to {_GOAL:.2%}": arrivals["seconds"].reindex(last.index),
    }
    page.table(
        name,
        pd.DataFrame(table),
        f"Each solver at its last pass, and when it first came within {_GOAL:.2%} of the optimum (empty if never). Its "
        f"own duality gap is the relative bound that it can prove by itself. {about}",
        formats=dict.fromkeys(["Seconds", f"Seconds to {_GOAL:.2%}"], digits.seconds)
        | dict.fromkeys(["Primal gap", "Own duality gap"], digits.gap),
    )


def _figure(traces: pd.DataFrame, uncertainty: float) -> Figure:
    figure, axes = panels(2, columns=2, sharey=True, height=3.6)
    pegasos_styles = zip(cycle(_PEGASOS_COLOURS), cycle(("--", ":")))
    for method, curve in traces.groupby("method", sort=False):
        colour, line = (_SOLVERS[method][1], "-") if method in _SOLVERS else next(pegasos_styles)
        marker = "." if method == "auto" or len(curve) == 1 else ""
        for axis, column in zip(axes, ("passes", "seconds"), strict=True):
            axis.loglog(curve[column], curve["primal_gap"], marker + line, color=colour, label=solver_label(method))
    for axis, label in zip(axes, ("Passes over the data (epochs)", "CPU seconds"), strict=True):
        axis.set_xlabel(label)
        shade_unknown(axis, uncertainty)
    axes[0].set_ylabel("Primal objective gap")
    legend_below(figure, axes[0], columns=3)
    return figure
