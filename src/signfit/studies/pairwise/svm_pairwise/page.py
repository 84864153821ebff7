"""The page of the pairwise study."""

import pandas as pd

from signfit.errors import InputError
from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.statistics import paired_t
from signfit.report.style import method_label
from signfit.report.wording import listed
from signfit.studies.base import Tables
from signfit.studies.pairwise.gains import (
    by_task,
    compares_signs,
    count_better,
    gains,
    task_gains,
)
from signfit.studies.pairwise.published import PairwiseFigures
from signfit.studies.pairwise.svm_pairwise import figures
from signfit.studies.pairwise.svm_pairwise.parameters import PairwiseParameters
from signfit.studies.pairwise.svm_pairwise.score_sections import add_published_by_lambda, add_scores

_METHOD_NAMES = {
    "conventional": "the conventional SVM",
    "sign_constrained": "the sign-constrained SVM",
    "potential": "the P-SVM",
}
_MOST_ITEMS_SHOWN = 10


def build(run: Run[PairwiseParameters], page: Page) -> None:
    published = run.figures(PairwiseFigures).pairwise
    for dataset in run.datasets:
        tables = run.only(dataset).tables
        scores, about = tables["scores"], run.about(dataset)
        if scores.empty:
            raise InputError(
                f"datasets.{dataset}: no split had both classes on both sides. Label more items, or use finer groups."
            )
        page.heading(f"Protocol on {dataset}")
        params = run.params_for(dataset)
        is_papers = published and published.by_lambda and published.by_lambda.lambda_times_n == params.lambda_times_n
        page.text(_protocol(tables, params) + " The grid of λ is the paper's." * bool(is_papers))
        if dataset == run.first:
            page.finding = _finding(scores, run.label(dataset))
            line = "task" if scores["task"].nunique() > 1 else "split"
            caption = f"Test ROC score of each method. A grey line is a {line}, and a diamond is their mean. {about}"
            page.figure(f"overview_{dataset}", figures.overview(scores, published), caption, key=True)
        if compares_signs(scores):
            caption = "Sign-constrained minus conventional ROC score: dots are splits, diamonds their means"
            limit = f" (the first {figures.MOST_ROWS} tasks)" if scores["task"].nunique() > figures.MOST_ROWS else ""
            page.figure(f"differences_{dataset}", figures.differences(scores), f"{caption}{limit}. {about}")
        for representation in scores["representation"].unique():
            own = {
                name: tables[name][tables[name]["representation"] == representation]
                for name in ("scores", "all_fits", "roc_curves")
            }
            page.heading(f"{dataset}, {representation} scores")
            page.summary(f"{dataset}, {representation} scores: {_answer(own['scores'])}")
            source = f"Representation: {representation}. {about}"
            add_scores(page, own, f"{dataset}_{representation}", source, published)
        if len(tables.get("final_fits", ())):
            _final_model(page, tables, dataset, about)
    if published and published.by_lambda:
        add_published_by_lambda(page, published.by_lambda)


def _finding(scores: pd.DataFrame, data: str) -> str:
    means = {name: by_task(own).mean() for name, own in scores.groupby("representation", sort=False)}
    if compares_signs(scores):
        changes = listed(
            f"from {digits.score(mean['conventional'])} to {digits.score(mean['sign_constrained'])} ({name} scores)"
            for name, mean in means.items()
        )
        return f"On {data}, the signs take the mean ROC score {changes}."
    methods = pd.DataFrame(means).iterrows()
    spans = listed(f"{digits.score.span(row)} for {_METHOD_NAMES[method]}" for method, row in methods)
    return f"On {data}, the mean ROC score is {spans}."


