"""Coordinate descent on the columns themselves. Where a few dozen sweeps suffice, it saves computing a block of Q."""

import numpy as np

from signfit.jit import kernel
from signfit.potential.design import add_rows

_SWEEPS_PER_CYCLE = 5


def descend_on_columns(
    columns: np.ndarray,
    chosen: np.ndarray,
    alpha: np.ndarray,
    residual: np.ndarray,
    epsilon: float,
    C: float,
    threshold: float,
    slowest_rate: float,
) -> bool:
    """Update `alpha`, the weights of columns[chosen], and `residual` in place until no step exceeds `threshold`.

    Return False as soon as the steps shrink by a factor worse than `slowest_rate` a sweep.
    """
    history = np.empty((_SWEEPS_PER_CYCLE + 1, len(alpha)))
    allowed = np.inf
    while True:
        history[0] = alpha
        for sweep in range(_SWEEPS_PER_CYCLE):
            largest = _sweep(columns, chosen, alpha, residual, epsilon, C)
            if largest <= threshold:
                return True
            history[sweep + 1] = alpha
            allowed = largest if np.isinf(allowed) else allowed * slowest_rate
        if largest > allowed:
            return False
        _extrapolate(columns, chosen, history, alpha, residual, epsilon, C)


def _extrapolate(
    columns: np.ndarray,
    chosen: np.ndarray,
    history: np.ndarray,
    alpha: np.ndarray,
    residual: np.ndarray,
    epsilon: float,
    C: float,
) -> None:
    """Anderson's extrapolation of the last sweeps, kept only if it lowers the objective."""
    steps = np.diff(history, axis=0)
    products = steps @ steps.T
    weights = np.linalg.solve(products / products.trace() + 1e-12 * np.eye(len(steps)), np.ones(len(steps)))
    signs = np.sign(alpha)
    guess = signs * np.clip(signs * (weights @ history[1:]) / weights.sum(), 0.0, C)
    shift = np.zeros(len(residual))
    add_rows(shift, columns, chosen, alpha - guess)
    if shift @ (residual + shift / 2) + epsilon * (np.abs(guess) - np.abs(alpha)).sum() < 0:
        alpha[:] = guess
        residual += shift


@kernel(fastmath={"reassoc", "contract"})
def _sweep(
    columns: np.ndarray, chosen: np.ndarray, alpha: np.ndarray, residual: np.ndarray, epsilon: float, C: float
) -> float:
    largest = 0.0
    for k in range(len(chosen)):
        column = columns[chosen[k]]
        correlation = 0.0
        for i in range(len(residual)):
            correlation += column[i] * residual[i]
        free_minimum = alpha[k] + correlation
        value = np.sign(free_minimum) * min(max(abs(free_minimum) - epsilon, 0.0), C)
        change = value - alpha[k]
        if change != 0:
            alpha[k] = value
            for i in range(len(residual)):
                residual[i] -= change * column[i]
            largest = max(largest, abs(change))
    return largest
