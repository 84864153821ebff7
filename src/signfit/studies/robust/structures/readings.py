"""The part of the structures page that sets the readings of the test protocol side by side."""

import pandas as pd

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import legend_below, panels
from signfit.studies.robust.published import BenTalTables
from signfit.studies.robust.structures.parameters import StructuresParameters
from signfit.studies.robust.summary import MEASURES, METHODS, READINGS, accuracy, accuracy_bars, add_percent_table

_PAPERS_MEASURES = ("robust_error", "majority_error", "nominal_error")


def add_readings(run: Run[StructuresParameters], page: Page, dataset: str, name: str, about: str) -> None:
    scores, readings = run.only(dataset).scores, run.params_for(dataset).readings
    tables = {}
    for measure in _PAPERS_MEASURES:
        means = accuracy(scores, measure, ["reading", "task"]).groupby("reading").mean().loc[readings]
        means = means.rename(index=READINGS)
        if paper := run.figures(BenTalTables).mean_accuracy.get(measure):
            means.loc["Published"] = pd.Series({"robust": paper.socp, "chance": paper.chance, "nominal": paper.nominal})
        tables[MEASURES[measure]] = means
    ours = tables["Robust"].iloc[: len(readings)]
    if dataset == run.first:
        page.finding = (
            f"On {run.label(dataset)}, the robust SVM's robust accuracy is {digits.percent.span(ours['robust'])} under "
            f"{len(readings)} readings, and its lead over the nominal SVM "
            f"{digits.decimals(1, signed=True).span(ours['robust'] - ours['nominal'])} points."
        )
    page.text(
        "As printed, a test kernel is the nominal kernel plus a random mixture of all base kernels, so the "
        "draws barely "
        "differ, and the intercept may belong to a training kernel of another size. At the training scale, each test "
        "kernel and the nominal one are multiplied so that their weights have the sum of the method's training kernel. "
        "With single kernels, each test kernel is one of the base kernels. C and ε are chosen anew under each reading. "
        "The tables after this one use the first reading."
    )
    figure, axes = panels(len(tables), columns=1, sharex=True, height=6.4)
    for axis, (title, table) in zip(axes, tables.items(), strict=True):
        accuracy_bars(axis, table.rename(index=lambda text: text.replace(", ", ",\n")))
        axis.set_title(title)
    legend_below(figure, axes[0])
    page.figure(name, figure, f"Mean accuracy over all pairs under each reading. {about}", key=dataset == run.first)
    table = pd.concat(tables, names=["Measure", "Reading"])[list(METHODS)].reset_index()
    add_percent_table(page, name, table, f"The same, in percent. {about}")
