"""The page of the `table_model` study."""

import numpy as np
import pandas as pd
from scipy.special import expit

from signfit.report import digits
from signfit.report.page import Page, file_stem
from signfit.report.run import Run
from signfit.report.wording import counted
from signfit.shapes.plot import MOST_PANELS
from signfit.studies.shapes.table_model import answer, figures
from signfit.studies.shapes.table_model.parameters import TableModelParameters
from signfit.studies.shapes.table_model.results import Results, amount, method_label, shape_in, share

_MOST_PREDICTIONS = 10
_FEW_CLUSTERS = 10


def build(run: Run[TableModelParameters], page: Page) -> None:
    for dataset in run.datasets:
        results = Results(dataset, run.about(dataset), run.params_for(dataset), run.only(dataset).tables)
        prefix = f"{dataset}: " * (len(run.datasets) > 1)
        if dataset == run.first:
            page.finding = answer.finding(results, run.label(dataset))
        for text in answer.summaries(results):
            page.summary(prefix + text)
        caption = (
            "Each method on the same test rows, with 95% intervals. Whether two methods differ is judged by the "
            f"interval of their difference, which is narrower; a baseline that wins is orange. {results.about}"
        )
        page.figure(f"comparison_{dataset}", figures.comparison_figure(results), caption, key=dataset == run.first)
        page.heading(f"{prefix}The curves")
        _curves(results, page)
        page.heading(f"{prefix}Against the baselines")
        _baselines(results, page)
        page.heading(prefix + ("Alarms and calibration" if results.is_binary else "Residuals and intervals"))
        (_alarms if results.is_binary else _intervals)(results, page)
        page.heading(f"{prefix}Using the model")
        _final_model(results, page, f"model_{file_stem(dataset)}.json" if prefix else "model.json", run.name)


def _curves(results: Results, page: Page) -> None:
    count = len(results.tables["columns"])
    cut = f" These are {MOST_PANELS} of {count}; curves.csv has all." * (count > MOST_PANELS)
    page.figure(
        f"curves_{results.name}",
        figures.curves_figure(results),
        "The final model. A row's score is a constant plus its height on each curve, and 0 is the average row. The "
        f"columns that matter most come first.{cut} {results.about}",
    )
    if len(declared := results.declared):
        table = {
            "Column": declared["column"],
            "Declared shape": [str(shape_in(row)) for _, row in declared.iterrows()],
            "Disputed": np.where(declared["contradicted"], "yes", "no"),
            "Departure": declared["size"],
            "Where": [answer.stretch(row) for _, row in declared.iterrows()],
            "p": declared["p_value"],
        }
        page.table(
            f"shapes_{results.name}",
            pd.DataFrame(table),
            "How far the curve without constraints departs from each shape, in units of the score. A shape is disputed "
            "if p is below 0.05. Each is tested on its own, so among many true shapes one may be disputed by chance.",
            bold=pd.DataFrame({"Disputed": declared["contradicted"]}),
            formats={"p": digits.p_value},
        )


def _design_in_words(design: pd.Series) -> str:
    parts, groups, time = design["splits"], design["group_column"], design["time_column"]
    units = [f"the {design['groups']:,} groups"] * bool(design["groups"])
    if time:
        text = (
            f"Validation is forward in time by {time}. The rows from {design['first_tested']} to "
            f"{design['last_tested']} form {counted(parts, 'test part')}, each scored by a fit to the rows before it. "
        )
        text += f"The same {groups} may be on both sides, so this does not test new ones. " * bool(groups)
        source = f"the same {groups}" if groups else "the table"
        text += f"The last known value is the latest earlier one of {source}, also from within the test part. "
        units.append(f"{counted(design['periods'], 'period')} of time")
    elif design["groups"]:
        text = f"Validation is by {parts} folds, with each {groups or 'group'} on one side of every split. "
    else:
        text = f"Validation is by {parts} random folds. If rows share a site, a person or a day, that flatters every "
        text += "method: set “groups”, or “validation: {time: COLUMN}”. "
    if design["skipped_splits"]:
        text += f"{counted(design['skipped_splits'], 'further part')} had only one value of the target to learn from. "
    text += "Tuning, the handling of missing cells, thresholds and intervals all come from the training rows. "
    text += f"The 95% intervals allow for dependence within {' and within '.join(units)}. " * bool(units)
    if min(filter(None, [design["groups"], design["periods"]]), default=_FEW_CLUSTERS) < _FEW_CLUSTERS:
        text += "With so few of those, they are rough. "
    return text + "They cover the luck of the test rows, and not that of the training rows."