def _protocol(tables: Tables, params: PairwiseParameters) -> str:
    scores, fits = tables["scores"], tables["all_fits"]
    share = f"{params.splits} random splits with {params.train_fraction:.0%} of the labelled items for training"
    text = {
        "predefined": "Each task has its own predefined training and test items.",
        "group": f"{share}; a group is never divided, by a split or by a fold.",
        "random": f"{share}. Close homologues may fall on both sides, which flatters every method.",
    }[scores["scheme"].iloc[0]]
    if (fits["scored_on"] != "test").any():
        text += f" {params.folds}-fold cross-validation inside each training set chooses the regularisation."
    else:
        text += f" The regularisation was fixed beforehand, at λ = {params.lambda_times_n[0]:g}/n."
    worst = fits["duality_gap"].max()
    text += f" The largest certified relative duality gap of the {len(fits):,} fits is {digits.gap(worst)}"
    text += "." if worst <= params.tol else f", which is above the {params.tol:g} asked for."
    return text + _at_grid_ends(scores, fits) + _skipped(tables)


def _at_grid_ends(scores: pd.DataFrame, fits: pd.DataFrame) -> str:
    text = ""
    for (representation, method), own in scores.groupby(["representation", "method"], sort=False):
        grid = fits.loc[fits["method"] == method, "value"]
        for end in (grid.min(), grid.max()) if grid.nunique() > 2 else ():
            if (share := (own["value"] == end).mean()) > 0.5:
                text += f" {method_label(method)}, {representation}: {end:g} in {share:.0%} of the choices."
    return text and f" Some choices lie at an end of their grid, so a wider one might score higher.{text}"


def _skipped(tables: Tables) -> str:
    if skipped := len(tables.get("skipped", ())):
        return f" In {skipped} cases a task lacked a class on one side of a split and was left out: see skipped.csv."
    return ""


def _answer(scores: pd.DataFrame) -> str:
    means = by_task(scores).mean().items()
    text = f"mean ROC score {listed(f'{digits.score(mean)} for {_METHOD_NAMES[method]}' for method, mean in means)}."
    if not compares_signs(scores):
        return text
    table = task_gains(scores)
    if scores["split"].nunique() == 1:
        counts = f"raise it in {count_better(table)} and lower it in {count_better(table, direction=-1)}"
        test = "paired t-test over the tasks, p: " + digits.p_value.or_else("n/a")(paired_t(gains(scores)))
        return f"{text} The signs {counts} of {len(table)} tasks ({test})."
    better, worse = (count_better(table, "corrected_p", direction) for direction in (1, -1))
    if not better + worse:
        return f"{text} By the corrected test, the signs make no significant difference in any task."
    return f"{text} By the corrected test, the signs help in {better} and hurt in {worse} of {len(table)} tasks."


def _final_model(page: Page, tables: Tables, dataset: str, about: str) -> None:
    page.heading(f"Final model on {dataset}")
    fits = tables["final_fits"]
    frame = fits[["task", "representation", "parameter", "value", "n_train", "duality_gap"]]
    caption = f"{method_label(fits['method'].iloc[0])} fits on all labelled items, chosen by cross-validation. {about}"
    headers = ["Task", "Representation", "Parameter", "Value", "Training items", "Duality gap"]
    page.table(
        f"final_{dataset}",
        frame.set_axis(headers, axis=1),
        caption,
        formats={"Value": digits.setting, "Duality gap": digits.gap},
    )
    weights = tables["weights"].drop(columns="dataset")
    largest = pd.concat(
        own.loc[own["weight"].abs().nlargest(_MOST_ITEMS_SHOWN).index] for _, own in weights.groupby("task", sort=False)
    )
    caption = f"The {_MOST_ITEMS_SHOWN} largest weights of a task; weights.csv has all."
    page.figure(
        f"weights_{dataset}", figures.weights(largest), f"{caption} Blue: positive items; orange: negative. {about}"
    )
    page.table(
        f"weights_{dataset}",
        largest.rename(columns=str.capitalize),
        f"{caption} {about}",
        formats={"Weight": digits.significant(3)},
    )
    if len(predictions := tables.get("predictions", pd.DataFrame())):
        page.summary(
            f"{predictions['id'].nunique():,} items of {dataset} without a label are ranked in predictions.csv."
        )
        top = predictions.groupby("task", sort=False).head(_MOST_ITEMS_SHOWN)[["task", "rank", "id", "score"]]
        caption = (
            f"The {_MOST_ITEMS_SHOWN} best-ranked unlabelled items of a task. "
            "A score orders items and is no probability."
        )
        page.table(f"top_{dataset}", top.rename(columns=str.capitalize), f"{caption} {about}")
