from itertools import product

import numpy as np
import pytest
from claim_helpers import FAIL, PASS, SAME, Results, around, each_case, explanations, verdicts

from signfit.report.claims import NOT_RUN

PAPER = "knebel2008"
CAPPED = np.nan
SIZES = np.array([10_000, 20_000, 40_000])


def folds(metric, noise=0.0, **means):
    """Six folds of 1,000 items for each method. `noise` falls on the P-SVM alone."""
    return [
        {"method": method, "split": split, "metric": metric, "test_items": 1000, "over_cap": np.isnan(mean)}
        | {"mse": np.nan, metric: value}
        for method, mean in means.items()
        for split, value in enumerate(around(mean, noise * (method == "potential")))
    ]


def table1(dataset="abalone", errors=(4.4, 4.4), support=(71, 1126), training=(9, 1), test=(1, 20), noise=0.0):
    """Each pair is the P-SVM's and libsvm's."""
    scores = folds("accuracy" if dataset == "arcene" else "mse", noise, potential=errors[0], libsvm=errors[1])
    fits = {"method": ["potential", "smo", "libsvm"], "support": [support[0], 5000, support[1]]}
    fits |= {"seconds": [0.01, *training], "test_seconds": [test[0], np.nan, test[1]]}
    fits["over_cap"] = np.isnan(fits["seconds"])
    return Results("potential_comparison", {"scores": scores, "fits": fits}, dataset)


def table2(dataset="abalone", seconds=None, rows=None):
    """Unless `seconds` and `rows` say otherwise by switches, blocks save 90% of the time and annealing 75% of Q."""
    scores = []
    for switches in map("".join, product("+-", repeat=3)):
        time = (seconds or {}).get(switches, 1 if switches == "+++" else 2 if switches[1] == "+" else 20)
        count = CAPPED if np.isnan(time) else (rows or {}).get(switches, 100 if switches[2] == "+" else 400)
        scores.append({"variant": f"smo{switches}", "seconds": time, "q_rows": count, "over_cap": np.isnan(time)})
    return Results("smo_variants", {"scores": scores}, dataset)


def scaling(kernel, sizes, smo, libsvm, rows, accuracy, dataset="adult", **params):
    scores = [
        {"method": method, "size": size, "seconds": time, "q_rows": count, "over_cap": np.isnan(time)}
        for method, seconds in {"smo": smo, "libsvm": libsvm}.items()
        for size, time, count in np.broadcast(sizes, seconds, rows)
    ]
    tables = {"scores": scores, "folds": folds("accuracy", **accuracy)}
    return Results("potential_scaling", tables, dataset, {"kernel": kernel, "time_cap": 60, **params})


def table3(smo=26.0, libsvm=10.0, rows=330, accuracy=(0.79, 0.79), **params):
    means = dict(zip(["potential", "libsvm"], accuracy, strict=True))
    return scaling("rbf", [1000, 10_000], [0.001, smo], [5, libsvm], [999, rows], means, **params)


def table4(smo=0.01, libsvm=20.0, rows=50, dataset="adult", accuracy=(0.84, 0.79, 0.85)):
    means = dict(zip(["potential", "libsvm", "linear_optimum"], accuracy, strict=True))
    return scaling("dyadic", SIZES, smo, libsvm, rows, means, dataset)


def growing(exponent):
    return 10 * (SIZES / SIZES[0]) ** exponent


