"""The default solver: dual ascent while it is the quicker way, then Newton's method."""

import math
from dataclasses import replace

import numpy as np

from signfit.linear.centring import centred, large_offset, shifted
from signfit.linear.certificate import feasible_dual
from signfit.linear.incumbent import Incumbent
from signfit.linear.intercept import central_intercept, null_intercept
from signfit.linear.interface import Iterate, Settings
from signfit.linear.losses import ABSOLUTE_ERROR, HINGE, LOGISTIC, SQUARED_ERROR, dual_curvature
from signfit.linear.newton.gram import SCATTER_SLOWDOWN
from signfit.linear.problem import Problem
from signfit.linear.solvers.augmented_newton import refine
from signfit.linear.solvers.dual_ascent import ROW_OVERHEAD, ascend
from signfit.linear.solvers.interior_point import follow_path

MAX_COPIED_ENTRIES = 2e7
"""The interior-point method copies X, so it is kept from larger problems."""


def _is_wide_and_sparse(problem: Problem) -> bool:
    return problem.d > 1500 and problem.n > 1000 and problem.X.size < 0.02 * problem.n * problem.d


def _ascent_budget(best: Incumbent) -> float:
    """The passes of dual ascent that are worth trying first. The constants are rough fits to timings."""
    problem = best.problem
    if problem.multiclass:
        return 0
    gamma = dual_curvature(problem.code, problem.smoothing)
    if best.small:
        suited = gamma < 0.1 or (problem.n <= 20 and problem.code != LOGISTIC and problem.code != SQUARED_ERROR)
        return 1000 if suited and problem.stiffness < 1000 else 0
    expected = (4 + 4 * problem.stiffness / max(gamma, 0.7)) * math.log(max(best.target, 1e-16)) / math.log(1e-4)

    entries, side = problem.X.size / problem.n, min(problem.n, problem.d)
    if _is_wide_and_sparse(problem):
        step = 10 + 4 * math.sqrt(problem.stiffness)
    else:
        gram = min(entries**2, problem.d * side / SCATTER_SLOWDOWN) + 2 * side**3 / problem.n / SCATTER_SLOWDOWN
        step = 0.5 + gram / (2 * entries + 3 * ROW_OVERHEAD)
    newton = step * (2 if problem.code == SQUARED_ERROR else 5 if gamma >= 0.5 else 20)
    if problem.n > 20 * problem.d:
        # After the first, a Gram matrix is only updated.
        newton = min(newton, 20 + 1.25 * step)
    if expected < newton:
        return 2 * newton
    # On nearly orthogonal rows ascent is quick at any C, and Newton's steps are dear.
    return min(newton / 10, 40) if newton > 200 else 0


def _finish(best: Incumbent, start: Iterate) -> None:
    problem = best.problem
    has_path = not problem.multiclass and problem.code not in (LOGISTIC, SQUARED_ERROR)
    has_path = has_path and problem.X.size <= MAX_COPIED_ENTRIES
    gamma = dual_curvature(problem.code, problem.smoothing)
    path_first = _is_wide_and_sparse(problem) and problem.stiffness > (1e5 if gamma >= 0.5 else 2e3)
    if has_path and path_first:
        follow_path(best)
    elif has_path:
        refine(best, start, max_steps=300)
        if best.finished or best.gap <= best.settings.tol:
            return
        follow_path(best)
        start = best.result()
    if not best.finished:
        refine(best, start)


def _solve(problem: Problem, settings: Settings) -> Iterate:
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
        if best.gap < 0.5:
            start = Iterate(best.coef, best.intercept, last.dual, 0)
    if not best.finished:
        _finish(best, start)

    if null_objective <= best.objective * (1 + 1e-14) and np.any(problem.signs):
        # Weights that the signs force to zero should be zero, not rounding noise.
        best.offer_model(null.coef, null.intercept, null_scores)
    elif best.small and problem.fit_intercept and problem.code in (HINGE, ABSOLUTE_ERROR):
        scores = problem.scores(best.coef)
        intercept = central_intercept(problem, scores)
        best.offer_model(best.coef, intercept, scores + intercept)
    return best.result()


def solve(problem: Problem, settings: Settings) -> Iterate:
    # A step that overflows is simply not kept: `Incumbent` takes only what improves a bound.
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        mean = large_offset(problem)
        if mean is None:
            return _solve(problem, settings)
        if settings.start is not None:
            settings = replace(settings, start=shifted(settings.start, mean))
        if (callback := settings.callback) is not None:
            settings = replace(settings, callback=lambda iterate: callback(shifted(iterate, -mean)))
        return shifted(_solve(centred(problem, mean), settings), -mean)
