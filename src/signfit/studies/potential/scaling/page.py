"""Training time against the size of the training set."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import (
    KEY_WIDTH,
    legend_below,
    plain,
    subplots,
)
from signfit.report.wording import shortened
from signfit.studies.potential.published import KnebelTables, PublishedScaling
from signfit.studies.potential.scaling.parameters import PotentialScalingParameters
from signfit.studies.potential.summary import (
    COMPARED,
    LABELS,
    METHOD_COLOURS,
    OVER_CAP,
    cross_validated,
    score_text,
    seconds_text,
    settings_text,
)


def build(run: Run[PotentialScalingParameters], page: Page) -> None:
    for dataset in run.datasets:
        tables, params, about = run.only(dataset).tables, run.params_for(dataset), run.about(dataset)
        folds, seconds = tables["folds"], tables["scores"].pivot(index="size", columns="method", values="seconds")
        metric, size, largest = folds["metric"].iloc[0], seconds.index[-1], seconds.iloc[-1]
        if dataset == run.first:
            default, smo, libsvm = (seconds_text(largest[method], params.time_cap) for method in LABELS)
            page.finding = (
                f"On {size:,} rows of {run.label(dataset)}, the P-SVM trains in {default} by the default solver and "
                f"{smo} by SMO, and libsvm in {libsvm}."
            )
        times = "; ".join(f"{label}: {seconds_text(largest[method])}" for method, label in LABELS.items())
        ours, baseline = (score_text(cross_validated(folds, method), metric) for method in COMPARED)
        page.summary(
            f"{dataset}, training on {size:,} items. {times}. In {params.folds}-fold cross-validation "
            f"on {folds['size'].iloc[0]:,} items: P-SVM {ours}, libsvm {baseline}." + _optimum_text(folds)
        )
        page.heading(dataset)
        caption = f"Training time. A triangle marks a run that met the cap, at this size or a smaller one. {about}"
        page.figure(f"scaling_{dataset}", _figure(dataset, seconds, params.time_cap), caption, key=dataset == run.first)
        caption = (
            f"CPU time of a fit, kernel included, on nested random subsets. {about} {settings_text(params, metric)}"
        )
        paper = run.figures(KnebelTables).scaling(params.kernel).get(dataset)
        _table(page, f"scaling_{dataset}", tables["scores"], paper, caption)


def _optimum_text(folds: pd.DataFrame) -> str:
    if pd.isna(accuracy := cross_validated(folds, "linear_optimum")):
        return ""
    return (
        " The certified optimum of libsvm's problem, by signfit's linear solver, has "
        f"{score_text(accuracy, 'accuracy')}."
    )


def _table(page: Page, name: str, scores: pd.DataFrame, paper: PublishedScaling | None, caption: str) -> None:
    fits = {method: own.set_index("size") for method, own in scores.groupby("method")}
    times = {f"{label} (s)": fits[method]["seconds"] for method, label in LABELS.items()}
    gaps = {"Gap, default solver": fits["potential"]["duality_gap"], "Gap, SMO": fits["smo"]["duality_gap"]}
    table = pd.DataFrame({**times, "SMO's rows of Q": fits["smo"]["q_rows"], **gaps})
    formats = dict.fromkeys(times, digits.seconds.or_else(OVER_CAP)) | dict.fromkeys(gaps, digits.gap)
    if paper:
        columns: dict[str, Sequence[float]] = {
            "Paper: P-SVM (s)": paper.potential,
            "Paper: rows of Q": paper.q_rows,
            "Paper: libsvm (s)": paper.libsvm,
        }
        table = table.assign(**{title: pd.Series(values, paper.sizes) for title, values in columns.items() if values})
        formats |= {title: digits.as_given(values) for title, values in columns.items()}
    page.table(name, table.reset_index(names="Items"), caption, formats=formats)


def _figure(dataset: str, seconds: pd.DataFrame, cap: float) -> Figure:
    figure, ((axis,),) = subplots(width=KEY_WIDTH, height=3.6)
    for marker, (method, label) in zip("osD", LABELS.items(), strict=True):
        axis.plot(
            seconds.index, seconds[method], marker=marker, markersize=4, color=METHOD_COLOURS[method], label=label
        )
        stopped = seconds.index[seconds[method].isna()]
        axis.plot(stopped, [cap] * len(stopped), "^", color=METHOD_COLOURS[method], fillstyle="none")
    if seconds.isna().any(axis=None):
        axis.axhline(cap, color="grey", linestyle=":", label="Time cap")
    axis.set(title=plain(shortened(dataset, 60)), yscale="log", xlabel="Training items", ylabel="CPU-seconds")
    legend_below(figure, axis)
    return figure
