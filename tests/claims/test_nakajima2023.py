import numpy as np
from claim_helpers import FAIL, PASS, SAME, Results, around, each_case, explanations, sdca_rates, small_sample, verdicts

from signfit.studies.linear import nakajima2023

PAPER = "nakajima2023"
FEATURES = (1000, 2000, 4000)


def water(first, second=None, noise=1e-4):
    """The mean gains of two losses at four sizes."""
    return small_sample(
        {
            (loss, size): around(gain, own_noise)
            for loss, gains in {"logistic": first, "squared_hinge": second or first}.items()
            for size, gain, own_noise in zip((5, 10, 50, 100), gains, np.broadcast_to(noise, 4), strict=True)
        }
    )


def epoch_time(quadratic=1.0, share=0.01, later=(2,), **settings):
    """The printed update takes 1 s an epoch, and the improved one 0.1 s.

    `quadratic` broadcasts to the O(d²) update's seconds by d and epoch. The pieces are `share` of d, and then `later`.
    """
    shape, epochs, scores = (len(FEATURES), 1 + len(later)), [], []
    for method, times in {"quadratic": quadratic, "sorted": 0.1, "sorted_all": 1.0}.items():
        for d, first, seconds in zip(
            FEATURES, np.multiply(share, FEATURES), np.broadcast_to(times, shape), strict=True
        ):
            case = {"features": d, "method": method}
            scores.append(case | {"seconds": seconds.mean()})
            epochs += [
                case | {"epoch": epoch + 1, "seconds": seconds[epoch], "pieces": pieces}
                for epoch, pieces in enumerate([first, *later])
            ]
    return Results("epoch_time", {"scores": scores, "epochs": epochs}, settings=settings)


FALLING = [0.04, 0.03, 0.02, 0.01]
VERDICTS = {
    "signs_help": [
        (PASS, "a gain everywhere", water(FALLING)),
        (PASS, "one cell loses within its noise", water([0.04, 0.03, 0.02, -0.0006], noise=[0, 0, 0, 0.004])),
        (SAME, "a significant loss at one size", water(FALLING, [0.04, 0.03, 0.02, -0.01])),
        (SAME, "one loss gains nothing", water(FALLING, [0, 0, 0, 0])),
        (FAIL, "a loss", water([-0.01] * 4)),
        (FAIL, "within the noise", water(FALLING, noise=0.1)),
    ],
    "fewer_rows": [
        (PASS, "the gain shrinks", water(FALLING)),
        (SAME, "but not for one loss", water(FALLING, [0.01, 0.01, 0.01, 0.02])),
        (FAIL, "the gain grows", water(FALLING[::-1])),
        (FAIL, "a loss that grows is no gain that shrinks", water([-0.01, -0.02, -0.03, -0.04])),
        (FAIL, "within the noise", water(FALLING, noise=[0.1, 0, 0, 0])),
    ],
    "exponential_rate": [
        (PASS, "twice as many epochs", sdca_rates((5, 10, 22))),
        (SAME, "more than that", sdca_rates((5, 10, 23))),
        (FAIL, "one loss never arrives", sdca_rates((5, 10))),
    ],
    "quadratic_faster": [
        (PASS, "faster than the printed update at every d", epoch_time(0.75)),
        (SAME, "at two of three", epoch_time([[0.5], [0.5], [2]])),
        (SAME, "over the cap at the third", epoch_time([[0.5], [0.5], [np.nan]])),
        (FAIL, "at one of three", epoch_time([[0.5], [2], [2]])),
        (FAIL, "within the noise", epoch_time(0.85)),
    ],
    "few_pieces": [
        (PASS, "epochs after convergence count as 0", epoch_time(later=[20, 15, 10])),
        (SAME, "too many pieces later on", epoch_time(later=[3] * 19)),
        (SAME, "too many at first, at one d", epoch_time(share=[0.01, 0.01, 0.03])),
        (SAME, "too few at first", epoch_time(share=0.004)),
        (FAIL, "over a tenth of d", epoch_time(share=0.11)),
        (FAIL, "more pieces later than at first", epoch_time(later=[11] * 19)),
    ],
}
EVIDENCE = {
    "quadratic_faster": [
        (True, "it wins just where the pieces are few", epoch_time([2, 0.5])),
        (False, "it wins where they are many", epoch_time([0.5, 2])),
        (None, "it never wins", epoch_time(2)),
    ],
    "few_pieces": [
        (True, "fewer signs give the paper's count", epoch_time(signed_share=0.3)),
        (False, "they do not", epoch_time(share=0.03, signed_share=0.3)),
        (None, "the main run", epoch_time()),
    ],
}


@each_case(VERDICTS)
def test_verdict(claim, expected, results):
    assert verdicts(PAPER, claim, results) == [expected]


@each_case(EVIDENCE)
def test_evidence(claim, expected, results):
    assert explanations(PAPER, claim, results) is expected


def test_a_finding_shows_a_failure_beside_the_published_value():
    results = small_sample({("hinge", 5): [-0.02], ("hinge", 100): [0.01]})._replace(dataset="nyc")
    assert nakajima2023.finding(results.run(PAPER)) == (
        "On nyc, the signs raise accuracy in 1 of 2 cases (the paper: in all); "
        "the mean change is -0.020 with 5 rows and +0.010 with 100 rows."
    )
