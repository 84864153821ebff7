"""The rule of each claim of Ben-Tal et al. The words are in config/published/bental2012.yaml."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from signfit.report import digits
from signfit.report.claims import NOT_REPRODUCED, NOT_RUN, TIMING_NOISE, Finding, grade, grade_over
from signfit.report.run import Run
from signfit.report.statistics import confidence_band, is_clearly_positive, t_quantile
from signfit.studies.base import CAPPED, SOLVED
from signfit.studies.robust.kappa.parameters import KappaParameters
from signfit.studies.robust.methods.parameters import RobustMethodsParameters
from signfit.studies.robust.parameters import RESTARTED
from signfit.studies.robust.published import BenTalTables, task_name
from signfit.studies.robust.scaling.parameters import RobustScalingParameters
from signfit.studies.robust.solver_times import beside_fss, largest_race, solved_seconds
from signfit.studies.robust.summary import (
    POINTS,
    accuracy,
    pooled_error,
    solver_note,
    synthetic_note,
)

_SHORT = {"robust": "USSVM", "chance": "RSVM", "nominal": "SVM", "mean_kernel": "mean-kernel SVM"}
# In percentage points.
_LARGE_LEAD_OVER_NOMINAL, _LARGE_LEAD_OVER_CHANCE = 5, 1


def _by_short_name(percent: pd.Series) -> str:
    return ", ".join(f"{name} {digits.percent(percent[key])}" for key, name in _SHORT.items() if key in percent)


def _lead(mean: float, low: float, high: float) -> str:
    return f"lead {POINTS(mean)} points" + f" {POINTS.interval(low, high)}" * bool(np.isfinite(low))


def kappa_zero(run: Run[KappaParameters]) -> Iterator[Finding]:
    if "libsvm" in set(run.scores["method"]):
        errors = pooled_error(run.scores.query("kappa == 0"), "robust_error", ["task", "method"]).unstack()
        largest = (errors["libsvm"] - errors["robust"]).abs().max()
        measured = f"largest difference from libsvm {largest:.2f} points"
        yield Finding("kappa_zero", measured, grade(largest <= 0.5), synthetic_note(run.params))


def robustness(run: Run[KappaParameters]) -> Iterator[Finding]:
    if (kappa := max(run.params.kappa)) == 0:
        return
    errors = pooled_error(
        run.scores[run.scores["kappa"] == kappa], "robust_error", ["task", "repeat", "method"]
    ).unstack()
    for noise in run.params.noise:
        own = errors.loc[noise]
        leads = own["nominal"] - own["robust"]
        measured = (
            f"{noise} noise, κ = {kappa:g}, robust error: {_by_short_name(own.mean())}; "
            f"{_lead(*confidence_band(leads))}"
        )
        verdict = grade_over(
            len(leads),
            is_clearly_positive(leads) and leads.mean() >= _LARGE_LEAD_OVER_NOMINAL,
            is_clearly_positive(leads),
        )
        yield Finding("robustness", measured, verdict, synthetic_note(run.params), case=noise)


def reaches_ninety(run: Run[RobustMethodsParameters], measure: str) -> Finding:
    table = accuracy(run.scores, measure, ["task", "repeat"])
    mean, _, high = confidence_band(table[["robust", "chance", "nominal"]])
    verdict = grade((mean >= 85).all() and (high >= 90).all())
    return Finding("nominal_rule", _by_short_name(table.mean()), verdict, synthetic_note(run.params))


def beats_rsvm(run: Run[RobustMethodsParameters]) -> Iterator[Finding]:
    robust, majority = (accuracy(run.scores, name, ["task", "repeat"]) for name in ("robust_error", "majority_error"))
    for noise in run.params.noise:
        leads, voted = (table.loc[noise, "robust"] - table.loc[noise, "chance"] for table in (robust, majority))
        measured = f"{noise} noise, robust accuracy: {_by_short_name(robust.loc[noise].mean())}; "
        measured += f"{_lead(*confidence_band(leads))}, {POINTS(voted.mean())} by majority vote"
        is_clear, is_large = is_clearly_positive(leads), leads.mean() >= _LARGE_LEAD_OVER_CHANCE
        verdict = grade_over(len(leads), is_clear and is_large and voted.mean() < leads.mean(), is_clear)
        yield Finding("beats_rsvm", measured, verdict, synthetic_note(run.params), case=noise)


def solver_times(run: Run[RobustMethodsParameters]) -> Iterator[Finding]:
    note = f"{synthetic_note(run.params)} {solver_note(run.params)}"
    rivals = {"faster_than_socp": ("robust_socp", "socp"), "faster_than_rsvm": (RESTARTED, "RSVM")}
    for claim, (method, name) in rivals.items():
        if not len(both := beside_fss(run.scores, method)):
            continue
        ours, other = both["seconds"].mean(), both["seconds_other"].mean()
        capped = (both[["status", "status_other"]] == CAPPED).to_numpy().sum()
        measured = f"fss {digits.seconds(ours)} s, {name} {digits.seconds(other)} s, over {len(both)} fits"
        verdict = grade(other >= 10 * ours, other > TIMING_NOISE * ours)
        # A capped fit of FSS would have taken longer still, so it can show a loss and not a lead.
        if verdict != NOT_REPRODUCED and (both["status"] == CAPPED).any():
            verdict = NOT_RUN
        yield Finding(claim, measured, verdict, f"Fits stopped at the time cap: {capped}. {note}")
        solved = both[(both["status"] == SOLVED) & (both["status_other"] == SOLVED)]
        if name == "socp" and len(solved):
            difference = 100 * (solved["robust_error"] - solved["robust_error_other"]).abs().mean()
            measured = f"mean difference {difference:.2f} points over {len(solved)} fits"
            yield Finding("solvers_agree", measured, grade(difference <= 1), note)


def rates(run: Run) -> Iterator[Finding]:
    for row in run.scores.itertuples():
        slope = digits.decimals(1).or_else("unknown")(row.last_slope)
        measured = f"N = {row.per_class}: slope {slope}; gap {digits.gap(row.duality_gap)} after {row.steps:,} steps"
        verdict, note = grade(row.last_slope <= -2, row.last_slope <= -1), f"Synthetic data, {row.dimension} features."
        yield Finding(f"rate_{row.method}", measured, verdict, note, case=f"N = {row.per_class}")


def scaling(run: Run[RobustScalingParameters]) -> Iterator[Finding]:
    note = f"Synthetic data. CPU time, capped at {run.params.time_cap:g} s for fss and socp."
    for count, scores in run.scores.groupby("n_kernels"):
        fss, auto = (solved_seconds(scores, solver) for solver in ("fss", "auto"))
        if race := largest_race(scores):
            measured = (
                f"L = {count}, n = {race.items:,}: fss {digits.seconds(race.fss)} s, "
                f"socp {'over ' * race.socp_was_stopped}{digits.seconds(race.socp)} s"
            )
            verdict = grade(race.ratio >= 15, race.ratio > TIMING_NOISE)
            yield Finding("scales_better", measured, verdict, note, case=f"L = {count}")
        if times := {solver: own[3000] for solver, own in (("fss", fss), ("auto", auto)) if 3000 in own.index}:
            measured = ", ".join(f"{solver} {digits.seconds(seconds)} s" for solver, seconds in times.items())
            measured += "" if "fss" in times else "; fss met the cap, at this size or a smaller one"
            known = "fss" in times or run.params.time_cap >= 1200
            verdict = grade(times.get("fss", np.inf) <= 1200) if known else NOT_RUN
            yield Finding("three_thousand", f"L = {count}: {measured}", verdict, note, case=f"L = {count}")


def _jackknife_band(leads: pd.Series, scores: pd.DataFrame) -> tuple[float, float, float]:
    """The mean over pairs of classes, and its 95% interval. Pairs share classes, so one class is left out at a time."""
    pairs = scores.groupby("task")[["first_class", "second_class"]].first().loc[leads.index]
    means = np.array([leads[(pairs != name).all(axis=1)].mean() for name in np.unique(pairs)])
    half = t_quantile(len(means) - 1) * np.sqrt((len(means) - 1) * means.var())
    return leads.mean(), leads.mean() - half, leads.mean() + half


def structures(scores: pd.DataFrame, paper: BenTalTables, note: str) -> Iterator[Finding]:
    """`scores` are those of one data set under one reading."""
    for measure, published in paper.mean_accuracy.items():
        table = accuracy(scores, measure)
        mean, (lead, low, high) = table.mean(), _jackknife_band(table["robust"] - table["nominal"], scores)
        ordered = mean["chance"] > mean["nominal"] and (measure != "robust_error" or mean["robust"] > mean["chance"])
        verdict = grade_over(
            len(table), low > 0 and ordered and lead >= (published.socp - published.nominal) / 2, low > 0
        )
        measured = f"{_by_short_name(mean)}; {_lead(lead, low, high)}"
        yield Finding(f"proteins_{measure.removesuffix('_error')}", measured, verdict, note)

    robust = accuracy(scores, "robust_error")
    leads = robust.rsub(robust["robust"], axis=0).round(6)
    listed = {
        task_name(pair): own["robust_error"].socp - own["robust_error"].chance for pair, own in paper.pairs.items()
    }
    if set(listed) <= set(leads.index):
        own = leads.loc[list(listed), "chance"]
        verdict = grade(own.min() > 0 and own.mean() >= np.mean(list(listed.values())) / 2, is_clearly_positive(own))
        measured = f"{_lead(*confidence_band(own))}; ahead in {(own > 0).sum()} of {len(own)} pairs"
        yield Finding("listed_pairs", measured, verdict, note)
    for claim, method, points, share in (("pairs_rsvm", "chance", 5, 0.5), ("pairs_svm", "nominal", 15, 0.6)):
        found, band = (leads[method] > points).mean(), _jackknife_band(leads[method], scores)
        yield Finding(
            claim,
            f"{found:.0%} of {len(leads)} pairs; {_lead(*band)}",
            grade_over(len(leads), found > share, band[1] > 0),
            note,
        )
