"""The choice of first methods for a smooth loss with a ridge penalty."""

import math

from signfit.linear.losses.piecewise import PiecewiseQuadratic, SquaredError
from signfit.linear.problem import Problem
from signfit.linear.solvers.auto import admm, dual_ascent
from signfit.linear.solvers.auto.costs import Costs, estimate_costs
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.auto.quasi_newton import QuasiNewton
from signfit.linear.solvers.auto.quasi_newton.limited_memory import LimitedMemory
from signfit.linear.solvers.auto.quasi_newton.sampled_hessian import SampledHessian
from signfit.linear.solvers.interface import Iterate

ROWS_PER_COLUMN = 8
"""The least size of a sample. Its Hessian is then off by about a third, and a step divides the gap by ten."""
MAX_EXPLICIT = 2000
SAMPLED_STEPS = 10
HESSIANS = 1.5
MAX_STEPS = 1000
ADMM_STEPS = 100
"""ADMM takes about as long as this many steps, on the matrices that it suits."""


def _sample_size(problem: Problem, costs: Costs) -> int:
    """All rows where that costs no more than the further steps which a sample would need."""
    spare_steps = SAMPLED_STEPS if isinstance(problem.loss, SquaredError) else 1.5
    size = max(ROWS_PER_COLUMN * problem.d, int(0.6 * costs.gradient / costs.gram_row))
    return problem.n if (problem.n - size) * costs.gram_row < spare_steps * costs.gradient else size


def _explicit_cost(problem: Problem, costs: Costs) -> float:
    """The time of a fit with an explicit Hessian."""
    size, step = _sample_size(problem, costs), costs.gradient + costs.factorisation
    if not isinstance(problem.loss, SquaredError):
        return HESSIANS * size * costs.gram_row + SAMPLED_STEPS * step
    return size * costs.gram_row + (2 if size == problem.n else SAMPLED_STEPS) * step


def run_smooth(best: Incumbent, start: Iterate) -> None:
    """Dual ascent at a small C; else L-BFGS while it is the quicker way, and then an explicit Hessian."""
    problem, costs = best.problem, estimate_costs(best.problem)
    explicit = _explicit_cost(problem, costs)
    if dual_ascent.supports(problem):
        limited = (8 + 8 * math.sqrt(problem.stiffness / problem.loss.gamma)) * costs.gradient
        rival = min(explicit, limited if problem.n < 2 * problem.d else 2 * limited)
        if dual_ascent.expected_passes(best) * costs.sweep < rival:
            dual_ascent.run_dual_ascent(best, start, 2 * rival / costs.sweep)
            start = best.result()
    if best.finished:
        return
    is_square = admm.supports(problem)
    method, budget = QuasiNewton(best, start), min(explicit / costs.gradient, ADMM_STEPS if is_square else MAX_STEPS)
    if budget > 2.5 * SAMPLED_STEPS:
        method.run(LimitedMemory(problem, method.terms), budget)
    if not best.finished and problem.d <= min(MAX_EXPLICIT, problem.n / 2):
        size = _sample_size(problem, costs)
        build_steps = (size * costs.gram_row + 0.5 * costs.gradient) / (costs.gradient + costs.factorisation)
        # Where rows switch between pieces, Newton's method follows them at little cost.
        steps = (1 if isinstance(problem.loss, PiecewiseQuadratic) else 3) * SAMPLED_STEPS
        method.run(SampledHessian(problem, method.terms, size, build_steps), steps)