def _baselines(results: Results, page: Page) -> None:
    page.text(_design_in_words(results.design))
    rows = results.methods.infer_objects()
    is_model = rows.index == "model"
    verdicts = np.select(
        [is_model, rows["gain_high"] < 0, rows["gain_low"] > 0], ["", "the baseline", "the model"], "neither"
    )
    errors = {"Brier score": "brier", "Log loss": "log_loss"} if results.is_binary else {"RMSE": "rmse", "MAE": "mae"}
    table = {
        "Method": [method_label(method) for method in rows.index],
        results.metric: rows["value"],
        "Model's lead": rows["gain"].mask(is_model),
        "95% interval": np.where(is_model, "", list(map(digits.gain.interval, rows["gain_low"], rows["gain_high"]))),
        "Winner": verdicts,
        **{label: rows[key] for label, key in errors.items()},
    }
    pairs = " The ROC score compares rows within a test part." * results.is_binary
    page.table(
        f"baselines_{results.name}",
        pd.DataFrame(table),
        f"All test rows together; scores.csv has each part. A method wins if the interval leaves out 0.{pairs} In the "
        "last two columns, smaller is better.",
        formats={results.metric: digits.score, "Model's lead": digits.gain},
    )


def _with_interval(frame: pd.DataFrame, name: str) -> list[str]:
    values = frame[[name, f"{name}_low", f"{name}_high"]].to_numpy(float)
    return [f"{share(value)} {share.interval(low, high)}" for value, low, high in values]


def _alarms(results: Results, page: Page) -> None:
    decisions, held_out = results.tables["decisions"], results.tables["held_out"]
    rules = decisions["rule"].replace({"last_value": "last known value"}).tolist()
    table = {"Threshold": [f"{rules[0]} (chosen)", *rules[1:]], "Caught": decisions["caught"]}
    table |= {"Missed": decisions["missed"], "False alarms": decisions["false_alarms"]}
    table |= {name.capitalize(): _with_interval(decisions, name) for name in ("sensitivity", "specificity")}
    page.table(
        f"alarms_{results.name}",
        pd.DataFrame(table),
        "What each rule gave on the test rows, with 95% intervals. Choose one in the experiment, as in "
        "“threshold: {sensitivity: 0.9}”. The default raises an alarm where a row is likelier to be positive than the "
        "average training row.",
    )
    predicted, observed = (digits.percent(100 * held_out[column].mean()) for column in ("probability", "target"))
    page.figure(
        f"calibration_{results.name}",
        figures.classes_figure(results),
        "The test rows of all parts. On the right, rows with similar probabilities are taken together, with 95% "
        f"intervals; good probabilities lie on the diagonal. The mean probability is {predicted}, and {observed} of "
        f"the rows are positive. {results.about}",
    )


def _intervals(results: Results, page: Page) -> None:
    coverage, rows = results.tables["coverage"], len(results.tables["held_out"])
    cut = " An even sample of them is drawn; held_out.csv has all." * (rows > figures.MOST_POINTS)
    caption = f"The test rows of all parts. A residual is the observed value minus the predicted.{cut} {results.about}"
    page.figure(f"residuals_{results.name}", figures.residuals_figure(results), caption)
    table = {"Predictions": coverage["predictions"], "Rows": coverage["rows"]}
    table |= {"Inside": _with_interval(coverage, "coverage"), "Below": coverage["below"], "Above": coverage["above"]}
    width = coverage["width"].iloc[0]
    size = (
        f"upper end is about {amount(np.exp(width))} times its lower"
        if results.is_logged
        else f"width is about {amount(width)}"
    )
    page.table(
        f"coverage_{results.name}",
        pd.DataFrame(table),
        f"How often the {100 * results.params.coverage:g}% prediction intervals held the observed value. They come "
        f"from held-out residuals within the training rows. An interval's {size}.",
    )


def _final_model(results: Results, page: Page, file: str, experiment: str) -> None:
    fit = results.tables["final_fit"].iloc[0]
    if results.is_binary:
        meaning = (
            f"A score is the log-odds of “{results.design['positive_class']}”. The threshold, "
            f"{answer.rule_in_words(results)}, is a probability of {amount(expit(fit['threshold']))}."
        )
    else:
        meaning = f"A score is the predicted {results.design['target']}"
        meaning += ", turned back from its logarithm: a typical value, below the mean." if results.is_logged else "."
    gap = max(fit["duality_gap"], results.design["duality_gap"])
    page.text(
        f"{file} comes from the validated procedure, run on all {fit['rows']:,} rows. {meaning} Its duality gap, and "
        f"that of the model in each split, is at most {digits.gap(gap)}. To score new rows: "
        f"signfit predict results/{experiment}/{file} FILE"
    )
    if len(predictions := results.tables.get("predictions", pd.DataFrame())):
        _highest_scores(predictions.drop(columns="dataset"), page, results.name)


def _highest_scores(predictions: pd.DataFrame, page: Page, name: str) -> None:
    top = predictions.nlargest(_MOST_PREDICTIONS, "score").rename(columns={"reasons": "main_reason"})
    top["main_reason"] = top["main_reason"].fillna("").str.replace(r"(?s)\); .*", ")", regex=True)
    top = top.loc[:, (top.notna() & (top != "")).any()]
    page.table(
        f"predictions_{name}",
        top.rename(columns=lambda column: column.replace("_", " ").capitalize()),
        f"The {len(top)} highest of {len(predictions):,} scores. predictions.csv has all, with three reasons each.",
        formats={"Probability": digits.score},
    )
