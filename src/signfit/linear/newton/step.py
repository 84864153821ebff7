"""The Newton step within the signs: minimise g·s + ½ sᵀHs subject to signs ∘ (point + s) ≥ 0."""

import numpy as np

from signfit.linear.newton.hessians import Hessian

EXCHANGES = 3
"""Rounds in which a held weight may be set free again. Later rounds only hold, so they end."""
MAX_ROUNDS = 8


def newton_step(
    hessian: Hessian, gradient: np.ndarray, point: np.ndarray, signs: np.ndarray, held: np.ndarray
) -> np.ndarray:
    """A feasible step that lowers the model, and usually its minimiser. `held` guesses which weights end at 0."""
    step = np.where(held, -point, 0.0)
    slope = gradient + hessian.times(step) if np.count_nonzero(step) else gradient
    for exchange in range(MAX_ROUNDS):
        free = (~held).nonzero()[0]
        step[free] -= hessian.solve(free, slope[free])
        crossing = (point + step) * signs < 0
        if np.count_nonzero(crossing):
            if exchange < EXCHANGES:
                held = held & ((gradient + hessian.times(step)) * signs >= 0)
            held = held | crossing
            step[crossing] = -point[crossing]
            slope = gradient + hessian.times(step)
            continue
        slope = gradient + hessian.times(step)
        released = held & (slope * signs < 0)
        if exchange >= EXCHANGES or not np.count_nonzero(released):
            break
        held = held & ~released
    if step @ (gradient + slope) < 0:
        return step
    return _cautious_step(hessian, gradient, point, signs)


def _cautious_step(hessian: Hessian, gradient: np.ndarray, point: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """An active-set method that stops at each bound in turn, so that every move lowers the model."""
    step, held, moves = np.zeros_like(point), (point == 0) & (gradient * signs > 0), 0
    while moves < MAX_ROUNDS:
        free = (~held).nonzero()[0]
        direction = np.zeros_like(point)
        direction[free] = -hessian.solve(free, (gradient + hessian.times(step))[free])
        position = point + step
        crossing = ((position + direction) * signs < 0).nonzero()[0]
        if crossing.size == 0:
            step += direction
            break
        reach = -position[crossing] / direction[crossing]
        step += reach.min() * direction
        held[crossing[reach <= reach.min() + 1e-9]] = True
        step[held] = -point[held]
        moves += reach.min() > 1e-9
    return np.where((point + step) * signs < 0, -point, step)
