"""The chance-constrained SVM of §3 (RSVM): min ½ vᵀK̄v + ½ c √(νᵀβν) − Σα, with ν = α² and c = √(2 log(1/ε))."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.robust.certificate import best_intercept
from signfit.robust.kernel_set import KernelSet
from signfit.robust.problem import coef_bounds
from signfit.robust.projection import project_zero_sum
from signfit.robust.solvers.smo import BoxProgram, run_smo

CHANCE_TOL = 1e-4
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
    problem: ChanceProblem, start: np.ndarray, tol: float = CHANCE_TOL, max_rounds: int = 1000
) -> ChanceSolution:
    """A stationary point, reached from the feasible `start`."""
    (mean, beta), labels = problem.statistics, problem.labels
    coef, ridge = start.copy(), np.zeros(len(start))
    program = BoxProgram(mean, labels, *coef_bounds(labels, problem.C))
    penalty = _Penalty(beta, np.sqrt(-2 * np.log(problem.epsilon)))
    violation, rounds = _alternate(program, penalty, coef, ridge, tol, max_rounds)
    scores = mean @ coef + ridge * coef
    intercept, _ = best_intercept(scores, labels)
    return ChanceSolution(coef, intercept, coef @ (scores / 2 - labels), violation, rounds)


def solve_from_starts(
    problem: ChanceProblem,
    count: int,
    rng: np.random.RandomState | np.random.Generator,
    tol: float = CHANCE_TOL,
    max_rounds: int = 1000,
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
    program: BoxProgram, penalty: _Penalty, coef: np.ndarray, ridge: np.ndarray, tol: float, max_rounds: int
) -> tuple[float, int]:
    """Solve an SVM on K̄ + diag(ridge), move the ridge part of the way to the penalty's own, and repeat."""
    n = len(coef)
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
    return violation, rounds
