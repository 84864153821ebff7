"""The papers' claims and our verdicts on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

REPRODUCED, SAME_DIRECTION, NOT_REPRODUCED, NOT_RUN = "reproduced", "same direction", "not reproduced", "not run"
VERDICTS = (REPRODUCED, SAME_DIRECTION, NOT_REPRODUCED, NOT_RUN)


@dataclass(frozen=True)
class Finding:
    claim_id: str
    measured: str
    verdict: str
    note: str = ""


def claim_rows(
    paper: Mapping[str, Any], findings: Mapping[str, Iterable[Finding]], reasons: Mapping[str, str]
) -> list[dict[str, str]]:
    """One row a finding, and a `not run` row for each claim that has none.

    `findings` and `reasons` (why data or a result are absent) go by experiment.
    """
    rows = []
    for claim_id, claim in paper["claims"].items():
        experiment = claim.get("experiment", "")
        found = [finding for finding in findings.get(experiment, ()) if finding.claim_id == claim_id]
        reason = claim.get("not_run") or reasons.get(experiment, "The experiment's settings do not cover this claim.")
        rows += [
            {
                "paper": paper["short"],
                **{key: str(claim.get(key, "")).strip() for key in ("item", "claim", "published", "rule")},
                "measured": finding.measured,
                "verdict": finding.verdict,
                "note": finding.note.strip(),
                "experiment": experiment if experiment in findings else "",
            }
            for finding in found or [Finding(claim_id, "", NOT_RUN, reason)]
        ]
    return rows
