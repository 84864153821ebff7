"""A certified fit that costs little where the problem is tiny."""

from typing import NamedTuple

from signfit.linear.certificate import certify
from signfit.linear.fit import solve
from signfit.linear.problem import Problem
from signfit.linear.solvers import few_features
from signfit.linear.solvers.interface import Iterate

# An attempt above this gap ran out of steps. Weights that should be 0 may then be noise, which would rank tied rows.
_FINISHED = 1e-9


class Fit(NamedTuple):
    model: Iterate
    gap: float


def quick_fit(problem: Problem, tol: float, start: Iterate | None = None) -> Fit:
    """The default solver takes over wherever the compiled attempt does not apply or falls short."""
    if few_features.supports(problem):
        model = few_features.attempt(problem, start)
        if (gap := certify(problem, model.coef, model.intercept, model.dual, tol=tol).gap) <= min(tol, _FINISHED):
            return Fit(model, gap)
    solution = solve(problem, tol=tol)
    return Fit(solution.as_start(), solution.gap)
