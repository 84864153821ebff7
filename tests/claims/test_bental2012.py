from dataclasses import replace
from itertools import combinations

import numpy as np
from claim_helpers import FAIL, PASS, SAME, Results, around, each_case, explanations, verdicts

from signfit.report.claims import NOT_RUN
from signfit.robust.prediction import ERRORS
from signfit.studies.base import CAPPED, SOLVED
from signfit.studies.robust import bental2012

PAPER = "bental2012"
FEW_FEATURES = {"dimensions": [2, 8]}
# The classes of Table 3's nine pairs.
CLASSES = ["b.18.1", "b.80.1", "c.108.1", "c.2.1", "c.37.1", "c.55.1", "c.55.3", "c.66.1", "c.68.1", "d.58.4", "d.92.1"]
PAIRS = list(combinations(CLASSES, 2))


def kappa(lead=10.0, noise=0.1, libsvm=10.0, **settings):
    """In points. USSVM's robust error is 10 throughout, and so is the nominal SVM's below the largest κ."""
    errors = {(0, "libsvm"): libsvm} | {(k, method): 10 for k in (0, 1, 5) for method in ("robust", "nominal")}
    errors[5, "nominal"] = around(10 + lead, noise)
    scores = [
        {"task": "beta", "repeat": repeat, "kappa": k, "method": method, "test_items": 50, "robust_error": error / 100}
        for (k, method), own in errors.items()
        for repeat, error in enumerate(np.broadcast_to(own, 6))
    ]
    return Results("robust_kappa", {"scores": scores}, settings={"noise": ["beta"], "kappa": [0, 1, 5]} | settings)


def tuned(places, **accuracies):
    """For each measure, the percent of USSVM, RSVM and the nominal SVM, each one value or one for each place."""
    return [
        place | {"method": method, "tuned_for": measure, "test_items": 50, measure: 1 - percent / 100}
        for measure in ERRORS
        for method, own in zip(
            ("robust", "chance", "nominal", "mean_kernel"),
            (*accuracies.get(measure.removesuffix("_error"), (70, 70, 70)), 50),
            strict=True,
        )
        for place, percent in zip(places, np.broadcast_to(own, len(places)), strict=True)
    ]


class MethodsResults(Results):
    """Of one of the paper's two experiments on that study."""

    def run(self, paper, **options):
        name = "bental_solvers" if "solver_repeats" in self.settings else "bental_methods"
        return replace(super().run(paper, **options), name=name)


def methods(settings=None, **accuracies):
    places = [{"task": "beta", "repeat": repeat, "split": 0, "seconds": 1.0, "status": SOLVED} for repeat in range(6)]
    settings = {"noise": ["beta"]} | (settings or {})
    return MethodsResults("robust_methods", {"scores": tuned(places, **accuracies)}, settings=settings)


def solvers(socp=20.0, rsvm=20.0, socp_errors=(0.1, 0.1), socp_status=(SOLVED, SOLVED)):
    """Two fits. FSS takes 1 s for each, and has a robust error of 0.1."""
    results, plain = methods({"repeats": 2, "solver_repeats": 2, "per_class": 50}), ((0.1, 0.1), (SOLVED, SOLVED))
    fits = {
        "robust_fss": (1, *plain),
        "robust_socp": (socp, socp_errors, socp_status),
        "chance_restarted": (rsvm, *plain),
    }
    results.tables["scores"] += [
        {"task": "beta", "repeat": repeat, "split": 0, "tuned_for": "robust_error", "method": method}
        | {"seconds": seconds, "robust_error": errors[repeat], "status": statuses[repeat]}
        for method, (seconds, errors, statuses) in fits.items()
        for repeat in range(2)
    ]
    return results


def slopes(adaptive=-3.0, printed=-0.1, printed_stages=0):
    scores = {"method": ["adaptive", "printed"], "last_slope": [adaptive, printed], "stages": [9, printed_stages]}
    scores |= {"per_class": 50, "dimension": 4, "steps": 1000, "duality_gap": 1e-3}
    return Results("robust_convergence", {"scores": scores})


def scaling(fss=10.0, socp=200.0, capped=None, time_cap=1200):
    """Seconds at 3,000 items. At 100 items, all solvers are equally fast."""
    seconds = {(100, "auto"): 1, (100, "fss"): 1, (100, "socp"): 1, (3000, "auto"): 1}
    scores = [
        {"n_kernels": 10, "items": items, "method": method, "seconds": time}
        | {"status": CAPPED if (items, method) == (3000, capped) else SOLVED}
        for (items, method), time in (seconds | {(3000, "fss"): fss, (3000, "socp"): socp}).items()
    ]
    return Results("robust_scaling", {"scores": scores}, settings={"time_cap": time_cap})


