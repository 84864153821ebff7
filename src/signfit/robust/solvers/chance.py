"""The chance-constrained SVM of §3 (RSVM): min ½ vᵀK̄v + ½ c √(νᵀβν) − Σα, with ν = α² and c = √(2 log(1/ε))."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.robust.certificate import best_intercept
from signfit.robust.kernel_set import KernelSet
from signfit.robust.problem import coef_bounds
from signfit.robust.projection import project_zero_sum
from signfit.robust.solvers.smo import BoxProgram, run_smo

CHANCE_TOL = 1e-4
_MOST_ROUNDS = 1000
# Each round moves the ridge by a share of the way to its new value. The share shrinks whenever the violation rises.
_FIRST_SHARE, _SHRINKAGE, _SMALLEST_SHARE = 0.6, 0.7, 0.1
# Each SVM is solved until its own violation is this many times below the problem's, or for this many steps an item.
_TIGHTENING, _STEPS_PER_ITEM = 4, 200


class EntryStatistics(NamedTuple):
    mean: np.ndarray
    """Of the base kernels."""
    beta: np.ndarray
    """β of Theorem 1, from the range of each entry about that mean."""


class ChanceProblem(NamedTuple):
    statistics: EntryStatistics
    labels: np.ndarray
    C: float
    epsilon: float


class _Penalty(NamedTuple):
    """½ weight √(νᵀβν)."""

    beta: np.ndarray
    weight: float


class ChanceSolution(NamedTuple):
    coef: np.ndarray
    intercept: float
    objective: float
    violation: float
    """Of the first-order conditions, in units of the margin. The problem is not convex, so there is no gap."""
    rounds: int


class ChanceGrid(NamedTuple):
    """The distinct solutions, one a row."""

    coefs: np.ndarray
    intercepts: np.ndarray
    violations: np.ndarray
    order: np.ndarray
    """The row of each setting, with ε varying fastest."""


def entry_statistics(kernels: KernelSet) -> EntryStatistics:
    packed = kernels.packed
    mean = packed.mean(axis=0, dtype=np.float64)
    lowest, highest = packed.min(axis=0) - mean, packed.max(axis=0) - mean
    half_width = (highest - lowest) / 2
    offset = np.divide(np.abs(highest + lowest) / 2, half_width, out=np.zeros_like(mean), where=half_width > 0)
    return EntryStatistics(kernels.unpack(mean), kernels.unpack(half_width**2 * variance_factor(offset)))


def variance_factor(offset: np.ndarray) -> np.ndarray:
    """γ² of Theorem 1, in closed form: μ̂ / artanh μ̂."""
    inside = np.clip(np.abs(offset), 1e-9, 1 - 1e-16)
    return np.where(np.abs(offset) < 1, inside / np.arctanh(inside), 0.0)


def mean_kernel_weights(n_base: int) -> np.ndarray:
    """The weights of the nominal and the base kernels in the mean that this method trains on."""
    return np.concatenate(([0.0], np.full(n_base, 1 / n_base)))


def solve_chance(
    problem: ChanceProblem, start: np.ndarray, tol: float = CHANCE_TOL, max_rounds: int = _MOST_ROUNDS
) -> ChanceSolution:
    """A stationary point, reached from the feasible `start`."""
    coef = start.copy()
    program = BoxProgram(problem.statistics.mean, problem.labels, *coef_bounds(problem.labels, problem.C))
    penalty = _Penalty(problem.statistics.beta, float(_penalty_weight(problem.epsilon)))
    return ChanceSolution(coef, *_alternate(program, penalty, coef, tol, max_rounds))


def solve_grid(
    statistics: EntryStatistics, labels: np.ndarray, costs: Sequence[float], epsilons: Sequence[float]
) -> ChanceGrid:
    """A stationary point for each C, in falling order, and each ε, from that of the ε before it."""
    weights = _penalty_weight(np.array(epsilons, np.float64))
    return ChanceGrid(*_follow_grid(statistics, labels, np.array(costs, np.float64), weights, _MOST_ROUNDS))


def _penalty_weight(epsilon: np.ndarray | float) -> np.ndarray:
    return np.sqrt(-2 * np.log(epsilon))


def solve_from_starts(
    problem: ChanceProblem,
    count: int,
    rng: np.random.RandomState | np.random.Generator,
    tol: float = CHANCE_TOL,
    max_rounds: int = _MOST_ROUNDS,
) -> ChanceSolution:
    """The best of the stationary points that are reached from 0 and from `count - 1` random starts."""
    labels = problem.labels
    best = solve_chance(problem, np.zeros(len(labels)), tol, max_rounds)
    reach = 2 * np.abs(best.coef).max()
    for _ in range(count - 1):
        start = project_zero_sum(labels * rng.uniform(0, reach, len(labels)), *coef_bounds(labels, problem.C))
        best = min(best, solve_chance(problem, start, tol, max_rounds), key=lambda found: found.objective)
    return best


@kernel(fastmath=True)
def _penalty_ridge(penalty: _Penalty, coef: np.ndarray, ridge: np.ndarray) -> None:
    """The penalty's gradient is ridge·coef, with ridge = c βν / √(νᵀβν)."""
    beta, weight = penalty
    total = 0.0
    for i in range(len(coef)):
        row = 0.0
        for j in range(len(coef)):
            row += beta[i, j] * coef[j] * coef[j]
        ridge[i] = row
        total += row * coef[i] * coef[i]
    for i in range(len(coef)):
        ridge[i] *= weight / np.sqrt(total) if total > 0 else 0.0


