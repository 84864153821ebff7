"""Verdicts on the SVM-pairwise claims, which Tajima et al. and Kato et al. share in part."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from signfit.report import digits
from signfit.report.claims import NOT_REPRODUCED, REPRODUCED, Evidence, Finding, grade, grade_over
from signfit.report.run import Run
from signfit.report.statistics import ALPHA, nadeau_bengio
from signfit.report.wording import listed
from signfit.studies.pairwise.gains import SMALLEST_GAIN, compares_signs, count_better, gains, task_gains
from signfit.studies.pairwise.published import PublishedScores
from signfit.studies.pairwise.sensitivity.page import LABELS, gain_at_best


class _Case(NamedTuple):
    scores: pd.DataFrame
    fits: pd.DataFrame
    """On the test items, at every λ."""
    name: str
    note: str


def _cases(run: Run) -> Iterator[_Case]:
    fits = run.tables["all_fits"].query("scored_on == 'test' and parameter == 'lambda_times_n'")
    for (dataset, representation), scores in run.scores.groupby(["dataset", "representation"], sort=False):
        if compares_signs(scores):
            own = fits[(fits["dataset"] == dataset) & (fits["representation"] == representation)]
            note = f"The {representation} representation. {run.about(str(dataset))}"
            yield _Case(scores, own, f"{dataset}, {representation}", note)


def _on_gains(claim: str, measured: str, holds: bool, case: _Case) -> Finding:
    """No verdict is better than `not reproduced` unless the mean gain stands out from the noise of the splits."""
    by_split, overlap = (
        gains(case.scores).groupby("split").mean(),
        (case.scores["n_test"] / case.scores["n_train"]).mean(),
    )
    is_clear = by_split.mean() >= SMALLEST_GAIN and nadeau_bengio(by_split, overlap) < ALPHA
    return Finding(claim, measured, grade_over(len(by_split), holds and is_clear, is_clear), case.note, case=case.name)


def _published(run: Run) -> PublishedScores:
    return PublishedScores.model_validate(run.published["pairwise"])


def _size_of_gain(run: Run, case: _Case) -> Finding:
    gain = task_gains(case.scores)["gain"].mean()
    return _on_gains("pairwise_gain", digits.gain(gain), gain >= _published(run).gain / 2, case)


def _all_classes(case: _Case) -> Finding:
    table = task_gains(case.scores)
    measured = (
        f"Better in {count_better(table)} of {len(table)}; significantly in {count_better(table, 'p')}, "
        f"and in {count_better(table, 'corrected_p')} by the corrected test"
    )
    return _on_gains("pairwise_all_classes", measured, count_better(table, "p") == len(table), case)


def _weak_is_best(fits: pd.DataFrame, by: str) -> tuple[str, str]:
    """What was measured, and the verdict. `by` is the column that holds λn."""
    by_split = fits.groupby([by, "method", "split"])["roc_auc"].mean().groupby([by, "method"])
    means, noise = by_split.mean().unstack(), by_split.std().unstack().fillna(0).mean().clip(lower=SMALLEST_GAIN)
    weakest, strongest = means.iloc[0], means.iloc[-1]
    measured = "; ".join(
        f"{method.replace('_', '-')}: {digits.score(weakest[method])} at the smallest λ, "
        f"best {digits.score(means[method].max())} at {means[method].idxmax():g}/n"
        for method in means
    )
    falls = (weakest > strongest + noise).all()
    return measured, grade(falls and (weakest >= means.max() - noise).all(), falls)


def pairwise_finding(run: Run) -> str:
    scores = run.only(run.first).scores
    if not compares_signs(scores):
        return ""
    changes = listed(
        f"{digits.gain(task_gains(own)['gain'].mean())} with {representation} scores"
        for representation, own in scores.groupby("representation", sort=False)
    )
    return (
        f"On {run.label(run.first)}, the signs change the mean ROC score by {changes}; the paper has "
        f"{digits.gain(_published(run).gain)}."
    )


def judge_tajima(run: Run) -> Iterator[Finding]:
    for case in _cases(run):
        yield _all_classes(case)
        yield _size_of_gain(run, case)
        if case.fits["value"].nunique() > 1:
            yield Finding("pairwise_weak_regularisation", *_weak_is_best(case.fits, "value"), case.note, case=case.name)


def judge_kato(run: Run) -> Iterator[Finding]:
    for case in _cases(run):
        yield _all_classes(case)
        yield _size_of_gain(run, case)
        wins = gains(case.scores) > 0
        measured = f"Better in {wins.sum():,} of {len(wins):,} pairs of class and split"
        yield _on_gains("pairwise_every_trial", measured, wins.all(), case)


def explain_tajima(run: Run) -> Iterator[Evidence]:
    """From a `pairwise_sensitivity` study. The deliberate leak has no part in it."""
    for dataset in run.datasets:
        scores = run.only(dataset).scores
        if not len(best := gain_at_best(scores)):
            continue
        text = (
            f"Under {len(best)} variants of the features and the fit, the gain at each method's best λ is "
            f"{digits.gain.span(best)}."
        )
        for representation in ("log", "normalised"):
            explains = bool(best.max() >= _published(run).gain / 2)
            yield Evidence("pairwise_gain", text, explains, f"{dataset}, {representation}")
        if not len(rescaled := scores[scores["variant"].str.match(r"(raw|log)_unit(?!_stopped)")].groupby("variant")):
            continue
        verdicts = pd.Series({LABELS[name].lower(): _weak_is_best(own, "lambda_times_n")[1] for name, own in rescaled})
        passing = verdicts.index[verdicts == REPRODUCED]
        text = (
            f"The best λ depends on the scale of the features. The smallest λ beats the largest under "
            f"{(verdicts != NOT_REPRODUCED).sum()} of {len(verdicts)} variants with unit rows, and is within "
            "the noise of the best "
            f"under {len(passing)}{' (' + '; '.join(passing) + ')' if len(passing) else ''}."
        )
        yield Evidence("pairwise_weak_regularisation", text, bool(len(passing)), f"{dataset}, log")