VERDICTS = {
    "table1_error": [
        (PASS, "both within 5%", table1(errors=(4.6, 4.25))),
        (PASS, "within the paper's rounding", table1("space_ga", errors=(0.012, 0.0109))),
        (PASS, "both within 5 points", table1("arcene", errors=(0.82, 0.83))),
        (SAME, "another level, and alike", table1(errors=(3.1, 3.0))),
        (SAME, "as far behind as published", table1("space_ga", errors=(0.023, 0.02))),
        (SAME, "another accuracy, and alike", table1("arcene", errors=(0.7, 0.74))),
        (FAIL, "a larger error", table1(errors=(4.7, 4.4))),
        (FAIL, "a lower accuracy", table1("arcene", errors=(0.8, 0.87))),
        (NOT_RUN, "over the cap", table1(errors=(4.4, CAPPED))),
    ],
    "table1_mean_error": [
        (PASS, "clearly lower", table1(errors=(4.0, 4.4), noise=0.1)),
        (FAIL, "higher", table1(errors=(4.8, 4.4), noise=0.1)),
        (FAIL, "within the noise", table1(errors=(4.0, 4.4), noise=0.5)),
    ],
    "table1_support": [
        (PASS, "both within 25%", table1(support=(88, 900))),
        (SAME, "fewer, with other counts", table1(support=(90, 1126))),
        (FAIL, "more", table1(support=(2000, 1126))),
        (FAIL, "near the counts, in the other order", table1("arcene", support=(78, 82))),
        (FAIL, "a tie, where the paper's P-SVM has fewer", table1(support=(500, 500))),
        (FAIL, "a tie, where the paper's libsvm has fewer", table1("arcene", support=(80, 80))),
    ],
    "table1_training": [
        (PASS, "within a factor of 5", table1(training=(40, 1))),
        (SAME, "slower, by far more", table1(training=(50, 1))),
        (SAME, "over the cap shows a direction only", table1(training=(CAPPED, 5))),
        (FAIL, "faster", table1(training=(0.5, 1))),
        (FAIL, "within the noise", table1(training=(1.2, 1))),
        (NOT_RUN, "both over the cap", table1(training=(CAPPED, CAPPED))),
    ],
    "table1_test": [
        (PASS, "within a factor of 5", table1(test=(0.2, 1))),
        (SAME, "faster, by far less", table1(test=(0.7, 1))),
        (FAIL, "slower", table1(test=(2, 1))),
        (FAIL, "within the noise", table1(test=(0.9, 1))),
    ],
    "table2_fastest": [
        (PASS, "twice as fast as the next", table2()),
        (PASS, "as far behind as published", table2("arcene", {"+++": 5})),
        (SAME, "level with the best of the rest", table2(seconds={"+++": 2})),
        (FAIL, "single steps with blocks win", table2(seconds={"-++": 0.4})),
        (FAIL, "over the cap", table2(seconds={"+++": CAPPED})),
    ],
    "table2_blocks": [
        (PASS, "in all pairs", table2()),
        (PASS, "a pair over the cap is left out", table2(seconds={"-+-": CAPPED, "---": CAPPED, "--+": CAPPED})),
        (SAME, "in three", table2(seconds={"-+-": CAPPED})),
        (FAIL, "in two", table2(seconds={"---": 1, "--+": 1})),
        (FAIL, "within the noise", table2(seconds={"+-+": 1.2, "+--": 2.4, "--+": 2.4, "---": 2.4})),
    ],
    "table2_annealing": [
        (PASS, "in all pairs, by half the published factor", table2(rows={"++-": 230})),
        (SAME, "by less", table2(rows={"++-": 220})),
        (SAME, "in three pairs", table2(rows={"---": 100})),
        (FAIL, "in two", table2(rows={"---": 100, "-+-": 90})),
    ],
    "table3_time": [
        (PASS, "as published", table3()),
        (SAME, "slower, by far more", table3(smo=50, libsvm=1)),
        (FAIL, "far faster", table3(smo=1)),
        (FAIL, "libsvm is over the cap", table3(libsvm=CAPPED)),
    ],
    "table3_rows": [
        (PASS, "within 25%", table3(rows=410)),
        (SAME, "under a tenth of Q", table3(rows=990)),
        (FAIL, "a tenth of Q", table3(rows=1000)),
    ],
    "table3_accuracy": [
        (PASS, "both near 79%", table3(accuracy=(0.78, 0.795))),
        (SAME, "alike at another level", table3(accuracy=(0.75, 0.76))),
        (FAIL, "apart", table3(accuracy=(0.76, 0.79))),
    ],
    "table4_time": [
        (PASS, "2,000 times, at the smallest size", table4(smo=[0.01, 9, 9])),
        (PASS, "the cap is over 1,000 times", table4(libsvm=CAPPED)),
        (SAME, "the cap is less", table4(smo=0.1, libsvm=CAPPED)),
        (FAIL, "slower", table4(smo=30)),
        (FAIL, "within the noise", table4(smo=17)),
        (NOT_RUN, "SMO is over the cap", table4(smo=CAPPED)),
    ],
    "table4_growth": [
        (PASS, "the work counts, and not the time", table4(smo=growing(1.8), rows=growing(0.25))),
        (SAME, "an exponent of 1.4", table4(rows=growing(0.4))),
        (FAIL, "of 1.6", table4(smo=growing(1), rows=growing(0.6))),
        (FAIL, "of 0.4", table4(rows=growing(-0.6))),
    ],
    "table4_libsvm_growth": [
        (PASS, "an exponent of 1.25", table4(libsvm=growing(1.25))),
        (SAME, "of 0.6", table4(libsvm=growing(0.6))),
        (FAIL, "of 2, on other data", table4(libsvm=growing(2), dataset="a9a")),
        (NOT_RUN, "two sizes within the cap", table4(libsvm=[10, 20, CAPPED])),
    ],
    "table4_accuracy": [
        (PASS, "within 2 points", table4(accuracy=(0.825, 0.79, 0.85))),
        (SAME, "above the paper's libsvm", table4(accuracy=(0.81, 0.79, 0.85))),
        (FAIL, "below it", table4(accuracy=(0.78, 0.7, 0.85))),
    ],
    "table4_libsvm_accuracy": [
        (PASS, "as published", table4()),
        (PASS, "the optimum stands in", table4(accuracy=(0.84, CAPPED, 0.79))),
        (SAME, "lower, at another level", table4(accuracy=(0.84, 0.82, 0.85))),
        (FAIL, "the optimum is more accurate", table4(accuracy=(0.84, CAPPED, 0.85))),
        (FAIL, "within the noise", table4(accuracy=(0.798, 0.79, 0.85))),
        (NOT_RUN, "nothing finished", table4(accuracy=(0.84, CAPPED, CAPPED))),
    ],
}
EVIDENCE = {
    "table1_mean_error": [
        (True, "the paper's own P-SVM is behind on these data", table1("space_ga")),
        (False, "it is ahead", table1("heart")),
        (None, "no regression", table1("arcene")),
    ],
    "table3_time": [
        (True, "on the whole kernel, the ratio is the paper's", table3(whole_kernel=True)),
        (False, "it is still far faster", table3(smo=1, whole_kernel=True)),
        (None, "the main protocol", table3()),
    ],
}


@each_case(VERDICTS)
def test_verdict(claim, expected, results):
    assert verdicts(PAPER, claim, results) == [expected]


@each_case(EVIDENCE)
def test_evidence(claim, expected, results):
    assert explanations(PAPER, claim, results) is expected


@pytest.mark.parametrize(
    ("claim", "results"),
    [
        ("table1_test", table1("arcene", test=(1, 1))),
        ("table3_time", table3(smo=10, libsvm=10)),
        ("table2_fastest", table2(seconds=dict.fromkeys(map("".join, product("+-", repeat=3)), 1))),
    ],
    ids=["table1_test", "table3_time", "table2_fastest"],
)
def test_equal_times_do_not_reproduce_a_published_factor_of_about_two_or_more(claim, results):
    assert verdicts(PAPER, claim, results) in ([SAME], [FAIL])


def test_annealing_is_not_judged_where_the_paper_found_no_effect():
    assert verdicts(PAPER, "table2_annealing", table2("arcene")) == []
