"""The default solver: optimise over the free variables and the worst violators, certify on all, repeat."""

from typing import NamedTuple

import numpy as np

from signfit.potential.active_set import run_active_set
from signfit.potential.column_descent import ColumnBlock, run_column_descent
from signfit.potential.design import StoredDesign
from signfit.potential.gram import GramCache
from signfit.potential.gram_descent import run_gram_descent
from signfit.potential.optimality import Block, Penalty, is_free
from signfit.potential.problem import Problem, Solution, certify

# How many variables at 0 or at a bound join the free ones in a pass.
_FEWEST_NEWCOMERS, _MOST_NEWCOMERS = 100, 2000
# Beyond the violators, one nearly violating variable joins for this many in the support.
_SUPPORT_PER_EXTRA_NEWCOMER = 8
# The support counts as settled once there is at most one violator for this many in it.
_SUPPORT_PER_VIOLATOR = 20
# While the support is still changing, a large block is solved only until its worst violation has shrunk to this share.
_ROUGH_REDUCTION = 0.1
# Up to this size an exact solve costs less than a pass over the data that it might save.
_SMALL_BLOCK = 256
# BLAS computes about this many entries of Q in the time of one coordinate step on a column.
_PRODUCTS_PER_STEP = 3.0
# Descent on the columns is tried when the block of Q would cost more than this many of its sweeps.
_FEWEST_SWEEPS = 5
# Descent on a block of Q gives way to the active-set method after size² updates divided by this.
_GRAM_DESCENT_DIVISOR = 25
_ACTIVE_SET_ROUNDS_PER_VARIABLE = 10
# Stop after this many passes in a row in which the gap falls by less than 10% and the objective stands still.
_MOST_IDLE_PASSES = 4


class _WorkingSet(NamedTuple):
    indices: np.ndarray
    worst_violation: float
    is_settled: bool


def solve_working_set(
    problem: Problem, tol: float, max_passes: int, start: np.ndarray | None = None, cache: GramCache | None = None
) -> Solution:
    """Stop at a gap of `tol`, after `max_passes` passes, or when rounding errors allow no more progress."""
    design, penalty = problem.design, problem.penalty
    if penalty.epsilon == 0 and problem.is_least_squares:
        left, values, right = design.svd
        alpha = (problem.target @ left / values) @ right * (design.scales != 0)
        if np.abs(alpha).max() <= penalty.C:
            return Solution(alpha, certify(problem, alpha), passes=1)

    cache = cache or GramCache(design)
    columns = design if isinstance(design, StoredDesign) else None
    alpha = np.zeros(design.n_columns) if start is None else start.copy()
    certificate = certify(problem, alpha)
    best_objective, best_gap, idle, passes = certificate.objective, certificate.gap, 0, 0
    while certificate.gap > tol and passes < max_passes and idle < _MOST_IDLE_PASSES:
        noise = problem.gradient_noise(alpha)
        chosen, worst_violation, is_settled = _choose_working_set(alpha, certificate.gradient, penalty, noise)
        # The gap falls about as the violations do, so this reduction aims at a tenth of `tol`.
        size, reduction = len(chosen), max(0.1 * tol / certificate.gap, 1e-16)
        threshold = max(noise, worst_violation * (reduction if is_settled else _ROUGH_REDUCTION))

        if (
            columns is not None
            and size > _SMALL_BLOCK
            and (sweeps := cache.cost(chosen) / size / _PRODUCTS_PER_STEP) > _FEWEST_SWEEPS
        ):
            part = ColumnBlock(*columns.stored(chosen), alpha[chosen], certificate.residual.copy())
            # At any slower rate, computing the block of Q is the cheaper way to `tol`, from here on.
            if not run_column_descent(part, penalty, threshold, slowest_rate=reduction ** (1 / sweeps)):
                columns = None
            alpha[chosen] = part.alpha
        else:
            chosen, gram = cache.block(chosen)
            block = Block(gram, alpha[chosen], certificate.gradient[chosen])
            _solve_block(block, penalty, threshold, noise)
            alpha[chosen] = block.alpha

        certificate = certify(problem, alpha)
        passes += 1
        improved = certificate.objective < best_objective * (1 - 1e-14) or certificate.gap < 0.9 * best_gap
        idle = 0 if improved else idle + 1
        best_objective, best_gap = min(best_objective, certificate.objective), min(best_gap, certificate.gap)
    return Solution(alpha, certificate, max(passes, 1))


def _solve_block(block: Block, penalty: Penalty, threshold: float, noise: float) -> None:
    size = len(block.alpha)
    if size <= _SMALL_BLOCK:
        run_active_set(block, penalty, noise, rounds=_ACTIVE_SET_ROUNDS_PER_VARIABLE * (size + 1))
    elif not run_gram_descent(block, penalty, threshold, budget=size**2 / _GRAM_DESCENT_DIVISOR):
        run_active_set(block, penalty, threshold, rounds=_ACTIVE_SET_ROUNDS_PER_VARIABLE * size)


def _choose_working_set(alpha: np.ndarray, gradient: np.ndarray, penalty: Penalty, noise: float) -> _WorkingSet:
    """The free variables, and the fixed ones that violate the KKT conditions most or come nearest to it."""
    chosen = is_free(alpha, penalty.C)
    # Negative where a fixed variable is optimal. Those nearest to 0 often start to move next.
    violation = np.where(alpha == 0, np.abs(gradient) - penalty.epsilon, np.sign(alpha) * gradient + penalty.epsilon)
    worst = max(violation.max(), np.abs(violation[chosen]).max(initial=0.0))
    fixed, support = np.flatnonzero(~chosen), int(np.count_nonzero(alpha))
    violators = int(np.count_nonzero(violation[fixed] > noise))
    wanted = violators + support // _SUPPORT_PER_EXTRA_NEWCOMER
    newcomers = max(_FEWEST_NEWCOMERS, min(wanted, support, _MOST_NEWCOMERS))
    if len(fixed) > newcomers:
        fixed = fixed[np.argpartition(violation[fixed], -newcomers)[-newcomers:]]
    chosen[fixed] = True
    return _WorkingSet(np.flatnonzero(chosen), float(worst), violators <= support / _SUPPORT_PER_VIOLATOR)
