import numpy as np
import pytest
from claim_helpers import (
    FAIL,
    PAIRWISE_ALL_CLASSES,
    PAIRWISE_EVERY_TRIAL,
    PAIRWISE_GAIN,
    PASS,
    SAME,
    Results,
    around,
    each_case,
    explanations,
    pairwise,
    sdca_rates,
    small_sample,
    verdicts,
)

from signfit.studies.linear import kato2017

PAPER = "kato2017"
EPOCHS = np.arange(1, 21)


def water(gains, **other_gains):
    return small_sample({("hinge", 10): gains}, **other_gains)


def traces(gaps, dataset="made_up"):
    """`gaps` has the primal gap at each epoch, by (loss, method). The optimum is 2."""
    rows = [
        {"loss": loss, "method": method, "passes": epoch, "objective": 2 + gap, "lower_bound": 2.0}
        for (loss, method), own in gaps.items()
        for epoch, gap in enumerate(own, 1)
    ]
    return Results("solver_comparison", {"scores": rows, "traces": rows}, dataset)


def solvers(dataset="w8a", sdca=0.01, batch_10=0.1, batch_100=0.1):
    gaps = {"sdca": sdca, "pegasos_10": batch_10, "pegasos_100": batch_100}
    return traces({("smoothed_hinge", name): np.broadcast_to(own, 20) for name, own in gaps.items()}, dataset)


def multiclass(first, last, method="sdca"):
    return traces(
        {("softmax", method): [1, 1e-6], ("max_hinge", method): [1, 1e-6], ("top_k_hinge", method): [first, last]}
    )


VERDICTS = {
    "ecoli_substitute": [
        (PASS, "over half the published gains", water(around(0.028))),
        (SAME, "under half of them", water(around(0.024))),
        (SAME, "PRBEP alone is under half", water(around(0.05), prbep=around(0.01))),
        (SAME, "more trials worsen", water([0.1] * 18 + [-0.001] * 22)),
        (FAIL, "PRBEP alone loses", water(around(0.05), prbep=around(-0.01))),
        (FAIL, "within the noise", water([0.2, 0.2, 0.2, 0.2, -0.2, -0.2])),
        (FAIL, "one trial", water([0.1])),
    ],
    "sdca_faster": [
        (PASS, "ahead where the paper has it so", solvers()),
        (PASS, "behind on phishing", solvers("phishing", sdca=0.2)),
        (FAIL, "ahead on phishing", solvers("phishing")),
        (FAIL, "ahead of one Pegasos only", solvers(batch_10=0.005)),
        (FAIL, "ahead at just half of the epochs", solvers(sdca=np.where(EPOCHS > 10, 0.01, 1))),
        (FAIL, "within the noise", solvers(sdca=0.06)),
    ],
    "batch_size": [
        (PASS, "within a factor of 2", solvers(batch_100=0.19)),
        (SAME, "within a factor of 10", solvers(batch_100=0.9)),
        (FAIL, "the large batch is far worse", solvers(batch_100=1.1)),
        (FAIL, "the small batch is far worse", solvers(batch_10=1.1)),
    ],
    "theorem_2": [
        (PASS, "at the bound", sdca_rates((5, 10, 60))),
        (FAIL, "one loss is over it", sdca_rates((5, 10, 61))),
        (FAIL, "one loss never arrives", sdca_rates((5, 10))),
    ],
    "same_rate": [
        (PASS, "a quarter more", sdca_rates((5, 10, 25))),
        (PASS, "only the run with signs arrives", sdca_rates((5, 10, 150), free=(5, 10))),
        (SAME, "twice as many", sdca_rates((5, 10, 40))),
        (FAIL, "more than that", sdca_rates((5, 10, 41))),
        (FAIL, "neither arrives", sdca_rates((5, 10), free=(5, 10))),
    ],
    "multiclass_convergence": [
        (PASS, "within 1% of the optimum", multiclass(1, 0.019)),
        (SAME, "a tenfold fall", multiclass(1, 0.09, "pegasos_10")),
        (FAIL, "one loss stalls", multiclass(1, 0.11)),
    ],
    "pairwise_all_classes": PAIRWISE_ALL_CLASSES,
    "pairwise_gain": PAIRWISE_GAIN,
    "pairwise_every_trial": PAIRWISE_EVERY_TRIAL,
}
EVIDENCE = {
    "batch_size": [
        (True, "equal after equally many steps", solvers(batch_10=0.1 / EPOCHS, batch_100=1 / EPOCHS)),
        (False, "unequal even then", solvers(batch_10=0.1 / EPOCHS, batch_100=3 / EPOCHS)),
    ]
}


@each_case(VERDICTS)
def test_verdict(claim, expected, results):
    assert verdicts(PAPER, claim, results) == [expected]


@each_case(EVIDENCE)
def test_evidence(claim, expected, results):
    assert explanations(PAPER, claim, results) is expected


def test_a_finding_shows_a_failure_beside_the_published_value():
    assert kato2017.finding(water([-0.02])._replace(dataset="hk").run(PAPER, substitute=True)) == (
        "On hk (substitute data), the signs take the ROC score from 0.700 to 0.680 with 10 training rows; "
        "the paper has 0.810 to 0.863 on its own data."
    )
    assert kato2017.finding(pairwise(around(-0.02)).run(PAPER)).endswith(
        "-0.020 with log scores; the paper has +0.051."
    )


@pytest.mark.parametrize("setting", [("hinge", 20), ("logistic", 10)])
def test_settings_that_are_not_the_papers_get_no_finding_and_no_verdict(setting):
    run = small_sample({setting: around(0.1)}).run(PAPER)
    assert kato2017.finding(run) == ""
    assert not list(kato2017.judge(run))
