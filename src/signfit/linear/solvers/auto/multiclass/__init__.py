"""The choice of methods for a loss with one score a class: first-order steps while they are the quicker way."""

from signfit.linear.problem import Problem
from signfit.linear.solvers.auto import admm
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.auto.multiclass.budget import Budget
from signfit.linear.solvers.auto.multiclass.dual_ascent import run_dual_ascent
from signfit.linear.solvers.auto.multiclass.envelope import MulticlassEnvelope
from signfit.linear.solvers.auto.multiclass.interior_point import run_interior_point
from signfit.linear.solvers.auto.multiclass.quasi_newton import run_quasi_newton
from signfit.linear.solvers.auto.newton.method import run_newton
from signfit.linear.solvers.interface import Iterate

MAX_SIDE = 4000
"""The largest matrix that the interior-point method factorises: 128 MB."""
MAX_INTERIOR_ENTRIES = 2e7
"""It also copies X, and holds about twenty arrays in the shape of the dual."""

# Costs are in nanoseconds on the benchmark's machine, from rough fits to timings. Only their ratios matter.
PRODUCT_FLOP = 1 / 30
INTERIOR_STEPS, NEWTON_STEPS = 20, 8
ADMM_IN_QUASI_NEWTON_PASSES, ADMM_IN_ASCENT_PASSES = 200, 40
FEWEST_PASSES = 30
"""A first-order method is not started with a smaller budget."""
NEWTON_STEPS_BEFORE_INTERIOR_POINT = 30
FAR_REACH = 1e6
"""Nearly equal columns without a ridge can have huge weights that cancel. A second attempt looks that far out."""


def _interior_point_fits(problem: Problem) -> bool:
    (n, classes), d = problem.dual_shape, problem.d
    side = classes * (d + 1 if d < 2 * n else n)
    return side <= MAX_SIDE and n * (d + 10 * classes) <= MAX_INTERIOR_ENTRIES


def _interior_step_cost(problem: Problem) -> float:
    (n, classes), d = problem.dual_shape, problem.d
    side = classes * min(d + 1, 2 * n)
    return PRODUCT_FLOP * (n + side / 3) * side**2 + 500 * classes * (n + d) + 1e6


def _first_order_passes(problem: Problem) -> float:
    """The passes of the first-order method that cost as much as a second-order solution."""
    (n, classes), d, entries = problem.dual_shape, problem.d, problem.X.size
    if admm.supports(problem):
        return ADMM_IN_QUASI_NEWTON_PASSES if problem.loss.is_smooth else ADMM_IN_ASCENT_PASSES
    if not problem.loss.is_smooth:
        return INTERIOR_STEPS * _interior_step_cost(problem) / (classes * (1.5 * entries + 80 * n) + 2e5)
    one_pass = classes * ((0.15 if problem.rows.is_dense else 0.8) * entries + 10 * n + 60 * d) + 2e5
    by_conjugate_gradients = PRODUCT_FLOP * classes * (n + d / 3) * d**2 + 60 * one_pass
    return NEWTON_STEPS * min(_interior_step_cost(problem), by_conjugate_gradients) / one_pass


def _run_first_order(best: Incumbent, start: Iterate) -> Iterate:
    """Returns the point from which Newton's method should go on."""
    passes = min(_first_order_passes(best.problem), best.settings.max_iter / 4)
    if best.small or (passes < FEWEST_PASSES and passes < best.settings.max_iter / 4):
        return start
    (run_quasi_newton if best.problem.loss.is_smooth else run_dual_ascent)(best, start, Budget(best, passes))
    return best.result()


def run_multiclass(best: Incumbent, start: Iterate) -> None:
    """Improve `best` from a feasible start."""
    problem, tol = best.problem, 0.99 * best.settings.tol
    given, start = start, _run_first_order(best, start)
    if not best.finished and admm.supports(problem):
        admm.run_admm(best, start if best.gap < 0.5 else given)
        start = best.result()
    if not best.finished and _interior_point_fits(problem):
        # On wide data the interior-point method's steps are the cheaper ones.
        newton_first = problem.loss.is_smooth and (best.small or problem.d < 2 * problem.n)
        if newton_first:
            run_newton(best, start, MulticlassEnvelope, NEWTON_STEPS_BEFORE_INTERIOR_POINT)
        if not (best.finished or (newton_first and best.gap <= tol)):
            run_interior_point(best)
        if not best.finished and best.gap > 0.1 and not problem.penalty.is_strongly_convex:
            run_interior_point(best, reach=FAR_REACH)
        if not (best.finished or best.gap <= tol):
            run_newton(best, best.result(), MulticlassEnvelope, NEWTON_STEPS_BEFORE_INTERIOR_POINT)
    elif not best.finished:
        run_newton(best, start, MulticlassEnvelope)
