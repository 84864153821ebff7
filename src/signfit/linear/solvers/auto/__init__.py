"""The default solver. It conditions the problem, and hands it to the methods that suit its loss and penalty."""

from dataclasses import replace

import numpy as np

from signfit.linear.certificate import feasible_dual
from signfit.linear.conditioning import Conditioned, condition
from signfit.linear.problem import Problem
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.auto.multiclass import run_multiclass
from signfit.linear.solvers.auto.single_score import run_single_score
from signfit.linear.solvers.interface import Iterate, Settings


def null_model(problem: Problem) -> tuple[Iterate, np.ndarray]:
    """The feasible weights nearest to 0 with an intercept to suit, and their scores."""
    coef = problem.penalty.project(np.zeros(problem.coef_shape))
    scores, intercept = problem.scores(coef), np.zeros(problem.coef_shape[0]) if problem.multiclass else 0.0
    if problem.fit_intercept:
        offset = scores if problem.offset is not None or coef.any() else None
        intercept = problem.loss.null_intercept(problem.y, problem.cost, offset)
        scores += intercept
    return Iterate(coef, intercept, np.zeros(problem.dual_shape), 0), scores


def _solve_conditioned(problem: Problem, settings: Settings) -> Iterate:
    best = Incumbent(problem, settings)
    null, null_scores = null_model(problem)
    start, null_objective = null, best.offer_model(null.coef, null.intercept, null_scores)
    del null_scores  # as large as the dual
    if settings.start is not None:
        coef, dual = problem.penalty.project(settings.start.coef), feasible_dual(problem, settings.start.dual)
        start = Iterate(coef, settings.start.intercept if problem.fit_intercept else null.intercept, dual, 0)
        if not best.offer_model(coef, start.intercept, problem.scores(coef, start.intercept)) < np.inf:
            start = null
        best.offer_dual(start.dual)
    if not best.finished:
        (run_multiclass if problem.multiclass else run_single_score)(best, start)
    if null_objective <= best.objective * (1 + 1e-14):
        # Weights that the bounds or L1 force to zero should be zero, not rounding noise.
        best.offer_model(null.coef, null.intercept, problem.scores(null.coef, null.intercept))
    return best.result()


def _outward(conditioned: Conditioned, iterate: Iterate) -> Iterate:
    coef, intercept = conditioned.outward(iterate.coef, iterate.intercept)
    return replace(iterate, coef=coef, intercept=intercept)


def solve(problem: Problem, settings: Settings) -> Iterate:
    # A step that overflows is simply not kept: `Incumbent` takes only what improves a bound.
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        conditioned = condition(problem)
        if conditioned.problem is problem:
            return _solve_conditioned(problem, settings)
        if settings.start is not None:
            coef, intercept = conditioned.inward(settings.start.coef, settings.start.intercept)
            settings = replace(settings, start=replace(settings.start, coef=coef, intercept=intercept))
        if (callback := settings.callback) is not None:
            settings = replace(settings, callback=lambda iterate: callback(_outward(conditioned, iterate)))
        return _outward(conditioned, _solve_conditioned(conditioned.problem, settings))
