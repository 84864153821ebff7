"""The page of the `convergence` study."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import BLUE, VERMILION, legend_below, panels, subplots
from signfit.report.wording import counted, listed
from signfit.studies.linear.convergence.parameters import ConvergenceParameters
from signfit.studies.linear.objective_error import SIGN_SOURCES, excess_over, optimum_bounds, shade_unknown

_CURVES = {"frank_wolfe": ("Frank-Wolfe", BLUE, "-"), "projected_gradient": ("Projected gradient", VERMILION, "--")}
_GRIDS = {"over_n": "λ divided by n, as the paper prints it", "plain": "λ not divided by n"}
CLOSED_GAP = 0.01
"""A duality gap counts as closed from here down. The absolute gap P − D, which the paper plots, starts at 1."""
_MOST_KEY_PANELS = 3


def lambda_label(grid: str, value: float) -> str:
    mantissa, exponent = f"{value:.3e}".split("e")
    return f"{float(mantissa):g}e{int(exponent)}" + ("/n" if grid == "over_n" else "")


def last_checkpoint(run: Run, dataset: str) -> pd.DataFrame:
    """For each λ: the two references, both methods' objectives at the last checkpoint, and Frank-Wolfe's gap there."""
    rows, tables = [], run.only(dataset).tables
    traces = tables["traces"].groupby(["grid", "grid_value"])
    for (grid, value), fits in tables["scores"].groupby(["grid", "grid_value"]):
        last = traces.get_group((grid, value)).groupby("method").last()
        low, high = optimum_bounds(fits)
        gap = max(last["objective"]["frank_wolfe"] - last["lower_bound"]["frank_wolfe"], 0.0)
        rows.append(
            {"grid": grid, "value": value, "label": lambda_label(grid, value), "low": low, "high": high}
            | {"paper_reference": fits.set_index("method")["lower_bound"]["frank_wolfe"], **last["objective"]}
            | {"absolute_gap": gap, "gap": gap / last["objective"]["frank_wolfe"]}
        )
    return pd.DataFrame(rows)


def frank_wolfe_leads(last: pd.DataFrame) -> pd.Series:
    return last["frank_wolfe"] < last["projected_gradient"]


def build(run: Run[ConvergenceParameters], page: Page) -> None:
    for dataset in run.datasets:
        params, last, about = run.params_for(dataset), last_checkpoint(run, dataset), run.about(dataset)
        tables, ahead = run.only(dataset).tables, frank_wolfe_leads(last)
        page.summary(
            f"{dataset}: after {params.iterations:,} iterations Frank-Wolfe is ahead of projected gradient at "
            f"{_where(last, ahead)}. Its absolute duality gap is at most {CLOSED_GAP:g} at "
            f"{_where(last, last['absolute_gap'] <= CLOSED_GAP)}, and at most {CLOSED_GAP:.0%} of the objective at "
            f"{_where(last, last['gap'] <= CLOSED_GAP)}."
        )
        page.heading(dataset)
        is_sweep = last["grid"].nunique() == 1 and len(last) > _MOST_KEY_PANELS
        source = SIGN_SOURCES[tables["scores"]["signs"].iloc[0]]
        page.text(
            f"Hinge loss, rows of unit length, no intercept, and {source}. Each curve shows the best iterate so far."
        )
        if dataset == run.first:
            page.finding = (
                f"On {run.label(dataset)}, Frank-Wolfe is ahead of projected gradient after {params.iterations:,} "
                f"iterations at {ahead.sum()} of {counted(len(last), 'value')} of λ, with a relative duality gap of "
                f"{digits.ratio.span(last['gap'])}."
            )
            caption = f"The objective minus the certified lower bound on the optimum. {about}"
            page.figure(f"errors_{dataset}", _key_figure(last, tables["traces"]), caption, key=not is_sweep)
        if is_sweep:
            caption = f"Frank-Wolfe's duality gap after {params.iterations:,} iterations, against λ. {about}"
            page.figure(f"gaps_{dataset}", _gap_figure(last), caption, key=dataset == run.first)
        for grid, part in last.groupby("grid"):
            page.figure(
                f"convergence_{dataset}_{grid}",
                _full_figure(part, tables["traces"]),
                f"Convergence with {_GRIDS[grid]}. Top: the objective minus the paper's reference, Frank-Wolfe's dual "
                f"value after {max(params.iterations, params.reference_iterations):,} iterations. Middle: minus "
                "the certified lower bound on the optimum; any grey band is the uncertainty of that optimum. "
                f"Bottom: Frank-Wolfe's absolute duality gap. {about}",
            )
        table = {
            "λ": last["label"],
            "Optimum": last["high"],
            "Gap of the optimum": (1 - last["low"] / last["high"]).clip(lower=0),
            "Paper's reference": last["paper_reference"],
            "Frank-Wolfe": last["frank_wolfe"],
            "Gap of Frank-Wolfe, absolute": last["absolute_gap"],
            "Gap of Frank-Wolfe": last["gap"],
            "Projected gradient": last["projected_gradient"],
        }
        page.table(
            f"objectives_{dataset}",
            pd.DataFrame(table),
            f"Objectives after {params.iterations:,} iterations, beside the certified optimum and the paper's stand-in "
            f"for it. The objective is 1 at the start, w = 0. "
            f"Gaps are relative to the objective, unless marked as absolute. {about}",
            formats={column: digits.gap if column.startswith("Gap") else digits.significant(3) for column in table},
        )


def _where(last: pd.DataFrame, holds: pd.Series) -> str:
    return "every λ" if holds.all() else f"λ = {listed(last['label'][holds])}" if holds.any() else "no λ"


def _curves(traces: pd.DataFrame, setting: pd.Series) -> Iterator[pd.DataFrame]:
    own = traces[(traces["grid"] == setting["grid"]) & (traces["grid_value"] == setting["value"])]
    return (own[own["method"] == method] for method in _CURVES)


def _draw(axis: Axes, curve: pd.DataFrame, reference: float | pd.Series) -> None:
    label, colour, line = _CURVES[curve["method"].iloc[0]]
    axis.loglog(curve["iteration"], excess_over(curve["objective"], reference), line, color=colour, label=label)


def _label_two_decades(axis: Axes) -> None:
    """On a narrower axis, a flat curve would look steep."""
    axis.set_ylim(min(axis.get_ylim()[0], 0.07), 1.5)
    axis.yaxis.set_minor_locator(NullLocator())


def _key_figure(last: pd.DataFrame, traces: pd.DataFrame) -> Figure:
    shown = last.head(_MOST_KEY_PANELS)
    figure, axes = panels(len(shown), columns=_MOST_KEY_PANELS, sharey=True)
    for axis, (_, setting) in zip(axes, shown.iterrows(), strict=True):
        for curve in _curves(traces, setting):
            _draw(axis, curve, setting["low"])
        axis.set(title=f"λ = {setting['label']}", xlabel="Iterations")
    _label_two_decades(axes[0])
    axes[0].set_ylabel("Distance from the optimum")
    legend_below(figure, axes[0])
    return figure


def _gap_figure(last: pd.DataFrame) -> Figure:
    figure, (axis,) = panels(1, columns=1)
    axis.loglog(last["value"], last["absolute_gap"].clip(lower=1e-16), "o-", color=BLUE, label="Absolute, P − D")
    axis.loglog(last["value"], last["gap"].clip(lower=1e-16), "s--", color=VERMILION, label="Relative, (P − D) / P")
    axis.axhline(CLOSED_GAP, color="grey", linestyle=":", label="Counts as closed")
    axis.set_xticks(last["value"], last["label"])
    axis.xaxis.set_minor_locator(NullLocator())
    axis.set(xlabel="λ", ylabel="Duality gap of Frank-Wolfe")
    axis.legend()
    return figure


def _full_figure(last: pd.DataFrame, traces: pd.DataFrame) -> Figure:
    figure, axes = subplots(3, len(last), sharex=True, sharey="col", height=7)
    for (paper, certified, gap), (_, setting) in zip(axes.T, last.iterrows(), strict=True):
        frank_wolfe, projected_gradient = _curves(traces, setting)
        for curve in (frank_wolfe, projected_gradient):
            _draw(paper, curve, setting["paper_reference"])
            _draw(certified, curve, setting["low"])
        _draw(gap, frank_wolfe, frank_wolfe["lower_bound"])
        _label_two_decades(paper)
        shade_unknown(certified, setting["high"] - setting["low"])
        paper.set_title(f"λ = {setting['label']}")
        gap.set_xlabel("Iterations")
    labels = ("Error, paper's reference", "Error, certified optimum", "Duality gap")
    for axis, label in zip(axes[:, 0], labels, strict=True):
        axis.set_ylabel(label)
    axes[0, 0].legend()
    return figure
