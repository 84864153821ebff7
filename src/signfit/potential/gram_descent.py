"""Coordinate descent on a block of Q: the cheapest way to move many variables when it is well-conditioned."""

import numpy as np

from signfit.jit import kernel
from signfit.potential.optimality import violations

# What a sweep costs besides its updates, counted in updates.
_SWEEP_OVERHEAD = 30


def descend_on_gram(
    gram: np.ndarray, alpha: np.ndarray, gradient: np.ndarray, epsilon: float, C: float, threshold: float, budget: float
) -> bool:
    """Update `alpha` and `gradient` in place. Return whether `threshold` was met within `budget` single updates."""
    # A fixed cyclic order is far slower when all columns share a component, as similarities do.
    shuffler = np.random.default_rng(0)
    while budget > 0:
        updates = _sweep(gram, alpha, gradient, epsilon, C, threshold, shuffler.permutation(len(alpha)))
        if updates < 0:
            return True
        budget -= updates + _SWEEP_OVERHEAD
    return False


@kernel(fastmath={"contract"})
def _sweep(
    gram: np.ndarray,
    alpha: np.ndarray,
    gradient: np.ndarray,
    epsilon: float,
    C: float,
    threshold: float,
    order: np.ndarray,
) -> int:
    """Return the number of updates, or -1 if there is nothing left to do."""
    rates = np.empty(len(alpha))
    worst = rates[violations(alpha, gradient, epsilon, C, rates)]
    if worst <= threshold:
        return -1
    updates = 0
    for j in order:
        free_minimum = alpha[j] - gradient[j]
        value = np.sign(free_minimum) * min(max(abs(free_minimum) - epsilon, 0.0), C)
        change = value - alpha[j]
        # An update costs a row of Q and a test costs nothing, so small steps wait unless they reach a bound.
        if abs(change) > 0.25 * worst or (change != 0 and (value * alpha[j] < 0 or value == 0 or abs(value) == C)):
            alpha[j] = value
            row = gram[j]
            for i in range(len(row)):
                gradient[i] += change * row[i]
            updates += 1
    return updates
