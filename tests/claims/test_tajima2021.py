import pytest
from claim_helpers import (
    FAIL,
    METHODS,
    PAIRWISE_ALL_CLASSES,
    PAIRWISE_GAIN,
    PASS,
    SAME,
    Results,
    around,
    each_case,
    explanations,
    pairwise,
    small_sample,
    verdicts,
)

from signfit.studies.linear import tajima2021

PAPER = "tajima2021"
AS_PUBLISHED, STALLED = (0.9, 0.3, 0.2001), (0.9, 0.8, 0.7)


def convergence(dataset, frank_wolfe, rival=(0.6, 0.6, 0.6), others=None):
    """Objectives at iterations 10, 20 and 100, at λn = 0.01. The optimum is 0.2.

    `others` has Frank-Wolfe's at other values of λn. By default there is one, at which all is as published.
    """
    curves = {(0.01, "frank_wolfe"): frank_wolfe, (0.01, "projected_gradient"): rival}
    for value, curve in (others or {1e-4: AS_PUBLISHED}).items():
        curves |= {(value, "frank_wolfe"): curve, (value, "projected_gradient"): (0.6, 0.6, 0.6)}
    traces = [
        {"grid": "over_n", "grid_value": value, "method": method, "lower_bound": 0.2}
        | {"iteration": iteration, "objective": objective}
        for (value, method), curve in curves.items()
        for iteration, objective in zip((10, 20, 100), curve, strict=True)
    ]
    return Results("convergence", {"scores": traces[2::3], "traces": traces}, dataset)


def by_lambda(conventional, signed=None, noise=0.0):
    return pairwise(around(0.01), by_lambda=list(zip(conventional, signed or conventional, strict=True)), noise=noise)


def variants(**curves):
    """For each variant, the conventional scores by rising λ, and the gain of the signs."""
    scores = [
        {
            "variant": name,
            "lambda_times_n": 100.0**step,
            "split": split,
            "method": method,
            "roc_auc": area + signed * gain,
        }
        for name, (means, gain) in curves.items()
        for step, mean in enumerate(means)
        for split, area in enumerate(around(mean))
        for signed, method in enumerate(METHODS)
    ]
    return Results("pairwise_sensitivity", {"scores": scores})


FALLING, RISING = (0.7, 0.68, 0.6), (0.6, 0.68, 0.7)
VERDICTS = {
    "cora_convergence": [
        (PASS, "behind at first, then far ahead", convergence("cora", AS_PUBLISHED)),
        (SAME, "never behind", convergence("cora_titles", (0.5, 0.3, 0.2001))),
        (SAME, "behind at first, within the noise", convergence("cora", (0.603, 0.3, 0.2001))),
        (SAME, "still behind after iteration 15", convergence("cora", (0.9, 0.7, 0.2001))),
        (SAME, "over half the rival's error", convergence("cora", (0.9, 0.5, 0.41))),
        (FAIL, "behind to the end", convergence("cora", STALLED)),
        (FAIL, "within the noise", convergence("cora", (0.9, 0.6, 0.599))),
    ],
    "mnist_convergence": [
        (PASS, "within 1% of the optimum", convergence("mnist", (0.9, 0.3, 0.2019))),
        (SAME, "far ahead, and not converged", convergence("mnist", (0.9, 0.3, 0.2021))),
        (SAME, "a rival that stays at w = 0 is not enough", convergence("mnist", (0.9, 0.6, 0.5), (1, 1, 1))),
        (FAIL, "over half the rival's error", convergence("mnist", (0.9, 0.5, 0.41))),
        (FAIL, "both converge alike", convergence("mnist", (0.9, 0.3, 0.201), (0.9, 0.3, 0.2011))),
    ],
    "vanishing_gap": [
        (PASS, "the absolute gap counts, not the relative one", convergence("mnist", (0.9, 0.3, 0.209))),
        (SAME, "under 0.1", convergence("cora", (0.9, 0.3, 0.29))),
        (FAIL, "over 0.1 at one λ", convergence("cora", (0.9, 0.4, 0.31))),
    ],
    "pairwise_all_classes": PAIRWISE_ALL_CLASSES,
    "pairwise_gain": PAIRWISE_GAIN,
    "pairwise_weak_regularisation": [
        (PASS, "best at the smallest λ", by_lambda(FALLING)),
        (PASS, "within the noise of the best", by_lambda((0.7, 0.705, 0.6), noise=0.01)),
        (SAME, "best in the middle", by_lambda(FALLING, (0.7, 0.72, 0.6), noise=0.01)),
        (FAIL, "one method rises", by_lambda(FALLING, RISING)),
        (FAIL, "a fall below 0.001", by_lambda((0.7, 0.7, 0.6995))),
        (FAIL, "within the noise", by_lambda((0.7, 0.7, 0.69), noise=0.02)),
    ],
}
EVIDENCE = {
    "vanishing_gap": [
        (True, "it closes at a larger λ", convergence("cora", STALLED, others={100: AS_PUBLISHED})),
        (False, "it stays open", convergence("cora", STALLED, others={100: STALLED})),
        (None, "the main run", convergence("cora", STALLED)),
    ],
    "mnist_convergence": [
        (True, "it converges at a larger λ", convergence("mnist", STALLED, others={100: AS_PUBLISHED})),
        (False, "it stays 2% away", convergence("mnist", STALLED, others={100: (0.9, 0.3, 0.204)})),
        (False, "a larger λ makes it worse", convergence("mnist", AS_PUBLISHED, others={100: STALLED})),
    ],
    "pairwise_gain": [
        (True, "one variant has over half the gain", variants(log=(FALLING, 0), raw_unit=(FALLING, 0.03))),
        (False, "none has", variants(log=(FALLING, 0), raw_unit=(FALLING, 0.02))),
        (False, "only the leak has", variants(log=(FALLING, 0), deliberate_leak=(FALLING, 0.2))),
        (None, "only the leak was run", variants(deliberate_leak=(FALLING, 0.2))),
    ],
    "pairwise_weak_regularisation": [
        (True, "unit rows give the published curve", variants(log=(RISING, 0), log_unit=(FALLING, 0))),
        (False, "no variant does", variants(log=(RISING, 0), log_unit=(RISING, 0))),
        (False, "only the leak does", variants(log_unit=(RISING, 0), deliberate_leak=(FALLING, 0))),
    ],
}


@each_case(VERDICTS)
def test_verdict(claim, expected, results):
    assert verdicts(PAPER, claim, results) == [expected]


@each_case(EVIDENCE)
def test_evidence(claim, expected, results):
    assert explanations(PAPER, claim, results) is expected


@pytest.mark.parametrize("leak", [(FALLING, 0.25), (RISING, -0.25)])
def test_the_deliberate_leak_changes_no_verdict_and_no_evidence(leak):
    honest = {"all_columns": (FALLING, 0.002), "log_unit": (FALLING, 0.001)}
    without, leaked = variants(**honest).run(PAPER), variants(**honest, deliberate_leak=leak).run(PAPER)
    assert list(tajima2021.explain(leaked)) == list(tajima2021.explain(without)) != []
    assert not list(tajima2021.judge(leaked))
    assert tajima2021.finding(leaked) == tajima2021.finding(without)


def test_a_finding_stands_beside_the_published_value_and_needs_the_papers_study():
    assert tajima2021.finding(pairwise(around(0.002)).run(PAPER)).endswith(
        "+0.002 with log scores; the paper has +0.048."
    )
    assert tajima2021.finding(small_sample({("hinge", 10): [0.1]}).run(PAPER)) == ""