def proteins(rescaled=None, **accuracies):
    """`rescaled` has the accuracies under a second reading."""
    readings, scores = {"printed": accuracies} | ({"rescaled": rescaled} if rescaled else {}), []
    for reading, own in readings.items():
        places = [{"task": f"{a} vs {b}", "first_class": a, "second_class": b, "reading": reading} for a, b in PAIRS]
        scores += tuned(places, **own)
    return Results("robust_structures", {"scores": scores}, settings={"readings": list(readings)})


def where(name, inside, outside):
    """A value for each pair, by whether it holds this class."""
    return np.array([inside if name in pair else outside for pair in PAIRS])


def on_first(count, inside, outside):
    return np.where(np.arange(len(PAIRS)) < count, inside, outside)


def table2(measure, enough, too_little):
    """The two leads over the nominal SVM lie on either side of half the published one."""
    return [
        (PASS, "half the published lead", proteins(**{measure: (30 + enough, 31, 30)})),
        (SAME, "less than that", proteins(**{measure: (30 + too_little, 31, 30)})),
        (SAME, "RSVM is below the nominal SVM", proteins(**{measure: (50, 29, 30)})),
        (FAIL, "behind", proteins(**{measure: (29, 31, 30)})),
        # A t-test that took the 55 pairs for independent would find this lead of 10 points clear.
        (FAIL, "within the noise of the classes", proteins(**{measure: (where("c.2.1", 85, 30), 31, 30)})),
    ]


def rate(method):
    return [
        (PASS, "a slope of -2", slopes(**{method: -2.0})),
        (SAME, "of -1", slopes(**{method: -1.0})),
        (FAIL, "flatter", slopes(**{method: -0.9})),
        (FAIL, "no slope", slopes(**{method: np.nan})),
    ]


def race(rival):
    return [
        (PASS, "10 times", solvers(**{rival: 10})),
        (SAME, "9 times", solvers(**{rival: 9})),
        (FAIL, "slower", solvers(**{rival: 0.5})),
        (FAIL, "within the noise", solvers(**{rival: 1.2})),
    ]


def by_readings(measure):
    ahead, level = {measure: (60, 40, 30)}, {measure: (41, 40, 39)}
    return [
        (True, "it holds under another reading", proteins(ahead, **level)),
        (False, "it holds under the first only", proteins(level, **ahead)),
    ]


