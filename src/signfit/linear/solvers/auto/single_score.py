"""The choice of methods for a loss with one score: dual ascent while it is the quicker way, then second-order steps."""

import math

import numpy as np

from signfit.linear.losses import PiecewiseQuadratic
from signfit.linear.losses.piecewise import SquaredError
from signfit.linear.problem import Problem
from signfit.linear.solvers.auto import admm, coordinate_descent, dual_ascent, interior_point, quasi_newton
from signfit.linear.solvers.auto.costs import PYTHON_STEP, estimate_costs
from signfit.linear.solvers.auto.dual_ascent import run_dual_ascent
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.auto.interior_point import run_interior_point
from signfit.linear.solvers.auto.newton.method import run_newton
from signfit.linear.solvers.auto.smooth import run_smooth
from signfit.linear.solvers.interface import Iterate

# The constants in this file are rough fits to timings on the benchmark's seven data sets with signs.
NEWTON_STEPS = 25
ROW_BOOKKEEPING = 25
"""The nanoseconds that a Newton step spends on a row besides reading it."""
WIDE_SPARSE_PASSES = 200
NEWTON_STEPS_BEFORE_INTERIOR_POINT = 300
STIFF_WHEN_WIDE = 1e7
INDEPENDENT_ROWS_PASSES = 130
FAR_ROAMING = 1e9
"""Columns that are all but equal can call for weights this many times the usual size."""


def _is_wide_and_sparse(problem: Problem) -> bool:
    return problem.d > 1500 and problem.n > 1000 and problem.X.size < 0.02 * problem.n * problem.d


def _is_short_and_wide(problem: Problem) -> bool:
    return problem.n < problem.d and problem.n**2 * problem.d < 1e8 and problem.d > 50


def _has_pieces(problem: Problem) -> bool:
    return isinstance(problem.loss, PiecewiseQuadratic) and not isinstance(problem.loss, SquaredError)


def _has_independent_rows(problem: Problem) -> bool:
    """The dual is then strictly concave, so the passes of dual ascent depend on the rows' angles and hardly on C."""
    return problem.rows.is_dense and 4 * problem.n < problem.d and _has_pieces(problem)


def _newton_cost(problem: Problem) -> float:
    """The expected time of Newton's method, in passes of dual ascent."""
    if _is_wide_and_sparse(problem):
        return WIDE_SPARSE_PASSES * (1 + 0.4 * math.sqrt(problem.stiffness))
    costs, side = estimate_costs(problem), min(problem.n, problem.d)
    # After the first, a Gram matrix is only updated, for about as many rows again.
    grams = 1.5 * problem.n * costs.gram_row * side / problem.d
    step = (
        costs.gradient
        + ROW_BOOKKEEPING * problem.n
        + 3 * costs.factorisation * (side / problem.d) ** 3
        + 4 * PYTHON_STEP
    )
    return (grams + NEWTON_STEPS * step) / costs.sweep


def _ascent_budget(best: Incumbent) -> float:
    """The passes of dual ascent that are worth trying first."""
    problem, gamma = best.problem, best.problem.loss.gamma
    if not dual_ascent.supports(problem):
        return 0
    if best.small:
        suited = gamma < 0.1 or (problem.n <= 20 and _has_pieces(problem))
        return 1000 if suited and problem.stiffness < 1000 else 0
    newton = _newton_cost(problem)
    if _has_independent_rows(problem):
        return max(newton, INDEPENDENT_ROWS_PASSES)
    if dual_ascent.expected_passes(best) < newton:
        return 2 * newton
    # On nearly orthogonal rows ascent is quick at any C, and Newton's steps are dear.
    return min(newton / 10, 40) if newton > 200 else 0


def _interior_point_comes_first(problem: Problem) -> bool:
    if not problem.penalty.is_strongly_convex and not problem.loss.is_smooth:
        return True  # a linear programme, in part: the undecided rows alone leave the Hessian singular
    if _is_short_and_wide(problem) and problem.stiffness > STIFF_WHEN_WIDE:
        return True  # an all but singular Hessian tells Newton's method little about which bounds hold
    return (
        _has_pieces(problem)
        and _is_wide_and_sparse(problem)
        and problem.stiffness > (1e5 if problem.loss.gamma >= 0.5 else 2e3)
    )


def _run_second_order(best: Incumbent, start: Iterate) -> None:
    problem = best.problem
    if interior_point.supports(problem):
        if not _interior_point_comes_first(problem):
            run_newton(best, start, max_steps=NEWTON_STEPS_BEFORE_INTERIOR_POINT)
        if best.finished or best.gap <= best.settings.tol:
            return
        run_interior_point(best, best.result())
        if not best.finished and best.gap > best.settings.tol and not problem.penalty.is_unit_ridge:
            run_interior_point(best, best.result(), FAR_ROAMING)
        if best.gap <= best.settings.tol * 0.99:
            return
        start = best.result()
    if not best.finished:
        is_hopeless = _is_short_and_wide(problem) and interior_point.supports(problem) and best.gap > 0.1
        run_newton(best, start, max_steps=20 if is_hopeless else math.inf)


def _centre_intercept(best: Incumbent) -> None:
    """The best intercepts of a loss with a kink can form an interval. Take its middle."""
    problem = best.problem
    scores = problem.scores(best.coef)
    intercept = problem.loss.null_intercept(problem.y, problem.cost, scores)
    best.offer_model(best.coef, intercept, np.add(scores, intercept, out=scores))


def run_single_score(best: Incumbent, start: Iterate) -> None:
    """Improve `best` from a feasible start."""
    problem = best.problem
    if coordinate_descent.supports(problem):
        coordinate_descent.run_coordinate_descent(best, start)
        if best.finished or best.gap <= 0.99 * best.settings.tol:
            return
        start = best.result()
    if not best.small and quasi_newton.supports(problem) and not _has_independent_rows(problem):
        run_smooth(best, start)
        # From afar, Newton's method begins on a much smoother loss, for which weights fitted to this one are too large.
        if best.gap < 0.5 or not _has_pieces(problem) or problem.n > 2 * problem.d:
            start = best.result()
    elif budget := min(_ascent_budget(best), best.settings.max_iter / 2):
        last = run_dual_ascent(best, start, budget)
        if best.gap < 0.5:
            start = Iterate(best.coef, best.intercept, last.dual, 0)
    # The squared error needs one Gram matrix in Newton's method too, and then far fewer steps.
    if not best.finished and admm.supports(problem) and not isinstance(problem.loss, SquaredError):
        admm.run_admm(best, start)
        if best.gap < 0.5:
            start = best.result()
    if not best.finished:
        _run_second_order(best, start)
    if best.small and problem.fit_intercept and not problem.loss.is_smooth:
        _centre_intercept(best)
