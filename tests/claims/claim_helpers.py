"""Made-up results, and the checks that every paper's tables of cases go through.

A table maps a claim to its cases, each (what is expected, what the case shows, the results).
"""

from typing import NamedTuple

import numpy as np
import pytest
from study_helpers import as_run, check_finding, paper_of, params_of

from signfit.pipeline.page_step import _judge
from signfit.report.claims import NOT_REPRODUCED, REPRODUCED, SAME_DIRECTION
from signfit.studies.registry import verdicts_of

PASS, SAME, FAIL = REPRODUCED, SAME_DIRECTION, NOT_REPRODUCED
METHODS = ("conventional", "sign_constrained")


class Results(NamedTuple):
    study: str
    tables: dict
    dataset: str = "made_up"
    settings: dict = {}

    def run(self, paper, **options):
        return as_run(self.study, params_of(self.study, **self.settings), self.tables, self.dataset, paper, **options)


def each_case(table):
    cases = [
        pytest.param(claim, expected, results, id=f"{claim}: {shows}")
        for claim, own in table.items()
        for expected, shows, results in own
    ]
    return pytest.mark.parametrize(("claim", "expected", "results"), cases)


def verdicts(paper, claim, results):
    """As the pipeline gathers them. The sentence that leads the page must be fit to print too."""
    run, module = results.run(paper), verdicts_of(paper)
    findings = _judge(run, module)
    assert {finding.claim_id for finding in findings} <= set(paper_of(paper).claims)
    if sentence := module.finding(run):
        check_finding(sentence)
    return [finding.verdict for finding in findings if finding.claim_id == claim]


def explanations(paper, claim, results):
    """Whether the evidence on a claim explains it, or None if there is none."""
    evidence = list(verdicts_of(paper).explain(results.run(paper)))
    assert {entry.claim_id for entry in evidence} <= set(paper_of(paper).claims)
    (explains,) = {entry.explains for entry in evidence if entry.claim_id == claim} or {None}
    return explains


def around(mean, noise=1e-4, count=6):
    """Values that lie `noise` above and below their mean, in turn."""
    return mean + noise * (-1.0) ** np.arange(count)


def small_sample(gains, **other_gains):
    """`gains` has each trial's gain by (loss, size). `other_gains` replace them for one measure."""
    scores = [
        {"loss": loss, "size": size, "split": split, "method": method}
        | {name: 0.7 + signed * other_gains.get(name, own)[split] for name in ("roc_auc", "prbep", "accuracy")}
        for (loss, size), own in gains.items()
        for split in range(len(own))
        for signed, method in enumerate(METHODS)
    ]
    return Results("small_sample", {"scores": scores})


def sdca_rates(signed, free=(5, 10, 20), bound=60):
    """The epochs at which one loss reaches the gaps 1e-3, 1e-6 and 1e-9, as far as it does. Another loss does well."""
    epochs = {("logistic", method): (4, 8, 12) for method in METHODS}
    epochs |= {("squared_hinge", "conventional"): free, ("squared_hinge", "sign_constrained"): signed}
    traces = [
        {"loss": loss, "method": method, "repeat": 0, "epoch": epoch, "gap": gap}
        for (loss, method), own in epochs.items()
        for epoch, gap in zip(own, (5e-4, 5e-7, 5e-10), strict=False)
    ]
    return Results("sdca_rates", {"traces": traces, "scores": {"loss": ["logistic", "squared_hinge"], "bound": bound}})


def pairwise(*gains, by_lambda=((0.7, 0.7),), noise=0.0):
    """`gains` has each split's gain, for each class. `by_lambda` has both methods' scores, by rising λ."""
    common = {"representation": "log", "n_train": 9, "n_test": 9}
    scores = [
        common | {"task": f"t{task}", "task_number": task, "split": split, "method": method, "roc_auc": area}
        for task, own in enumerate(gains)
        for split, gain in enumerate(own)
        for method, area in zip(METHODS, (0.7, 0.7 + gain), strict=True)
    ]
    common |= {"scored_on": "test", "parameter": "lambda_times_n"}
    fits = [
        common | {"value": 100.0**step, "split": split, "method": method, "roc_auc": area}
        for step, means in enumerate(by_lambda)
        for method, mean in zip(METHODS, means, strict=True)
        for split, area in enumerate(around(mean, noise))
    ]
    return Results("pairwise", {"scores": scores, "all_fits": fits})


_NO_CLEAR_GAIN = [
    (FAIL, "a loss", pairwise(around(-0.02), around(-0.02))),
    (FAIL, "a steady gain below 0.001", pairwise(around(8e-4, 1e-6), around(8e-4, 1e-6))),
    (FAIL, "within the noise", pairwise(around(0.04, 0.2), around(0.04, 0.2))),
    # The plain t-test gives p = 0.007, and that of Nadeau and Bengio 0.15.
    (FAIL, "within the noise of overlapping splits", pairwise(around(0.04, 0.02), around(0.04, 0.02))),
]
PAIRWISE_ALL_CLASSES = [
    (PASS, "every class gains", pairwise(around(0.05), around(0.01))),
    (SAME, "one class loses", pairwise(around(0.05), around(-0.01))),
    (SAME, "one class gains within its noise", pairwise(around(0.2), around(0.005, 0.02))),
    *_NO_CLEAR_GAIN,
]
PAIRWISE_GAIN = [
    (PASS, "over half the published gain", pairwise(around(0.06), around(-0.006))),
    (SAME, "under half of it", pairwise(around(0.023), around(0.023))),
    *_NO_CLEAR_GAIN,
]
PAIRWISE_EVERY_TRIAL = [
    (PASS, "no exception", pairwise(around(0.05), around(0.01))),
    (SAME, "one tie", pairwise(around(0.05), [0.01] * 5 + [0.0])),
    *_NO_CLEAR_GAIN,
]
