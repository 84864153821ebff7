"""The default solver: optimise over the free variables and the worst violators, certify on all, repeat."""

import numpy as np

from signfit.potential.active_set import minimise_block
from signfit.potential.column_descent import descend_on_columns
from signfit.potential.design import DenseDesign
from signfit.potential.gram import GramCache
from signfit.potential.gram_descent import descend_on_gram
from signfit.potential.problem import Problem, Solution, certify

_FEWEST_NEWCOMERS, _MOST_NEWCOMERS = 100, 2000
# Up to this size an exact solve costs less than a pass over the data that it might save.
_SMALL_BLOCK = 256
# BLAS computes about this many entries of Q in the time of one coordinate step on a column.
_PRODUCTS_PER_STEP = 3.0
_PATIENCE = 4


def solve_working_set(
    problem: Problem, tol: float, max_passes: int, start: np.ndarray | None = None, cache: GramCache | None = None
) -> Solution:
    """Stop at a gap of `tol`, after `max_passes` passes, or when rounding errors allow no more progress."""
    design, epsilon, C = problem.design, problem.epsilon, problem.C
    if epsilon == 0 and problem.is_least_squares:
        left, values, right = design.svd
        alpha = (problem.target @ left / values) @ right * (design.scales != 0)
        if np.abs(alpha).max() <= C:
            return Solution(alpha, certify(problem, alpha), passes=1)

    cache = cache or GramCache(design)
    columns = design.columns if isinstance(design, DenseDesign) else None
    alpha = np.zeros(design.n_columns) if start is None else start.copy()
    certificate = certify(problem, alpha)
    best_objective, best_gap, idle, passes = certificate.objective, certificate.gap, 0, 0
    while certificate.gap > tol and passes < max_passes and idle < _PATIENCE:
        floor = problem.noise(alpha)
        chosen, worst, settled = _choose(alpha, certificate.gradient, epsilon, C, floor)
        size, reduction = len(chosen), max(0.1 * tol / certificate.gap, 1e-16)
        # While the support is still changing, a rough solve of a large block is as good as an exact one.
        threshold = max(floor, worst * (reduction if settled else 0.1))

        if (
            columns is not None
            and size > _SMALL_BLOCK
            and (sweeps := cache.cost(chosen) / size / _PRODUCTS_PER_STEP) > 5
        ):
            part, residual = alpha[chosen], certificate.residual.copy()
            # At any slower rate, computing the block of Q is the cheaper way to `tol`, from here on.
            if not descend_on_columns(
                columns, chosen, part, residual, epsilon, C, threshold, reduction ** (1 / sweeps)
            ):
                columns = None
        else:
            chosen, gram = cache.block(chosen)
            part, gradient = alpha[chosen], certificate.gradient[chosen]
            if size <= _SMALL_BLOCK:
                minimise_block(gram, part, gradient, epsilon, C, floor, rounds=10 * size + 10)
            elif not descend_on_gram(gram, part, gradient, epsilon, C, threshold, budget=size**2 / 25):
                minimise_block(gram, part, gradient, epsilon, C, threshold, rounds=10 * size)
        alpha[chosen] = part

        certificate = certify(problem, alpha)
        passes += 1
        improved = certificate.objective < best_objective * (1 - 1e-14) or certificate.gap < 0.9 * best_gap
        idle = 0 if improved else idle + 1
        best_objective, best_gap = min(best_objective, certificate.objective), min(best_gap, certificate.gap)
    return Solution(alpha, certificate, max(passes, 1))


def _choose(
    alpha: np.ndarray, gradient: np.ndarray, epsilon: float, C: float, floor: float
) -> tuple[np.ndarray, float, bool]:
    """The working set, the largest KKT violation, and whether few fixed variables still want to move."""
    is_free = (alpha != 0) & (np.abs(alpha) < C)
    # Negative where a fixed variable is content. Those closest to moving come along, as they often move next.
    urge = np.where(alpha == 0, np.abs(gradient) - epsilon, np.sign(alpha) * gradient + epsilon)
    worst = max(urge.max(), np.abs(urge[is_free]).max(initial=0.0))
    fixed, support = np.flatnonzero(~is_free), int(np.count_nonzero(alpha))
    violators = int(np.count_nonzero(urge[fixed] > floor))
    room = max(_FEWEST_NEWCOMERS, min(violators + support // 8, support, _MOST_NEWCOMERS))
    if len(fixed) > room:
        fixed = fixed[np.argpartition(urge[fixed], -room)[-room:]]
    is_free[fixed] = True
    return np.flatnonzero(is_free), float(worst), violators <= support / 20
