"""The chance-constrained SVM of §3 (RSVM): min ½ vᵀK̄v + ½ c √(νᵀβν) − Σα, with ν = α² and c = √(2 log(1/ε))."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.robust.certificate import best_intercept
from signfit.robust.kernel_set import KernelSet
from signfit.robust.problem import coef_bounds
from signfit.robust.solvers.smo import smo


class ChanceSolution(NamedTuple):
    coef: np.ndarray
    intercept: float
    objective: float
    violation: float
    """Of the first-order conditions, in units of the margin. The problem is not convex, so there is no gap."""
    rounds: int


def entry_statistics(kernels: KernelSet) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the base kernels, and β of Theorem 1 from the range of each entry about that mean."""
    packed = kernels.packed
    mean = packed.mean(axis=0, dtype=np.float64)
    lowest, highest = packed.min(axis=0) - mean, packed.max(axis=0) - mean
    half_width = (highest - lowest) / 2
    offset = np.divide(np.abs(highest + lowest) / 2, half_width, out=np.zeros_like(mean), where=half_width > 0)
    return kernels.unpack(mean), kernels.unpack(half_width**2 * variance_factor(offset))


def variance_factor(offset: np.ndarray) -> np.ndarray:
    """γ² of Theorem 1, in closed form: μ̂ / artanh μ̂."""
    inside = np.clip(np.abs(offset), 1e-9, 1 - 1e-16)
    return np.where(np.abs(offset) < 1, inside / np.arctanh(inside), 0.0)


def solve_chance(
    mean: np.ndarray,
    beta: np.ndarray,
    labels: np.ndarray,
    C: float,
    epsilon: float,
    start: np.ndarray,
    tol: float = 1e-4,
    max_rounds: int = 1000,
) -> ChanceSolution:
    """A stationary point, reached from the feasible `start`."""
    coef, ridge = start.copy(), np.zeros(len(start))
    weight = np.sqrt(-2 * np.log(epsilon))
    violation, rounds = _alternate(mean, beta, labels, *coef_bounds(labels, C), weight, coef, ridge, tol, max_rounds)
    scores = mean @ coef + ridge * coef
    return ChanceSolution(coef, best_intercept(scores, labels)[0], coef @ (scores / 2 - labels), violation, rounds)


@kernel(fastmath=True)
def _penalty_ridge(beta: np.ndarray, weight: float, coef: np.ndarray, ridge: np.ndarray) -> None:
    """The penalty's gradient is ridge·coef, with ridge = c βν / √(νᵀβν)."""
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
    mean: np.ndarray,
    beta: np.ndarray,
    labels: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    weight: float,
    coef: np.ndarray,
    ridge: np.ndarray,
    tol: float,
    max_rounds: int,
) -> tuple[float, int]:
    """Solve an SVM on K̄ + diag(ridge), move the ridge part of the way to the penalty's own, and repeat."""
    n = len(coef)
    _penalty_ridge(beta, weight, coef, ridge)
    damped, share, previous = ridge.copy(), 0.6, np.inf
    # A literal 0 would make numba compile `smo` a second time.
    no_steps = np.int64(0)
    for rounds in range(max_rounds + 1):
        violation = smo(mean, ridge, labels, lower, upper, coef, tol, no_steps)
        if violation <= tol or rounds == max_rounds:
            break
        share = max(share * 0.7, 0.1) if violation > previous else share
        previous = violation
        for i in range(n):
            damped[i] += share * (ridge[i] - damped[i])
        smo(mean, damped, labels, lower, upper, coef, min(violation, 1.0) / 4, 200 * n)
        _penalty_ridge(beta, weight, coef, ridge)
    return violation, rounds
