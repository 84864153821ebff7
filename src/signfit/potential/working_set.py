"""The default solver: optimise over the free variables and the worst violators, certify on all, repeat."""

import numpy as np

from signfit.potential.active_set import minimise_block
from signfit.potential.coordinate import descend
from signfit.potential.gram import GramCache
from signfit.potential.optimality import violations
from signfit.potential.problem import Problem, Solution, certify

_FEWEST_NEWCOMERS, _MOST_NEWCOMERS = 100, 2000
# Up to this size an exact solve costs less than a pass over the data that it might save.
_SMALL_BLOCK = 256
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
    alpha = np.zeros(design.n_columns) if start is None else start.copy()
    rates = np.empty(design.n_columns)
    certificate = certify(problem, alpha)
    best_objective, best_gap, idle, passes = certificate.objective, certificate.gap, 0, 0
    while certificate.gap > tol and passes < max_passes and idle < _PATIENCE:
        worst = rates[violations(alpha, certificate.gradient, epsilon, C, rates)]
        floor = problem.noise(alpha)
        is_free = (alpha != 0) & (np.abs(alpha) < C)
        newcomers = np.flatnonzero((rates > floor) & ~is_free)
        room = int(np.clip(np.count_nonzero(alpha), _FEWEST_NEWCOMERS, _MOST_NEWCOMERS))
        settled = len(newcomers) <= room / 20
        if len(newcomers) > room:
            newcomers = newcomers[np.argpartition(rates[newcomers], -room)[-room:]]
        chosen = np.union1d(np.flatnonzero(is_free), newcomers)
        if len(chosen) == 0:
            break

        chosen, gram = cache.block(chosen)
        part, gradient, size = alpha[chosen], certificate.gradient[chosen], len(chosen)
        # While the support is still changing, a rough solve of a large block is as good as an exact one.
        threshold = max(floor, worst * (min(0.1, 0.1 * tol / certificate.gap) if settled else 0.1))
        if size <= _SMALL_BLOCK:
            minimise_block(gram, part, gradient, epsilon, C, floor, rounds=10 * size + 10)
        elif not descend(gram, part, gradient, epsilon, C, threshold, budget=size**2 / 25):
            minimise_block(gram, part, gradient, epsilon, C, threshold, rounds=10 * size)
        alpha[chosen] = part

        certificate = certify(problem, alpha)
        passes += 1
        improved = certificate.objective < best_objective * (1 - 1e-14) or certificate.gap < 0.9 * best_gap
        idle = 0 if improved else idle + 1
        best_objective, best_gap = min(best_objective, certificate.objective), min(best_gap, certificate.gap)
    return Solution(alpha, certificate, max(passes, 1))
