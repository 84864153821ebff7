"""The page of the `small_sample` study."""

from collections.abc import Sequence

import pandas as pd

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import method_label
from signfit.studies.linear.published import SmallSampleFigures
from signfit.studies.linear.sign_gain import METRIC_NAMES, add_gain_table, gain_finding, gain_summary, sizes_left_out
from signfit.studies.linear.sign_gain_figures import add_gain_figures
from signfit.studies.linear.small_sample.parameters import SmallSampleParameters
from signfit.studies.linear.small_sample.weight_sections import add_final_model, add_sign_check


def build(run: Run[SmallSampleParameters], page: Page) -> None:
    for dataset in run.datasets:
        # Another data set may have other metrics, which leave empty columns here.
        tables = {name: frame.dropna(axis=1, how="all") for name, frame in run.only(dataset).tables.items()}
        _comparison(run, page, dataset, tables["scores"], tables["design"].iloc[0])
        add_sign_check(run, page, dataset, tables["signs"], int(tables["design"]["groups"].iloc[0]))
        if len(tables.get("weights", ())):
            add_final_model(run, page, dataset, tables)


def _comparison(
    run: Run[SmallSampleParameters], page: Page, dataset: str, scores: pd.DataFrame, design: pd.Series
) -> None:
    params, about = run.params_for(dataset), run.about(dataset)
    metrics: Sequence[str] = params.metrics or [name for name in METRIC_NAMES if name in scores]
    if dataset == run.first:
        page.finding = gain_finding(scores, metrics[0], run.label(dataset))
    page.summary(f"{dataset}: {gain_summary(scores, metrics[0])}")
    page.heading(f"{dataset}: do the signs help?")
    rest = f"other groups (there are {design['groups']:,} in all)" if design["groups"] else "the other rows"
    cut = f", at most {params.max_rows:,} of them" if run.datasets[dataset].items > params.max_rows else ""
    if counts := params.rows_per_class:
        rest, cut = f"the rest of a random table of {counts[0]:,} negative and {counts[1]:,} positive rows", ""
    halved = " (half of that for the squared hinge)" * params.halve_squared_hinge
    page.text(
        f"A + sign points towards: {design['towards']}. Each size has {params.repeats:,} random training sets, "
        f"standardised on their own rows and tested on {rest}{cut}. C = {params.C:g} is fixed{halved}, and "
        "the intercept is "
        f"{'free' if params.intercept == 'free' else 'a constant feature'}. The largest duality gap of a fit is "
        f"{digits.gap(scores['duality_gap'].max())}.{sizes_left_out(params.sizes, scores)}"
    )
    page.text(
        "Intervals and p-values cover the choice of training rows from this table, and not the luck of the table "
        "itself. With a small table, or with signs chosen after a look at it, they overstate the evidence."
    )
    for metric in metrics:
        is_key = dataset == run.first and metric == metrics[0]
        add_gain_figures(page, f"{metric}_{dataset}", scores, metric, about, key=is_key)
    add_gain_table(page, f"gains_{dataset}", scores, metrics, about)
    if "small_sample" in run.published:
        published = SmallSampleFigures.model_validate(run.published["small_sample"])
        rows = [
            {"Measure": METRIC_NAMES[metric], **{method_label(key): value for key, value in comparison}}
            for metric, comparison in published.by_metric().items()
            if metric in metrics
        ]
        caption = f"The published figures, from {published.trials:,} trials on the authors' own data."
        page.table(f"published_{dataset}", pd.DataFrame(rows), caption)
