"""The papers' claims, our verdicts on them, and the cause of each that falls short."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from signfit.report.published import Paper

REPRODUCED, SAME_DIRECTION, NOT_REPRODUCED, NOT_RUN = "reproduced", "same direction", "not reproduced", "not run"
VERDICTS = (REPRODUCED, SAME_DIRECTION, NOT_REPRODUCED, NOT_RUN)
EXPLAINED, ON_SUBSTITUTE, UNEXPLAINED = "explained", "differs on substitute data", "unexplained"
CAUSES = (EXPLAINED, ON_SUBSTITUTE, UNEXPLAINED)

TIMING_NOISE = 1.25
"""Two CPU times within this factor of each other count as equal."""


@dataclass(frozen=True)
class Finding:
    claim_id: str
    measured: str
    verdict: str
    note: str = ""
    on_substitute: bool = False
    case: str = ""
    """The data set or setting, where a claim is tested on several."""


@dataclass(frozen=True)
class Evidence:
    """What a run says about why a claim falls short. It never changes a verdict."""

    claim_id: str
    text: str
    explains: bool
    """Computed from the run. If false, the run tried an explanation and did not bear it out."""
    case: str = ""
    """Empty if it bears on every case."""


class Cited(NamedTuple):
    experiment: str
    evidence: Evidence


@dataclass(frozen=True)
class ClaimRow:
    paper: str
    item: str
    claim: str
    published: str
    rule: str
    measured: str
    verdict: str
    note: str
    experiment: str
    """Empty if it has no page to link to."""
    case: str
    cause: str
    """One of CAUSES, or empty for a claim that is reproduced or not run."""
    cited: list[Cited]


def grade(reproduced: object, same_direction: object = False) -> str:
    return REPRODUCED if reproduced else SAME_DIRECTION if same_direction else NOT_REPRODUCED


def grade_over(repeats: int, reproduced: object, same_direction: object) -> str:
    """For a rule that needs the noise between repeats, which a single one does not show."""
    return grade(reproduced, same_direction) if repeats > 1 else NOT_RUN


def claim_rows(
    paper: Paper, findings: Mapping[str, Iterable[Finding]], reasons: Mapping[str, str], cited: Iterable[Cited] = ()
) -> list[ClaimRow]:
    """One row a finding, and a `not run` row for each claim that has none or that only substitutes could test.

    `findings` and `reasons` (why data or a result are absent) go by experiment.
    """
    rows, cited = [], list(cited)
    for claim_id, claim in paper.claims.items():
        experiment = claim.experiment
        found = [finding for finding in findings.get(experiment, ()) if finding.claim_id == claim_id]
        reason = claim.not_run or reasons.get(experiment, "The experiment's settings do not cover this claim.")
        if found and claim.own_data and all(finding.on_substitute for finding in found):
            found.append(Finding(claim_id, "", NOT_RUN, claim.own_data))
        elif not found or (experiment in reasons and any(finding.on_substitute for finding in found)):
            found.append(Finding(claim_id, "", NOT_RUN, reason))
        for finding in found:
            cause, relevant = _cause(finding, cited)
            timed = " This verdict rests on measured times." * (claim.timed and finding.verdict != NOT_RUN)
            rows.append(
                ClaimRow(
                    paper=paper.short,
                    item=claim.item + " (substitute data)" * finding.on_substitute,
                    claim=claim.claim,
                    published=claim.published,
                    rule=claim.rule,
                    measured=finding.measured,
                    verdict=finding.verdict,
                    note=(finding.note.strip() + timed).strip(),
                    experiment=experiment if experiment in findings else "",
                    case=finding.case,
                    cause=cause,
                    cited=relevant,
                )
            )
    return rows


def _cause(finding: Finding, cited: list[Cited]) -> tuple[str, list[Cited]]:
    if finding.verdict in (REPRODUCED, NOT_RUN):
        return "", []
    relevant = [
        entry
        for entry in cited
        if entry.evidence.claim_id == finding.claim_id and entry.evidence.case in ("", finding.case)
    ]
    if any(entry.evidence.explains for entry in relevant):
        return EXPLAINED, relevant
    return ON_SUBSTITUTE if finding.on_substitute else UNEXPLAINED, relevant
