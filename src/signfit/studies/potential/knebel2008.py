"""Verdicts on Knebel, Hochreiter and Obermayer (2008). The rules are stated in config/published/knebel2008.yaml."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from signfit.report import digits
from signfit.report.claims import NOT_RUN, REPRODUCED, Evidence, Finding, grade
from signfit.report.run import Run
from signfit.report.wording import counted, listed
from signfit.studies.potential import knebel_rules as rules
from signfit.studies.potential.parameters import PotentialParameters
from signfit.studies.potential.published import KnebelTables
from signfit.studies.potential.summary import COMPARED, cross_validated, seconds_text


def judge(run: Run[PotentialParameters]) -> Iterator[Finding]:
    for dataset in run.datasets:
        for found in _apply_rules(run, dataset):
            note = f"{run.about(dataset)} Cap: {run.params_for(dataset).time_cap:g} CPU-seconds a run."
            yield replace(found, measured=f"{dataset}: {found.measured}", note=note)


def _apply_rules(run: Run[PotentialParameters], dataset: str) -> Iterator[Finding]:
    tables, params, paper = run.only(dataset).tables, run.params_for(dataset), run.figures(KnebelTables)
    if run.study == "potential_comparison" and dataset in paper.table1:
        yield from rules.table1(tables, paper.table1[dataset], params.time_cap)
    elif run.study == "smo_variants" and dataset in paper.table2:
        yield from rules.table2(tables["scores"], paper.table2[dataset], params.time_cap)
    elif run.study == "potential_scaling" and dataset in paper.scaling(params.kernel):
        rule = rules.table4 if params.kernel == "dyadic" else rules.table3
        yield from rule(tables, paper.scaling(params.kernel)[dataset], params.time_cap)
    elif run.study == "potential_scaling" and params.kernel == "dyadic":
        yield replace(rules.libsvm_growth(tables["scores"]), on_substitute=True)


def _regressions(run: Run[PotentialParameters]) -> list[str]:
    """The paper's data sets on which both methods have a squared error."""
    if run.study != "potential_comparison":
        return []
    complete = run.scores.groupby("dataset")["mse"].agg(lambda errors: errors.notna().all())
    return [name for name in run.datasets if name in run.figures(KnebelTables).table1 and complete[name]]


def judge_together(run: Run[PotentialParameters]) -> Iterator[Finding]:
    if names := _regressions(run):
        ratios, variances = np.array([rules.log_error_ratios(run.only(name).scores) for name in names]).T
        mean, half = ratios.mean(), 2 * np.sqrt(variances.sum()) / len(names)
        ratio = digits.decimals(2)
        measured = f"{ratio(np.exp(mean))} times libsvm's error, {ratio.interval(*np.exp([mean - half, mean + half]))}"
        yield Finding("table1_mean_error", measured, grade(mean + half < 0), f"Data: {listed(names)}.")


def explain(run: Run[PotentialParameters]) -> Iterator[Evidence]:
    if names := _regressions(run):
        paper = run.figures(KnebelTables).table1
        ratio = np.exp(
            np.mean([np.log(paper[name]["potential"].score / paper[name]["libsvm"].score) for name in names])
        )
        text = f"On these data sets, the paper's own errors give {ratio:.2f}."
        text += " Its lower average comes from the two cluster data sets, which could not be found." * bool(ratio >= 1)
        yield Evidence("table1_mean_error", text, bool(ratio >= 1))
    for dataset in run.datasets:
        if run.params_for(dataset).whole_kernel:
            for found in _apply_rules(run, dataset):
                if found.claim_id == "table3_time":
                    text = f"This SMO skips the kernel's negligible entries. When it reads them all: {found.measured}."
                    yield Evidence(found.claim_id, text, found.verdict == REPRODUCED)


def finding(run: Run[PotentialParameters]) -> str:
    tell = {"potential_comparison": _comparison, "smo_variants": _variants, "potential_scaling": _scaling}
    return tell[run.study](run) if run.study in tell else ""


def _reproduced(run: Run[PotentialParameters], claim: str) -> str:
    """`3 of 4 data sets`, of those on which the claim could be judged."""
    verdicts = [found.verdict for found in judge(run) if found.claim_id == claim and found.verdict != NOT_RUN]
    return f"{verdicts.count(REPRODUCED)} of {counted(len(verdicts), 'data set')}"


def _comparison(run: Run[PotentialParameters]) -> str:
    paper = run.figures(KnebelTables).table1
    support = run.tables["fits"].pivot(index="dataset", columns="method", values="support")[list(COMPARED)]
    if (support := support[support.index.isin(paper)].dropna()).empty:
        return ""
    ours = {method: digits.count.span(support[method]) for method in COMPARED}
    theirs = {method: digits.count.span(paper[name][method].support for name in support.index) for method in COMPARED}
    return (
        f"The P-SVM keeps {ours['potential']} support vectors (the paper: {theirs['potential']}) and libsvm "
        f"{ours['libsvm']} ({theirs['libsvm']}); both errors are near the published ones on "
        f"{_reproduced(run, 'table1_error')}."
    )


def _variants(run: Run[PotentialParameters]) -> str:
    paper = run.figures(KnebelTables).table2
    caps = {name: run.params_for(name).time_cap for name in run.datasets if name in paper}
    wins = [win for name, cap in caps.items() for win in rules.blocks_win(run.only(name).scores, cap)]
    if not wins:
        return ""
    return (
        f"Block updates are faster in {sum(wins)} of {counted(len(wins), 'pair')} of SMO variants (the paper: in all), "
        f"and the full SMO is the fastest, or as near to it as published, on {_reproduced(run, 'table2_fastest')}."
    )


def _scaling(run: Run[PotentialParameters]) -> str:
    for dataset in run.datasets:
        params, tables = run.params_for(dataset), run.only(dataset).tables
        paper = run.figures(KnebelTables).scaling(params.kernel).get(dataset)
        if paper and (largest := rules.largest_shared_size(tables["scores"], paper)):
            smo, libsvm = (seconds_text(largest.fits["seconds"][name], params.time_cap) for name in ("smo", "libsvm"))
            text = (
                f"On {largest.size:,} rows of {run.label(dataset)}, SMO trains in {smo} and libsvm in {libsvm} (the "
                f"paper: {paper.potential[largest.position]:,g} s and {paper.libsvm[largest.position]:,g} s)"
            )
            if pd.isna(accuracy := cross_validated(tables["folds"], "potential")):
                return f"{text}."
            return f"{text}, and the P-SVM's accuracy is {digits.percent(100 * accuracy)} ({paper.accuracy[0]:.0%})."
    return ""
