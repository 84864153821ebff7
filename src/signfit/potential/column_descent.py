"""Coordinate descent on the columns themselves. Where a few dozen sweeps suffice, it saves computing a block of Q."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.potential.design import add_rows
from signfit.potential.optimality import Penalty, soft_threshold

# Each extrapolation combines this many sweeps.
_SWEEPS_PER_CYCLE = 5


class ColumnBlock(NamedTuple):
    """Some of the variables, with the whole problem's residual. `alpha` holds the weights of columns[chosen]."""

    columns: np.ndarray
    chosen: np.ndarray
    alpha: np.ndarray
    residual: np.ndarray


def run_column_descent(block: ColumnBlock, penalty: Penalty, threshold: float, slowest_rate: float) -> bool:
    """Update the block's weights and residual in place until no step exceeds `threshold`.

    Return False as soon as the steps shrink by a factor worse than `slowest_rate` a sweep.
    """
    history = np.empty((_SWEEPS_PER_CYCLE + 1, len(block.alpha)))
    allowed = np.inf
    while True:
        history[0] = block.alpha
        for sweep in range(_SWEEPS_PER_CYCLE):
            largest = _sweep(block, penalty)
            if largest <= threshold:
                return True
            history[sweep + 1] = block.alpha
            allowed = largest if np.isinf(allowed) else allowed * slowest_rate
        if largest > allowed:
            return False
        _extrapolate(block, penalty, history)


def _extrapolate(block: ColumnBlock, penalty: Penalty, history: np.ndarray) -> None:
    """Anderson's extrapolation of the last sweeps, kept only if it lowers the objective."""
    columns, chosen, alpha, residual = block
    steps = np.diff(history, axis=0)
    products = steps @ steps.T
    weights = np.linalg.solve(products / products.trace() + 1e-12 * np.eye(len(steps)), np.ones(len(steps)))
    signs = np.sign(alpha)
    guess = signs * np.clip(signs * (weights @ history[1:]) / weights.sum(), 0.0, penalty.C)
    shift = np.zeros(len(residual))
    add_rows(shift, columns, chosen, alpha - guess)
    if shift @ (residual + shift / 2) + penalty.epsilon * (np.abs(guess) - np.abs(alpha)).sum() < 0:
        alpha[:] = guess
        residual += shift


@kernel(fastmath={"reassoc", "contract"})
def _sweep(block: ColumnBlock, penalty: Penalty) -> float:
    """Return the largest step."""
    columns, chosen, alpha, residual = block
    largest = 0.0
    for k in range(len(chosen)):
        column = columns[chosen[k]]
        correlation = 0.0
        for i in range(len(residual)):
            correlation += column[i] * residual[i]
        value = soft_threshold(alpha[k] + correlation, penalty)
        change = value - alpha[k]
        if change != 0:
            alpha[k] = value
            for i in range(len(residual)):
                residual[i] -= change * column[i]
            largest = max(largest, abs(change))
    return largest
