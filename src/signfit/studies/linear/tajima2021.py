"""Verdicts on the claims of Tajima et al. 2021, by the rules in config/published/tajima2021.yaml."""

from collections.abc import Iterator

import pandas as pd

from signfit.report import digits
from signfit.report.claims import Evidence, Finding, grade
from signfit.report.run import Run
from signfit.report.wording import counted
from signfit.studies.linear.convergence.page import CLOSED_GAP, frank_wolfe_leads, last_checkpoint
from signfit.studies.linear.published import TajimaFigures
from signfit.studies.pairwise.claims import explain_tajima, judge_tajima, pairwise_finding

# Objectives within this share of each other count as equal.
_NEAR = 0.01
_FALLEN_GAP = 0.1


def judge(run: Run) -> Iterator[Finding]:
    if run.study == "convergence":
        for dataset in run.datasets:
            yield from _convergence(run, dataset)
    elif run.study == "pairwise":
        yield from judge_tajima(run)


def explain(run: Run) -> Iterator[Evidence]:
    if run.study == "pairwise_sensitivity":
        yield from explain_tajima(run)
    elif run.study == "convergence":
        for dataset in run.datasets:
            yield from _larger_lambdas(run, dataset)


def finding(run: Run) -> str:
    tell = {"pairwise": pairwise_finding, "convergence": _convergence_finding}
    return tell[run.study](run) if run.study in tell else ""


def _convergence_finding(run: Run) -> str:
    printed = pd.concat(last_checkpoint(run, dataset) for dataset in run.datasets).query("grid == 'over_n'")
    if printed.empty:
        return ""
    return (
        f"On {run.label(*run.datasets)}, Frank-Wolfe leads projected gradient in {frank_wolfe_leads(printed).sum()} of "
        f"{counted(len(printed), 'case')} (the paper: in all), and ends at an absolute duality gap of "
        f"{digits.ratio.span(printed['absolute_gap'])} (the paper: near 0)."
    )


def _at_each_lambda(values: pd.Series, last: pd.DataFrame, write: digits.Format = digits.ratio) -> str:
    return ", ".join(f"{write(value)} at {label}" for value, label in zip(values, last["label"], strict=True))


def _error_ratios(last: pd.DataFrame, reference: str) -> pd.Series:
    return (last["frank_wolfe"] - last[reference]) / (last["projected_gradient"] - last[reference])


def _excess(last: pd.DataFrame) -> pd.Series:
    """How far Frank-Wolfe ends above the certified optimum, as a share of it."""
    return last["frank_wolfe"] / last["low"] - 1


def _convergence(run: Run, dataset: str) -> Iterator[Finding]:
    printed, note = last_checkpoint(run, dataset).query("grid == 'over_n'"), run.about(dataset)
    if printed.empty:
        return
    if dataset.startswith("cora"):
        yield _cora(run, dataset, printed)
    elif dataset == "mnist":
        excess, ratios = _excess(printed), _error_ratios(printed, "low")
        measured = f"above the optimum by {_at_each_lambda(100 * excess, printed, digits.percent)}"
        measured += f"; {digits.ratio.span(ratios)} times projected gradient's distance from it"
        if stuck := (printed["projected_gradient"] >= 1 - _NEAR).sum():
            measured += f". Projected gradient is no better than w = 0 at {stuck} of {len(printed)} values of λ"
        far_ahead = (ratios <= 0.5).all()
        yield Finding("mnist_convergence", measured, grade(far_ahead and (excess <= _NEAR).all(), far_ahead), note)
    gaps = printed["absolute_gap"]
    measured = f"absolute gap {_at_each_lambda(gaps, printed)}; relative gap {digits.ratio.span(printed['gap'])}"
    yield Finding("vanishing_gap", measured, grade(gaps.max() <= CLOSED_GAP, gaps.max() <= _FALLEN_GAP), note)


def _cora(run: Run, dataset: str, printed: pd.DataFrame) -> Finding:
    traces = run.only(dataset).tables["traces"].query("grid == 'over_n'")
    curves = traces.pivot(index=["grid_value", "iteration"], columns="method", values="objective").reset_index()
    is_early = curves["iteration"] <= run.figures(TajimaFigures).cora_crossover
    is_behind = curves["projected_gradient"] < (1 - _NEAR) * curves["frank_wolfe"]
    early_leads = (is_behind & is_early).groupby(curves["grid_value"]).any()
    ratios, late_leads = _error_ratios(printed, "paper_reference"), (is_behind & ~is_early).sum()
    measured = (
        f"error ratio at the last checkpoint {_at_each_lambda(ratios, printed)}. Projected gradient leads early at "
        f"{early_leads.sum()} of {len(printed)} values of λ, and at {counted(late_leads, 'later checkpoint')}"
    )
    holds = early_leads.all() and not late_leads and (ratios <= 0.5).all()
    return Finding("cora_convergence", measured, grade(holds, (ratios < 1 - _NEAR).all()), run.about(dataset))


def _larger_lambdas(run: Run, dataset: str) -> Iterator[Evidence]:
    last = last_checkpoint(run, dataset).query("grid == 'over_n'")
    largest_printed = run.figures(TajimaFigures).largest_lambda_times_n
    if not (last["value"] > largest_printed).any():
        return
    goals = {"vanishing_gap": (f"The absolute gap falls to {CLOSED_GAP:g}", last["absolute_gap"] <= CLOSED_GAP)}
    if dataset == "mnist":
        goals["mnist_convergence"] = f"Frank-Wolfe comes within {_NEAR:.0%} of the optimum", _excess(last) <= _NEAR
    for claim, (goal, is_met) in goals.items():
        # Only a stretch that lasts to the largest λ counts.
        met = last[is_met[::-1].cummin()[::-1]]
        where = f"from λ = {met['label'].iloc[0]} on" if len(met) else f"not even at λ = {last['label'].iloc[-1]}"
        explains = bool(len(met) and last["value"][~is_met].max() >= largest_printed)
        text = f"{goal} in {run.params_for(dataset).iterations} iterations {where}."
        yield Evidence(claim, text + " The printed values are too small for that." * explains, explains, dataset)