@kernel
def _alternate(
    program: BoxProgram, penalty: _Penalty, coef: np.ndarray, tol: float, max_rounds: int
) -> tuple[float, float, float, int]:
    """Solve an SVM on K̄ + diag(ridge), move the ridge part of the way to the penalty's own, and repeat.

    It improves `coef` in place, and returns the other fields of `ChanceSolution`.
    """
    n = len(coef)
    ridge = np.empty(n)
    _penalty_ridge(penalty, coef, ridge)
    damped, share, previous = ridge.copy(), _FIRST_SHARE, np.inf
    # A literal 0 would make numba compile `run_smo` a second time.
    no_steps = np.int64(0)
    for rounds in range(max_rounds + 1):
        violation = run_smo(program, ridge, coef, tol, no_steps)
        if violation <= tol or rounds == max_rounds:
            break
        share = max(share * _SHRINKAGE, _SMALLEST_SHARE) if violation > previous else share
        previous = violation
        for i in range(n):
            damped[i] += share * (ridge[i] - damped[i])
        run_smo(program, damped, coef, min(violation, 1.0) / _TIGHTENING, _STEPS_PER_ITEM * n)
        _penalty_ridge(penalty, coef, ridge)
    scores, objective = np.empty(n), 0.0
    for i in range(n):
        scores[i] = ridge[i] * coef[i]
    for i in range(n):
        value = coef[i]
        if value != 0:
            for j in range(n):
                scores[j] += value * program.matrix[i, j]
    for i in range(n):
        objective += coef[i] * (scores[i] / 2 - program.linear[i])
    return best_intercept(scores, 1.0, program.linear)[0], objective, violation, rounds


@kernel
def _follow_grid(
    statistics: EntryStatistics, labels: np.ndarray, costs: np.ndarray, weights: np.ndarray, max_rounds: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    n, settings = len(labels), len(costs) * len(weights)
    coefs, order = np.zeros((settings, n)), np.empty(settings, np.int64)
    intercepts, violations, largest = np.empty(settings), np.empty(settings), np.zeros(settings)
    program, found = BoxProgram(statistics.mean, labels, np.empty(n), np.empty(n)), 0
    for setting in range(settings):
        C, column = costs[setting // len(weights)], setting % len(weights)
        # A solution inside a smaller box is that box's solution too.
        if setting >= len(weights) and largest[order[setting - len(weights)]] <= C:
            order[setting] = order[setting - len(weights)]
            continue
        coef, penalty = coefs[found], _Penalty(statistics.beta, weights[column])
        for i in range(n):
            program.lower[i], program.upper[i] = min(C * labels[i], 0.0), max(C * labels[i], 0.0)
            coef[i] = coefs[order[setting - 1], i] if column else 0.0
        intercepts[found], _, violations[found], _ = _alternate(program, penalty, coef, CHANCE_TOL, max_rounds)
        for i in range(n):
            largest[found] = max(largest[found], abs(coef[i]))
        order[setting], found = found, found + 1
    return coefs[:found], intercepts[:found], violations[:found], order
