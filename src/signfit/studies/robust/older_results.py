"""The columns that stored results of release 0.1.0 lack. Pages and verdicts start here, and then know one format."""

from dataclasses import replace

from signfit.report.run import Run, StudyParameters


def up_to_date(run: Run[StudyParameters]) -> Run[StudyParameters]:
    scores = run.scores
    if run.study == "robust_structures" and "reading" not in scores:
        scores = scores.assign(reading="printed")
    if run.study == "robust_convergence" and "last_slope" not in scores:
        # The slope over the later stages comes closest.
        scores = scores.assign(last_slope=scores["late_slope"])
    return replace(run, tables=run.tables | {"scores": scores})
