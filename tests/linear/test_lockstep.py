"""Several values of C in one pass, against each on its own."""

from itertools import islice

import numpy as np
import pytest
from scipy import sparse

from signfit.linear.fit import solve
from signfit.linear.problem import make_problem
from signfit.linear.solvers.interface import Settings
from signfit.linear.solvers.papers import frank_wolfe, projected_gradient
from signfit.linear.solvers.papers.lockstep import follow_together


@pytest.mark.parametrize("count", [3, 9])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, lambda X: sparse.csr_array(X, dtype=np.float32)])
@pytest.mark.parametrize("solver", [frank_wolfe, projected_gradient])
def test_problems_in_lockstep_take_the_steps_that_they_take_alone(solver, layout, count):
    rng = np.random.default_rng(0)
    X = layout(rng.normal(size=(60, 11)) * (rng.random((60, 11)) < 0.3))
    y, signs = rng.choice([-1, 1], 60), rng.integers(-1, 2, 11)
    problems = [make_problem(X, y, signs, C=C, fit_intercept=False) for C in np.geomspace(0.01, 3, count)]
    pulls, methods = zip(*(solver.begin(problem, Settings()) for problem in problems), strict=True)
    *_, duals = islice(follow_together(pulls, methods), 8)
    for problem, pull, dual in zip(problems, pulls, duals, strict=True):
        alone = solve(problem, solver.__name__.rpartition(".")[2], tol=0, max_iter=8)
        assert pull.best_objective == pytest.approx(alone.objective, rel=1e-10)
        np.testing.assert_allclose(dual, alone.dual, atol=1e-10)
