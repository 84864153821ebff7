"""Verdicts on the claims of Kato et al. 2017, by the rules in config/published/kato2017.yaml."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from signfit.report import digits
from signfit.report.claims import Evidence, Finding, grade
from signfit.report.run import Run
from signfit.report.statistics import is_clearly_positive
from signfit.report.wording import listed
from signfit.studies.linear.published import KatoFigures
from signfit.studies.linear.sdca_rates.page import mean_epochs
from signfit.studies.linear.sdca_rates.parameters import GAPS
from signfit.studies.linear.sign_gain import METRIC_NAMES, paired
from signfit.studies.linear.solver_comparison.page import primal_gaps, solver_label
from signfit.studies.pairwise.claims import judge_kato, pairwise_finding

_PEGASOS = ["pegasos_10", "pegasos_100"]
_TRAINING_ROWS = 10
_MULTICLASS_LOSSES = ("softmax", "max_hinge", "top_k_hinge")
# Each solver runs once, so two gaps count as equal within this factor.
_EQUAL_GAPS = 2
_NEAR_OPTIMUM = 0.01


def judge(run: Run) -> Iterator[Finding]:
    if run.study == "pairwise":
        yield from judge_kato(run)
    for dataset in run.datasets:
        if run.study == "small_sample":
            yield from _water(run, dataset)
        elif run.study == "solver_comparison":
            yield from _solvers(run, dataset)
            yield from _multiclass(run, dataset)
        elif run.study == "sdca_rates":
            yield from _rates(run, dataset)


def explain(run: Run) -> Iterator[Evidence]:
    for dataset in run.datasets if run.study == "solver_comparison" else ():
        for method, curves in _multiclass_curves(run, dataset):
            slopes = [_late_slope(curve) for _, curve in curves.groupby("loss")]
            text = (
                f"Over the later half of the epochs, its distance falls with a log-log slope of "
                f"{digits.decimals(1).span(slopes)}."
            )
            is_converging = max(slopes) <= -0.5
            text += " It is still converging, and needs more epochs." * is_converging
            yield Evidence("multiclass_convergence", text, is_converging, f"{dataset}, {method}")
        if (gaps := _gaps_by_epoch(run, dataset)) is not None and (tenth := gaps.index[-1] // 10):
            small, large = gaps["pegasos_10"][tenth], gaps["pegasos_100"].iloc[-1]
            text = (
                f"An epoch has ten times as many steps with batches of 10. After equally many steps, the gaps are "
                f"{digits.gap(small)} and {digits.gap(large)}."
            )
            yield Evidence("batch_size", text, bool(max(small, large) <= _EQUAL_GAPS * min(small, large)), dataset)


def finding(run: Run) -> str:
    tell = {"pairwise": pairwise_finding, "small_sample": _water_finding, "solver_comparison": _solvers_finding}
    return tell[run.study](run) if run.study in tell else ""


def _papers_trials(run: Run, dataset: str) -> pd.DataFrame:
    """The trials with the paper's size, loss and measures. There may be none."""
    scores = run.only(dataset).scores
    is_papers = (scores["size"] == _TRAINING_ROWS) & (scores["loss"] == "hinge")
    return scores[is_papers & ({"roc_auc", "prbep"} <= set(scores))]


def _change(without: float, with_signs: float) -> str:
    return f"{digits.score(without)} to {digits.score(with_signs)}"


def _water_finding(run: Run) -> str:
    if (trials := _papers_trials(run, run.first)).empty:
        return ""
    ours, theirs = trials.groupby("method")["roc_auc"].mean(), run.figures(KatoFigures).small_sample.roc_auc
    return (
        f"On {run.label(run.first)}, the signs take the ROC score from "
        f"{_change(ours['conventional'], ours['sign_constrained'])} with {_TRAINING_ROWS} training rows; the paper has "
        f"{_change(theirs.conventional, theirs.sign_constrained)} on its own data."
    )


def _water(run: Run, dataset: str) -> Iterator[Finding]:
    if (trials := _papers_trials(run, dataset)).empty:
        return
    parts, strong, positive = [], True, True
    for metric, published in run.figures(KatoFigures).small_sample.by_metric().items():
        pairs = paired(trials, metric)
        gain, better, worse = pairs["gain"].mean(), (pairs["gain"] > 0).mean(), (pairs["gain"] < 0).mean()
        strong &= gain >= (published.sign_constrained - published.conventional) / 2 and better > worse
        positive &= is_clearly_positive(pairs["gain"])
        parts.append(
            f"{METRIC_NAMES[metric]} {_change(pairs['conventional'].mean(), pairs['sign_constrained'].mean())} "
            f"(better in {better:.0%}, worse in {worse:.0%})"
        )
    verdict = grade(strong and positive, positive)
    yield Finding("ecoli_substitute", ", ".join(parts), verdict, f"{len(pairs):,} trials. {run.about(dataset)}")


