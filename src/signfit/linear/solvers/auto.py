"""The default solver: dual ascent while it is the quicker way, then Newton's method."""

import numpy as np

from signfit.linear.certificate import feasible_dual
from signfit.linear.incumbent import Incumbent
from signfit.linear.intercept import central_intercept, null_intercept
from signfit.linear.interface import Iterate, Settings
from signfit.linear.losses import ABSOLUTE_ERROR, HINGE, LOGISTIC, SQUARED_ERROR
from signfit.linear.problem import Problem
from signfit.linear.solvers.augmented_newton import refine
from signfit.linear.solvers.dual_ascent import ascend


def _ascent_budget(best: Incumbent) -> float:
    """The passes of dual ascent that are worth trying before Newton's method."""
    problem = best.problem
    if problem.multiclass:
        return 0
    if best.small:
        return 0 if problem.code in (LOGISTIC, SQUARED_ERROR) else 500
    return 50


def solve(problem: Problem, settings: Settings) -> Iterate:
    best = Incumbent(problem, settings)
    null = start = Iterate(best.coef, null_intercept(problem), best.dual, 0)
    null_scores = np.zeros(problem.dual_shape) + null.intercept
    null_objective = best.offer_model(null.coef, null.intercept, null_scores)
    if settings.start is not None:
        intercept = settings.start.intercept if problem.fit_intercept else null.intercept
        start = Iterate(problem.project(settings.start.coef), intercept, feasible_dual(problem, settings.start.dual), 0)
        best.offer_model(start.coef, start.intercept, problem.scores(start.coef, start.intercept))
        best.offer_dual(start.dual)

    budget = min(_ascent_budget(best), settings.max_iter / 2)
    if budget and not best.finished:
        last = ascend(best, start, budget)
        start = Iterate(best.coef, best.intercept, last.dual, 0)
    if not best.finished:
        refine(best, start)

    if null_objective <= best.objective * (1 + 1e-14) and np.any(problem.signs):
        # Weights that the signs force to zero should be zero, not rounding noise.
        best.offer_model(null.coef, null.intercept, null_scores)
    elif best.small and problem.fit_intercept and problem.code in (HINGE, ABSOLUTE_ERROR):
        scores = problem.scores(best.coef)
        intercept = central_intercept(problem, scores)
        best.offer_model(best.coef, intercept, scores + intercept)
    return best.result()