VERDICTS = {
    "kappa_zero": [
        (PASS, "within half a point of libsvm", kappa(libsvm=10.4)),
        (FAIL, "libsvm errs more", kappa(libsvm=10.6)),
        (FAIL, "libsvm errs less", kappa(libsvm=9.4)),
    ],
    "robustness": [
        (PASS, "over 5 points", kappa(5.1)),
        (SAME, "a smaller lead", kappa(4.9)),
        (FAIL, "behind", kappa(-5)),
        (FAIL, "within the noise", kappa(6, noise=10)),
    ],
    "solvers_agree": [
        (PASS, "within a point", solvers(socp_errors=(0.109, 0.091))),
        (PASS, "a capped fit is left out", solvers(socp_errors=(0.1, 0.5), socp_status=(SOLVED, CAPPED))),
        (FAIL, "differences do not cancel", solvers(socp_errors=(0.12, 0.08))),
    ],
    "nominal_rule": [
        (PASS, "all above 90%", methods(nominal=(91, 92, 93))),
        (PASS, "an interval reaches 90%", methods(nominal=(around(88, 3), 92, 93))),
        (FAIL, "it does not", methods(nominal=(91, around(88, 1), 93))),
        (FAIL, "noise cannot lift 84%", methods(nominal=(91, 92, around(84, 15)))),
    ],
    "beats_rsvm": [
        (PASS, "ahead, and less so by vote", methods(robust=(72, 70, 50), majority=(81, 80, 50))),
        (SAME, "more so by vote", methods(robust=(72, 70, 50), majority=(83, 80, 50))),
        (SAME, "under a point", methods(robust=(70.9, 70, 50))),
        (FAIL, "behind", methods(robust=(68, 70, 50))),
        (FAIL, "within the noise", methods(robust=(around(72, 5), 70, 50))),
    ],
    "faster_than_socp": race("socp"),
    "faster_than_rsvm": race("rsvm"),
    "rate_adaptive": rate("adaptive"),
    "rate_printed": rate("printed"),
    "scales_better": [
        (PASS, "15 times", scaling(socp=150)),
        (PASS, "a capped fit counts as the cap", scaling(socp=1200, capped="socp")),
        (SAME, "14 times", scaling(socp=140)),
        (FAIL, "only the smaller size counts if FSS is capped", scaling(capped="fss")),
        (FAIL, "within the noise", scaling(socp=12)),
    ],
    "three_thousand": [
        (PASS, "in 20 minutes", scaling(fss=1200)),
        (FAIL, "in more", scaling(fss=1300, time_cap=2000)),
        (FAIL, "stopped at 20 minutes", scaling(fss=1200, capped="fss")),
        (NOT_RUN, "stopped sooner", scaling(fss=60, capped="fss", time_cap=60)),
    ],
    "proteins_robust": [*table2("robust", 7.5, 7.3), (SAME, "RSVM is the best", proteins(robust=(50, 51, 30)))],
    "proteins_majority": [*table2("majority", 7.5, 7.3), (PASS, "RSVM is the best", proteins(majority=(50, 51, 30)))],
    "proteins_nominal": table2("nominal", 4.7, 4.5),
    "listed_pairs": [
        (PASS, "ahead on all nine, by half the published lead", proteins(robust=(34.6, 30, 20))),
        (SAME, "by less", proteins(robust=(34.4, 30, 20))),
        (SAME, "a tie on one", proteins(robust=(where("b.18.1", 30, 40), 30, 20))),
        (FAIL, "behind", proteins(robust=(29, 30, 20))),
        (FAIL, "within the noise", proteins(robust=(where("c.66.1", 55, 25), 30, 20))),
    ],
    "pairs_rsvm": [
        (PASS, "on 28 of 55 pairs", proteins(robust=(on_first(28, 36, 34), 30, 20))),
        (SAME, "on 27, and by exactly 5 points on the rest", proteins(robust=(on_first(27, 36, 35), 30, 20))),
        (FAIL, "behind", proteins(robust=(29, 30, 20))),
        (FAIL, "within the noise", proteins(robust=(where("c.2.1", 85, 30), 30, 20))),
    ],
    "pairs_svm": [
        (PASS, "on 34 of 55 pairs", proteins(robust=(on_first(34, 36, 34), 30, 20))),
        (SAME, "on exactly 60%", proteins(robust=(on_first(33, 36, 35), 30, 20))),
        (FAIL, "behind", proteins(robust=(19, 10, 20))),
        (FAIL, "within the noise", proteins(robust=(where("c.2.1", 85, 20), 10, 20))),
    ],
}
EVIDENCE = {
    "robustness": [
        (True, "it holds with few features", kappa(**FEW_FEATURES)),
        (False, "the lead is small there too", kappa(2, **FEW_FEATURES)),
        (None, "the main run", kappa()),
    ],
    "beats_rsvm": [
        (True, "it holds with few features", methods(FEW_FEATURES, robust=(72, 70, 50))),
        (False, "there is no lead there either", methods(FEW_FEATURES)),
        (None, "the main run", methods(robust=(72, 70, 50))),
    ],
    "nominal_rule": [
        (True, "the training kernel reaches 90%", methods(effective=(91, 92, 93))),
        (False, "it does not", methods(nominal=(91, 92, 93))),
        (None, "the small run that times the solvers", solvers()),
    ],
    "rate_printed": [
        (True, "adaptive steps have the rate", slopes()),
        (False, "they do not", slopes(adaptive=-1.5)),
        (None, "the first stage ended", slopes(printed_stages=1)),
    ],
    "faster_than_socp": [
        (True, "10 times with more items", scaling(socp=100)),
        (False, "9 times", scaling(socp=90)),
    ],
    **{f"proteins_{measure}": by_readings(measure) for measure in ("robust", "majority", "nominal")},
    **dict.fromkeys(["listed_pairs", "pairs_rsvm", "pairs_svm"], by_readings("robust")),
}


@each_case(VERDICTS)
def test_verdict(claim, expected, results):
    assert verdicts(PAPER, claim, results) == [expected]


@each_case(EVIDENCE)
def test_evidence(claim, expected, results):
    assert explanations(PAPER, claim, results) is expected


def test_only_the_first_reading_is_judged():
    assert verdicts(PAPER, "proteins_robust", proteins({"robust": (90, 40, 30)}, robust=(29, 31, 30))) == [FAIL]


def test_results_of_the_first_release_are_judged_alike():
    for results, make_older in (
        (proteins(robust=(50, 40, 30)), lambda scores: scores.drop(columns="reading")),
        (slopes(), lambda scores: scores.rename(columns={"last_slope": "late_slope"})),
    ):
        run = results.run(PAPER)
        older = replace(run, tables={"scores": make_older(run.scores)})
        assert list(bental2012.judge(older)) == list(bental2012.judge(run))
        assert list(bental2012.explain(older)) == list(bental2012.explain(run))
        assert bental2012.finding(older) == bental2012.finding(run)


def test_the_finding_counts_the_noise_laws_with_a_clear_lead():
    assert "a clear lead under 1 of 1" in bental2012.finding(kappa(6).run(PAPER))
    assert "a clear lead under 0 of 1" in bental2012.finding(kappa(6, noise=10).run(PAPER))