def _gaps_by_epoch(run: Run, dataset: str) -> pd.DataFrame | None:
    """The primal gaps of the paper's three solvers, or None if one of them was not run."""
    if "smoothed_hinge" not in set(run.only(dataset).scores["loss"]):
        return None
    traces = primal_gaps(run, dataset, "smoothed_hinge").query("method != 'auto'")
    gaps = traces.pivot(index="passes", columns="method", values="primal_gap")
    return gaps if {"sdca", *_PEGASOS} <= set(gaps) else None


def _sdca_leads(gaps: pd.DataFrame) -> pd.Series:
    return _EQUAL_GAPS * gaps["sdca"] < gaps[_PEGASOS].min(axis=1)


def _solvers_finding(run: Run) -> str:
    published = run.figures(KatoFigures).sdca_faster
    gaps = {name: _gaps_by_epoch(run, name) for name in run.datasets if name in published}
    ours = {name: _sdca_leads(frame).mean() > 0.5 for name, frame in gaps.items() if frame is not None}
    if not ours:
        return ""
    ahead, claimed = ([name for name in ours if leads[name]] for leads in (ours, published))
    return (
        f"Of {run.label(*ours)}, SDCA is ahead of Pegasos at most epochs on {listed(ahead)}; "
        f"the paper has it ahead on {listed(claimed)}."
    )


def _solvers(run: Run, dataset: str) -> Iterator[Finding]:
    if (gaps := _gaps_by_epoch(run, dataset)) is None:
        return
    last, ahead, published = gaps.iloc[-1], _sdca_leads(gaps), run.figures(KatoFigures).sdca_faster
    small_batch, large_batch = last[_PEGASOS]
    better, worse = sorted([small_batch, large_batch])
    if dataset in published:
        yield Finding(
            "sdca_faster",
            f"{dataset}: SDCA ahead at {ahead.sum()} of {len(gaps)} epochs; "
            f"last gap {digits.gap(last['sdca'])}, against {digits.gap(better)} for Pegasos",
            grade((ahead.mean() > 0.5) == published[dataset]),
            run.about(dataset),
        )
    yield Finding(
        "batch_size",
        f"{dataset}: gaps of {digits.gap(small_batch)} and {digits.gap(large_batch)} after {len(gaps)} epochs",
        grade(worse / better <= _EQUAL_GAPS, worse / better <= 10),
        run.about(dataset),
    )


def _multiclass_curves(run: Run, dataset: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each of the paper's solvers, its traces with `excess`, the relative distance from the optimum."""
    if not (losses := [loss for loss in _MULTICLASS_LOSSES if loss in set(run.only(dataset).scores["loss"])]):
        return
    traces = pd.concat(primal_gaps(run, dataset, loss) for loss in losses)
    traces["excess"] = traces["primal_gap"] / (traces["objective"] - traces["primal_gap"])
    yield from traces[traces["method"].str.match("sdca|pegasos")].groupby("method", sort=False)


def _late_slope(curve: pd.DataFrame) -> float:
    late = curve.tail(len(curve) // 2 + 1)
    return float(np.polyfit(np.log(late["passes"]), np.log(late["excess"]), 1)[0]) if len(late) > 1 else 0.0


def _multiclass(run: Run, dataset: str) -> Iterator[Finding]:
    for method, own in _multiclass_curves(run, dataset):
        excess = own.groupby("loss", sort=False)["excess"]
        above = ", ".join(f"{digits.gap(value)} ({loss.replace('_', ' ')})" for loss, value in excess.last().items())
        yield Finding(
            "multiclass_convergence",
            f"{solver_label(method)}: relative distance from the optimum {above}",
            grade((excess.last() <= _NEAR_OPTIMUM).all(), (10 * excess.last() <= excess.first()).all()),
            run.about(dataset),
            case=f"{dataset}, {method}",
        )


def _rates(run: Run, dataset: str) -> Iterator[Finding]:
    epochs = mean_epochs(run, dataset)[GAPS[-1]].unstack()
    signed, free = epochs["sign_constrained"], epochs["conventional"]
    bounds = run.only(dataset).scores.groupby("loss")["bound"].first().reindex(epochs.index)
    span = digits.count.or_else("over the limit").span
    reached = f"{dataset}: {span(signed.fillna(float('inf')))} epochs to a gap of {digits.scientific(1)(GAPS[-1])}"
    measured = f"{reached}; the theorem allows {span(bounds)}"
    yield Finding("theorem_2", measured, grade((signed <= bounds).all()), run.about(dataset))
    measured = f"{reached}, and {span(free.fillna(float('inf')))} without the signs"
    # A run without signs that never arrives is the slower.
    ratios = signed / free.fillna(run.params_for(dataset).passes)
    yield Finding("same_rate", measured, grade((ratios <= 1.25).all(), (ratios <= 2).all()), run.about(dataset))
