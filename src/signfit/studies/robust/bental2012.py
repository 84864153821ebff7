"""Verdicts on Ben-Tal et al. (2012), and what the runs say of the claims that fall short."""

from collections.abc import Iterator

from signfit.report import digits
from signfit.report.claims import REPRODUCED, Evidence, Finding
from signfit.report.published import paper_file, read_paper
from signfit.report.run import Run
from signfit.studies.robust import bental_rules as rules
from signfit.studies.robust.bental_findings import finding
from signfit.studies.robust.older_results import up_to_date
from signfit.studies.robust.parameters import SyntheticParameters
from signfit.studies.robust.published import BenTalTables
from signfit.studies.robust.solver_times import overall_race
from signfit.studies.robust.summary import READINGS, under_reading

__all__ = ["explain", "finding", "judge"]


def judge(run: Run) -> Iterator[Finding]:
    run = up_to_date(run)
    match run.study:
        case "robust_kappa":
            yield from (*rules.kappa_zero(run), *rules.robustness(run))
        case "robust_methods":
            yield from (rules.reaches_ninety(run, "nominal_error"), *rules.beats_rsvm(run), *rules.solver_times(run))
        case "robust_convergence":
            yield from rules.rates(run)
        case "robust_scaling":
            yield from rules.scaling(run)
        case "robust_structures":
            for dataset in run.datasets:
                yield from _under_reading(run, dataset, run.params_for(dataset).readings[0])


def explain(run: Run) -> Iterator[Evidence]:
    """Each applies a claim's own rule with one thing changed."""
    run = up_to_date(run)
    match run.study:
        case "robust_kappa":
            yield from _with_other_dimensions(run, rules.robustness(run))
        case "robust_methods":
            yield from _with_other_dimensions(run, rules.beats_rsvm(run))
            # Another experiment, such as the small one that times the solvers, would change more than one thing.
            if run.name == read_paper(paper_file("bental2012")).claims["nominal_rule"].experiment:
                yield from _with_effective_kernels(run)
        case "robust_convergence":
            yield from _with_adaptive_steps(run)
        case "robust_scaling":
            yield from _with_more_items(run)
        case "robust_structures":
            for dataset in run.datasets:
                for reading in run.params_for(dataset).readings[1:]:
                    for found in _under_reading(run, dataset, reading):
                        text = f"{READINGS[reading]}: {found.measured}."
                        yield Evidence(found.claim_id, text, found.verdict == REPRODUCED, dataset)


def _has_papers_dimensions(run: Run) -> bool:
    return sorted(run.params.dimensions) == SyntheticParameters().dimensions


def _under_reading(run: Run, dataset: str, reading: str) -> Iterator[Finding]:
    scores, note = run.only(dataset).scores, f"{run.about(dataset)} The paper does not state its kernel's settings."
    return rules.structures(under_reading(scores, reading), run.figures(BenTalTables), note)


def _with_other_dimensions(run: Run, findings: Iterator[Finding]) -> Iterator[Evidence]:
    for found in () if _has_papers_dimensions(run) else findings:
        holds = found.verdict == REPRODUCED
        text = "The lead needs few features, which the paper's generator seldom draws. " * holds
        text += f"With {digits.count.span(run.params.dimensions)} features: {found.measured}."
        yield Evidence(found.claim_id, text, holds, found.case)


def _with_effective_kernels(run: Run) -> Iterator[Evidence]:
    if _has_papers_dimensions(run):
        found = rules.reaches_ninety(run, "effective_error")
        text = (
            "Eq. 25 uses the nominal kernel with an intercept that belongs to the much larger training kernel. "
            "With the "
            f"training kernel: {found.measured}."
        )
        yield Evidence(found.claim_id, text, found.verdict == REPRODUCED)


def _with_adaptive_steps(run: Run) -> Iterator[Evidence]:
    adaptive = {found.case: found for found in rules.rates(run) if found.claim_id == "rate_adaptive"}
    for row in run.scores.query("method == 'printed' and stages == 0").itertuples():
        found = adaptive[f"N = {row.per_class}"]
        text = (
            "The printed constants tie the length of a stage to the nominal kernel's smallest eigenvalue, and "
            "the first "
            f"stage does not end. With adaptive steps on the same problem, {found.measured}."
        )
        yield Evidence("rate_printed", text, found.verdict == REPRODUCED, found.case)


def _with_more_items(run: Run) -> Iterator[Evidence]:
    if race := overall_race(run.scores):
        text = (
            "The cone program does not fit in memory at the paper's size, so this is judged on small problems. With "
            f"{race.items:,} items, it takes {digits.ratio(race.ratio)} times as long as FSS."
        )
        yield Evidence("faster_than_socp", text, bool(race.ratio >= 10))
