"""The figures of the `table_model` page."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from signfit.report import digits
from signfit.report.style import BLUE, GREY, KEY_WIDTH, VERMILION, plain, subplots
from signfit.report.wording import shortened
from signfit.shapes.curve import Curve, Dispute
from signfit.shapes.plot import largest, plot_curves
from signfit.studies.metrics import roc_counts
from signfit.studies.shapes.table_model.results import Results, method_label, shape_in

MOST_POINTS = 3000


def comparison_figure(results: Results) -> Figure:
    rows = results.methods
    figure, ((axis,),) = subplots(width=KEY_WIDTH, height=0.75 + 0.3 * len(rows))
    # One baseline far below the constant would squeeze all others into a corner.
    floor = min(results.model["low"], -0.25)
    for place, (method, row) in enumerate(rows.iterrows()):
        colour = BLUE if method == "model" else VERMILION if row["gain_high"] < 0 else "#666666"
        axis.hlines(place, max(row["low"], floor), max(row["high"], floor), colour, linewidth=2)
        axis.plot(max(row["value"], floor), place, "o" if row["value"] >= floor else "<", color=colour)
        axis.text(
            1.02, place, digits.score(row["value"]), transform=axis.get_yaxis_transform(), va="center", color=colour
        )
    axis.axvline(results.model["value"], color=BLUE, linewidth=0.7, linestyle=":")
    axis.set_yticks(range(len(rows)), [method_label(str(method)) for method in rows.index])
    axis.set(ylim=(len(rows) - 0.5, -0.5), xlabel=f"{results.metric}, on {results.tested_on}")
    return figure


def curves_figure(results: Results) -> Figure:
    columns, points = results.tables["columns"], results.tables["curves"]
    curves = largest([_curve(row, points[points["column"] == row["column"]]) for _, row in columns.iterrows()])
    offsets = dict(zip(columns["column"], columns["log_offset"], strict=True))
    design = results.design
    target = shortened(design["positive_class"] or design["target"], 40)
    scale = "the log-odds of " if results.is_binary else "the logarithm of " * results.is_logged
    gap = "\n" if len(curves) <= 2 else " "
    figure = plot_curves(curves, f"Effect on{gap}{scale}{target}", per_row=2 if len(curves) in (2, 4) else 3)
    for axis, curve in zip(figure.axes, curves, strict=True):
        if not math.isnan(offset := offsets[curve.column]) and len(curve.knots) > 2:
            _label_in_own_units(axis, curve, offset)
    return figure


def _curve(column: pd.Series, points: pd.DataFrame) -> Curve:
    """For drawing only: a curve of a logarithm has its knots on that scale, and its shape in the column's units."""
    knots = points["value"].dropna().to_numpy()
    if not math.isnan(column["log_offset"]) and len(knots) > 2:
        knots = np.log(np.maximum(knots + column["log_offset"], np.finfo(float).tiny))
    dispute = Dispute(contradicted=bool(column["contradicted"]), p_value=1, size=0, start=None, end=None, finding="")
    return Curve.model_construct(
        column=column["column"],
        shape=shape_in(column).as_json(),
        knots=knots.tolist(),
        levels=[level for level in points["level"] if level],
        values=points["effect"].tolist(),
        counts=points["rows"].tolist(),
        dispute=dispute,
        **{key: points[key].tolist() for key in ("lower", "upper", "free")},
        **column[["missing", "n_missing", "importance"]].to_dict(),
    )


def _label_in_own_units(axis: Axes, curve: Curve, offset: float) -> None:
    low, high = curve.knots[0], curve.knots[-1]
    gap = (high - low) / 6
    ticks: dict[float, float] = {}
    # The roundest numbers are placed first, and others where there is room.
    for steps in ([0], [1], [2, 5], [3, 4, 6, 7, 8, 9], np.arange(1.1, 10, 0.1)):
        if len(ticks) < 3:
            for value in (
                sign * step * 10.0**power for sign in (1, -1) for power in range(12, -13, -1) for step in steps
            ):
                place = math.log(value + offset) if value + offset > 0 else -math.inf
                if low - 1e-9 <= place <= high + 1e-9 and all(abs(place - other) > gap for other in ticks):
                    ticks[place] = value
    axis.set_xticks(list(ticks), [f"{value:,g}" for value in ticks.values()])
    title = axis.get_title()
    axis.title.set_text(title + ("; " if len(title) < 23 else "\n") + "log axis")


def classes_figure(results: Results) -> Figure:
    held_out, chosen, bins = (
        results.tables["held_out"],
        results.tables["decisions"].iloc[0],
        results.tables["calibration"],
    )
    figure, ((roc, calibration),) = subplots(1, 2, KEY_WIDTH, 3.3)
    false, true = roc_counts(held_out["target"].to_numpy(float), held_out["score"].to_numpy(float))
    roc.plot(false / false[-1], true / true[-1], color=BLUE)
    roc.plot(1 - chosen["specificity"], chosen["sensitivity"], "o", color=VERMILION, label="Chosen threshold")
    roc.set(xlabel="Share of negatives with an alarm", ylabel="Share of positives caught", title="ROC curve")
    roc.legend(loc="lower right")
    calibration.vlines(bins["predicted"], bins["observed_low"], bins["observed_high"], BLUE, alpha=0.4, linewidth=3)
    calibration.plot(bins["predicted"], bins["observed"], "o", color=BLUE, markersize=4)
    calibration.set(xlabel="Predicted probability", ylabel="Observed share of positives", title="Calibration")
    for axis, end in (
        (roc, 1.0),
        (calibration, min(max(bins["predicted"].max(), bins["observed_high"].max()) * 1.05, 1)),
    ):
        axis.plot([0, end], [0, end], color=GREY, linewidth=0.8, linestyle="--", zorder=1)
    return figure


def residuals_figure(results: Results) -> Figure:
    held_out = results.tables["held_out"]
    shown = held_out.iloc[:: math.ceil(len(held_out) / MOST_POINTS)]
    is_inside = shown["target"].between(shown["lower"], shown["upper"])
    offset, target = (
        results.design["log_offset"] if results.is_logged else 0,
        plain(shortened(results.design["target"], 26)),
    )
    target += f" {'+' if offset > 0 else '−'} {abs(offset):g}" if offset else ""
    figure, ((fit, residuals),) = subplots(1, 2, KEY_WIDTH, 3.5)
    style = {"markersize": 2.5 if len(shown) > 500 else 4, "alpha": 0.5, "markeredgewidth": 0}
    for rows, colour, label in (
        (shown[is_inside], BLUE, "Inside its interval"),
        (shown[~is_inside], VERMILION, "Outside"),
    ):
        fit.plot(rows["score"] + offset, rows["target"] + offset, "o", color=colour, label=label, **style)
        residuals.plot(rows["score"] + offset, rows["residual"], "o", color=colour, **style)
    ends = [shown["score"].min() + offset, shown["score"].max() + offset]
    fit.plot(ends, ends, color="black", linewidth=0.8)
    residuals.axhline(0, color="black", linewidth=0.8)
    scale = "log" if results.is_logged else "linear"
    fit.set(xlabel="Predicted", ylabel=f"Observed {target}", xscale=scale, yscale=scale)
    residuals.set(xlabel="Predicted", ylabel="Residual" + " of the logarithm" * results.is_logged, xscale=scale)
    if results.is_logged and ends[1] > 100 * ends[0]:
        fit.minorticks_off()
        residuals.minorticks_off()
    figure.legend(loc="outside lower center", ncols=2, markerscale=2)
    return figure
