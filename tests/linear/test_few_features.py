"""The compiled solver of tiny problems, against the default one."""

import numpy as np
import pytest
from scipy import sparse

from signfit.linear.certificate import certify
from signfit.linear.fit import solve
from signfit.linear.problem import make_problem
from signfit.linear.solvers import few_features
from signfit.studies.linear.small_sample.quick_fit import quick_fit

SMOOTH = ["logistic", "smoothed_hinge", "squared_hinge", "squared_error"]
SIGNS = np.array([1, 1, -1, -1, 0])


def example(seed, rows):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 5))
    X[0] = 0
    return X, np.resize([1.0, -1.0], rows), rng.uniform(0.2, 1, rows)


@pytest.mark.parametrize("rows", [4, 30])
@pytest.mark.parametrize(
    ("loss", "fit_intercept"),
    [(loss, True) for loss in SMOOTH] + [(loss, False) for loss in [*SMOOTH, "hinge", "absolute_error"]],
)
def test_an_attempt_reaches_the_optimum(loss, fit_intercept, rows):
    for seed in range(5):
        X, y, weights = example(seed, rows)
        options = {"loss": loss, "sample_weight": weights, "fit_intercept": fit_intercept}
        start = None
        for signs in None, SIGNS:
            problem = make_problem(X, y, signs, **options)
            assert few_features.supports(problem)
            model = start = few_features.attempt(problem, start)
            assert certify(problem, model.coef, model.intercept, model.dual).gap < 1e-6
            np.testing.assert_allclose(model.coef, solve(problem, tol=1e-11).coef, atol=1e-4)


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        (sparse.csr_array, {}),
        (np.asarray, {"fit_intercept": True}),
        (np.asarray, {"C": 1e6}),
        (np.asarray, {"low": -0.1}),
    ],
)
def test_a_quick_fit_is_certified_where_the_attempt_is_not(layout, options):
    X, y, _ = example(0, 30)
    assert quick_fit(make_problem(layout(X), y, SIGNS, **{"fit_intercept": False} | options), 1e-6).gap <= 1e-6
