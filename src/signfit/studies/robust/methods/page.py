"""Accuracy and training time of the robust SVM and its baselines."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import (
    KEY_WIDTH,
    legend_below,
    panels,
    subplots,
)
from signfit.studies.base import SOLVED
from signfit.studies.robust.methods.parameters import RobustMethodsParameters
from signfit.studies.robust.parameters import RESTARTED
from signfit.studies.robust.summary import (
    GLOSSARY,
    MEASURES,
    METHOD_COLOURS,
    METHODS,
    SOLVERS,
    accuracy,
    accuracy_bars,
    add_percent_table,
    by_method,
    grid_note,
    report_solvers,
    solver_note,
    synthetic_note,
)


def compares_solvers(params: RobustMethodsParameters) -> bool:
    """An experiment that gives every data set to the paper's solvers is about their times."""
    return bool(params.solvers) and params.solver_repeats >= params.repeats


def build(run: Run[RobustMethodsParameters], page: Page) -> None:
    scores, params = run.scores, run.params
    about = f"{synthetic_note(params)} κ = {params.kappa:g}."
    accuracies = {label: accuracy(scores, measure).loc[params.noise] for measure, label in MEASURES.items()}
    page.finding = f"On synthetic kernels, robust accuracy is {by_method(accuracies['Robust'].mean())}."
    page.summary(
        f"By majority vote over the drawn kernels, accuracy is {by_method(accuracies['Majority vote'].mean())}."
    )
    page.text(GLOSSARY)
    page.text(grid_note(scores, params))

    tuning = "C and ε are chosen for each measure by nested cross-validation."
    figure = _accuracy_figure({"Robust accuracy": accuracies["Robust"]})
    caption = f"Cross-validated robust accuracy. {tuning} {about}"
    # A paper's verdict module leads with the solvers' times under the same condition.
    times_lead = bool(run.published) and compares_solvers(params)
    page.figure("robust_accuracy", figure, caption, key=not times_lead)
    figure = _accuracy_figure({label: table for label, table in accuracies.items() if label != "Robust"})
    page.figure("accuracy", figure, f"Cross-validated accuracy by the other measures. {tuning} {about}")
    table = pd.concat(accuracies, names=["Measure", "Noise"]).reset_index()
    add_percent_table(page, "accuracy", table, f"Cross-validated accuracy in percent. {tuning} {about}")

    about += f" {solver_note(params)}"
    caption = (
        "Training time without a warm start, on the fits that every solver was given. It leaves out the mean "
        "and the range "
        "of the base kernels, which all folds share. The chance-constrained SVM runs "
        f"from one starting point unless it says otherwise; the paper's ran from 100. {about}"
    )
    page.figure("training_time", _time_figure(scores, params), caption, key=times_lead)
    report_solvers(scores, page, "solvers", params, about)


def _accuracy_figure(tables: dict[str, pd.DataFrame]) -> Figure:
    figure, axes = panels(len(tables), columns=1, sharex=True)
    for axis, (title, table) in zip(axes, tables.items(), strict=True):
        accuracy_bars(axis, table.rename(index=str.capitalize))
        axis.set_title(title)
    axes[-1].set_xlabel("Noise law (synthetic data)")
    legend_below(figure, axes[0])
    return figure


def _time_figure(scores: pd.DataFrame, params: RobustMethodsParameters) -> Figure:
    fits = scores[scores["tuned_for"] == "robust_error"]
    if (repeated := fits["method"].isin(SOLVERS)).any():
        fits = fits[fits["repeat"].isin(fits.loc[repeated, "repeat"])]
    names = {"robust": "Robust SVM (auto)", **SOLVERS} | {key: name for key, name in METHODS.items() if key != "robust"}
    names[RESTARTED] = f"Chance-constrained, {params.chance_starts} starts"
    present = [method for method in names if (fits["method"] == method).any()]
    figure, ((axis,),) = subplots(width=KEY_WIDTH)
    for row, method in enumerate(present):
        own = fits[fits["method"] == method]
        if np.isnan(seconds := own["seconds"].mean()):
            axis.text(0.01, row, own["status"].iloc[0], va="center", transform=axis.get_yaxis_transform())
        else:
            label = f"{'' if (own['status'] == SOLVED).all() else 'over '}{digits.seconds(seconds)} s"
            axis.bar_label(axis.barh(row, seconds, color=METHOD_COLOURS[method]), [label], padding=3)
    axis.set_yticks(range(len(present)), [names[method] for method in present])
    axis.set(
        xscale="log", xlabel="Mean CPU seconds a fit (synthetic data)", ylabel="Method", ylim=(len(present) - 0.4, -0.6)
    )
    axis.xaxis.set_minor_formatter(NullFormatter())
    axis.margins(x=0.2)
    return figure
