"""One-against-one classification of protein structures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import (
    KEY_WIDTH,
    legend_below,
    subplots,
)
from signfit.report.wording import counted
from signfit.studies.base import Row
from signfit.studies.robust.older_results import up_to_date
from signfit.studies.robust.published import Accuracies, BenTalTables, task_name
from signfit.studies.robust.structures.parameters import StructuresParameters
from signfit.studies.robust.structures.readings import add_readings
from signfit.studies.robust.summary import (
    GLOSSARY,
    MEASURES,
    METHOD_COLOURS,
    METHODS,
    accuracy,
    accuracy_bars,
    add_percent_table,
    by_method,
    grid_note,
    report_solvers,
    under_reading,
)

_PAPER_COLUMNS = {"socp": "USSVM (SOCP)", "fss": "USSVM (MN)", "chance": "RSVM", "nominal": "SVM"}
# Percent. The page warns of a fast kernel that is further than this from the exact one.
_LARGE_KERNEL_ERROR = 5
_POINTS_A_BIN = 5


def build(run: Run[StructuresParameters], page: Page) -> None:
    run = up_to_date(run)
    page.text(GLOSSARY)
    published = run.figures(BenTalTables)
    for dataset in run.datasets:
        params, all_scores = run.params_for(dataset), run.only(dataset).scores
        scores, compares_readings = under_reading(all_scores, params.readings[0]), len(params.readings) > 1
        suffix = f"_{dataset}" if len(run.datasets) > 1 else ""
        protocol = "Leave-one-out" if params.folds is None else f"{params.folds}-fold cross-validation"
        about = (
            f"{protocol}, with C and ε chosen inside each training set; {params.n_kernels} base kernels, "
            f"κ = {params.kappa:g}, l = {params.neighbours}, σ = {params.sigma:g} Å. {run.about(dataset)}"
        )
        accuracies = {measure: accuracy(scores, measure) for measure in MEASURES}
        robust = accuracies["robust_error"]
        page.summary(
            f"{dataset}: over {counted(len(robust), 'pair')} of classes, robust accuracy is "
            f"{by_method(robust.mean())}. By majority vote, accuracy is "
            f"{by_method(accuracies['majority_error'].mean())}."
        )
        page.heading(dataset)
        if dataset == run.first:
            page.finding = f"On {run.label(dataset)}, robust accuracy is {by_method(robust.mean())}."
            caption = f"Mean accuracy over all pairs of classes, by measure. {about}"
            page.figure(f"accuracy{suffix}", _accuracy_figure(accuracies), caption, key=not compares_readings)
        page.text(grid_note(scores, params))
        if compares_readings:
            add_readings(run, page, dataset, f"readings{suffix}", about)
        rows = [_row(measure, table.mean(), published.mean_accuracy) for measure, table in accuracies.items()]
        caption = f"Mean accuracy over all pairs, in percent. {about}"
        add_percent_table(page, f"accuracy{suffix}", pd.DataFrame(rows), caption)
        rows = [
            {"Pair": pair} | _row(measure, accuracies[measure].loc[task_name(pair)], figures)
            for pair, figures in published.pairs.items()
            if task_name(pair) in robust.index
            for measure in figures
        ]
        if rows:
            caption = f"Accuracy in percent on the pairs that the paper picked for its robust SVM's lead. {about}"
            add_percent_table(page, f"listed_pairs{suffix}", pd.DataFrame(rows), caption)
        _differences(robust, page, f"differences{suffix}", about)
        table = robust.rename_axis("Pair").reset_index()
        add_percent_table(page, f"pairs{suffix}", table, f"Robust accuracy of each pair, in percent. {about}")
        _kernel_error(run.tables["kernel_error"], dataset, page, f"kernel_error{suffix}", params, run.about(dataset))
        report_solvers(scores, page, f"solvers{suffix}", params, run.about(dataset))


def _row(measure: str, ours: pd.Series, published: Mapping[str, Accuracies]) -> Row:
    theirs = {f"Paper: {_PAPER_COLUMNS[method]}": value for method, value in published.get(measure, ())}
    return {"Measure": MEASURES[measure], **ours, **theirs}


def _accuracy_figure(accuracies: Mapping[str, pd.DataFrame]) -> Figure:
    figure, ((axis,),) = subplots(width=KEY_WIDTH, height=3.6)
    accuracy_bars(axis, pd.DataFrame({MEASURES[measure]: table.mean() for measure, table in accuracies.items()}).T)
    axis.set_xlabel("Measure")
    legend_below(figure, axis)
    return figure


def _differences(robust: pd.DataFrame, page: Page, name: str, about: str) -> None:
    leads = robust.drop(columns="robust").rsub(robust["robust"], axis=0)
    # One bin is centred on 0.
    lowest, highest = min(leads.min(axis=None), 0) / _POINTS_A_BIN, max(leads.max(axis=None), 0) / _POINTS_A_BIN
    edges = _POINTS_A_BIN * (np.arange(np.floor(lowest), np.ceil(highest) + 2) - 0.5)
    figure, axes = subplots(1, len(leads.columns), sharex=True, sharey=True)
    for axis, method in zip(axes[0], leads, strict=True):
        axis.hist(leads[method], edges, color=METHOD_COLOURS[method], edgecolor="white")
        axis.axvline(0, color="black", linewidth=0.8)
        axis.set(title=f"Against: {METHODS[method]}", xlabel="Lead of the robust SVM (points)")
    axes[0, 0].set(ylabel="Pairs of classes")
    axes[0, 0].yaxis.get_major_locator().set_params(integer=True)
    page.figure(name, figure, f"The robust SVM's lead in robust accuracy over each other method. {about}")


def _kernel_error(
    errors: pd.DataFrame, dataset: str, page: Page, name: str, params: StructuresParameters, about: str
) -> None:
    errors = errors[errors["dataset"] == dataset]
    if errors.empty:
        page.text(
            "The fast kernel was not checked, since fewer than two structures are short enough for the exact one."
        )
        return
    relative = (100 * (errors["fast"] / errors["exact"] - 1).abs()).groupby(errors["coordinates"].rename("Coordinates"))
    table = relative.agg(**{"Pairs": "size", "Median error (%)": "median", "Largest error (%)": "max"}).reset_index()
    caption = f"Relative error of the fast kernel (rank {params.rank}) against the exact one, on random structures."
    page.table(
        name,
        table,
        f"{caption} {about}",
        formats=dict.fromkeys(["Median error (%)", "Largest error (%)"], digits.significant(2)),
    )
    if (worst := table["Largest error (%)"].max()) > _LARGE_KERNEL_ERROR:
        page.summary(f"{dataset}: the fast kernel errs by up to {worst:.0f}%. Raise rank and n_landmarks, or sigma.")
