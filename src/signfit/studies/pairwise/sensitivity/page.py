"""The page of the `pairwise_sensitivity` study."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import BLUE, VERMILION, legend_below, method_label, panels
from signfit.studies.pairwise.published import PairwiseFigures
from signfit.studies.pairwise.sensitivity.parameters import LEAK, PairwiseSensitivityParameters

LABELS = {
    "log": "Log scores",
    "normalised": "Normalised scores",
    "raw_unit": "Raw scores, unit rows",
    "log_unit": "Log scores, unit rows",
    "log_unit_centred": "Log scores, unit rows, centred",
    "raw_unit_intercept": "Raw scores, unit rows, intercept",
    "log_unit_intercept": "Log scores, unit rows, intercept",
    "raw_unit_stopped": "Raw scores, unit rows, stopped early",
    "all_columns": "Normalised, every item a column",
    LEAK: "DELIBERATE LEAK: signs from test labels",
}
_LEAK_WARNING = (
    "The deliberate leak is a control. It gives the test items' columns the signs of their test labels, so its scores "
    "measure no method and enter no verdict. It shows what such a mistake would look like. It is no evidence of what "
    "the authors did: their matrix and labels were not tested here."
)
_STYLES = {"conventional": (VERMILION, "s--"), "sign_constrained": (BLUE, "o-")}


def mean_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Over tasks and splits. Rows are (variant, λn), and columns are methods."""
    return scores.pivot_table(index=["variant", "lambda_times_n"], columns="method", values="roc_auc")


def gain_at_best(scores: pd.DataFrame) -> pd.Series:
    """By variant, the leak left out: the gain when each method gets the λ at which its test score is best."""
    best = mean_scores(scores).groupby("variant").max().drop(LEAK, errors="ignore")
    return best["sign_constrained"] - best["conventional"]


def build(run: Run[PairwiseSensitivityParameters], page: Page) -> None:
    published = run.figures(PairwiseFigures).pairwise
    for dataset in run.datasets:
        params, scores, about = run.params_for(dataset), run.only(dataset).scores, run.about(dataset)
        means, best = mean_scores(scores), gain_at_best(scores)
        curves = {LABELS[name]: means.loc[name] for name in params.variants}
        if published and published.by_lambda:
            curves["Published (Table 2)"] = published.by_lambda.means()
        paper = f"; the paper has {digits.gain(published.gain)}" if published else ""
        answer = (
            f"the signs change the ROC score by {digits.gain.span(best)} at the best λ of {len(best)} variants{paper}."
            if len(best)
            else "only the deliberate leak was run."
        )
        if dataset == run.first:
            page.finding = f"On {run.label(dataset)}, {answer}"
        page.summary(f"{dataset}: {answer} Choosing λ in that way uses the test items, for both methods alike.")
        warning = f" {_LEAK_WARNING}" * (LEAK in params.variants)
        page.heading(dataset)
        page.text(
            "Unit rows divides each item's features by their length. Centred then subtracts the training items' mean. "
            "The intercept is a constant feature of 10, which is hardly penalised. Stopped early is Frank-Wolfe after "
            f"{params.iterations} iterations, as in the paper's convergence study. With every item a column, the test "
            f"items are features too, without a sign.{warning}"
        )
        if published and published.explored_representations:
            page.text(
                f"{published.explored_representations} representations were explored on subsamples before this "
                "analysis "
                "was fixed. The ones here are among those, picked after a look at their results."
            )
        caption = f"Mean test ROC score over the tasks and {params.splits} splits, against λn.{warning} {about}"
        page.figure(f"variants_{dataset}", _figure(curves), caption, key=dataset == run.first)
        table = pd.concat(curves, names=["Variant", "λn"])
        table["Gain"] = table["sign_constrained"] - table["conventional"]
        labelled = scores.assign(variant=scores["variant"].map(LABELS))
        by_split = labelled.pivot_table("roc_auc", ["variant", "lambda_times_n", "split"], "method")
        table["Sd of the gain"] = (by_split["sign_constrained"] - by_split["conventional"]).groupby(level=[0, 1]).std()
        table["Largest gap"] = labelled.groupby(["variant", "lambda_times_n"])["duality_gap"].max()
        formats = {"λn": digits.setting, "Gain": digits.gain, "Sd of the gain": digits.score, "Largest gap": digits.gap}
        table = table.rename(columns={method: method_label(method) for method in _STYLES}).reset_index()
        page.table(
            f"variants_{dataset}",
            table,
            f"The same means. The sd is over the splits.{warning} {about}",
            formats=formats,
        )


def _figure(curves: dict[str, pd.DataFrame]) -> Figure:
    figure, axes = panels(len(curves), columns=4, sharey=True, height=0.6 + 1.9 * -(-len(curves) // 4))
    for axis, (title, means) in zip(axes, curves.items(), strict=True):
        for method, (colour, style) in _STYLES.items():
            axis.semilogx(means[method], style, color=colour, markersize=3, label=method_label(method))
        axis.set_title(textwrap.fill(title, 21), fontsize=8)
        axis.set_xticks(means.index[-1::-2], [f"{value:g}" for value in means.index[-1::-2]], fontsize=8)
        axis.xaxis.set_minor_locator(NullLocator())
        axis.set_xlabel("λn")
        if title == LABELS[LEAK]:
            axis.set_facecolor("#fff0e0")
    figure.supylabel("Test ROC score", fontsize=9)
    legend_below(figure, axes[0])
    return figure
