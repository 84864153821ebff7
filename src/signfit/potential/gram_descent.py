"""Coordinate descent on a block of Q: the cheapest way to move many variables when it is well-conditioned."""

import numpy as np

from signfit.jit import kernel
from signfit.potential.optimality import Block, Penalty, soft_threshold, violations

# What a sweep costs besides its updates, counted in updates.
_SWEEP_OVERHEAD = 30
# An update costs a row of Q and a test costs nothing, so a step below this share of the worst violation is skipped,
# unless it crosses 0 or reaches a bound.
_SMALLEST_STEP = 0.25
_DONE = -1


def run_gram_descent(block: Block, penalty: Penalty, threshold: float, budget: float) -> bool:
    """Update the block in place. Return whether `threshold` was met within `budget` single updates."""
    # A fixed cyclic order is far slower when all columns share a component, as similarities do.
    shuffler = np.random.default_rng(0)
    while budget > 0:
        updates = _sweep(block, penalty, threshold, shuffler.permutation(len(block.alpha)))
        if updates == _DONE:
            return True
        budget -= updates + _SWEEP_OVERHEAD
    return False


@kernel(fastmath={"contract"})
def _sweep(block: Block, penalty: Penalty, threshold: float, order: np.ndarray) -> int:
    """Return the number of updates, or _DONE if no violation exceeds `threshold`."""
    gram, alpha, gradient = block
    rates = np.empty(len(alpha))
    worst = rates[violations(alpha, gradient, penalty, rates)]
    if worst <= threshold:
        return _DONE
    updates = 0
    for j in order:
        value = soft_threshold(alpha[j] - gradient[j], penalty)
        change = value - alpha[j]
        if abs(change) > _SMALLEST_STEP * worst or (
            change != 0 and (value * alpha[j] < 0 or value == 0 or abs(value) == penalty.C)
        ):
            alpha[j] = value
            row = gram[j]
            for i in range(len(row)):
                gradient[i] += change * row[i]
            updates += 1
    return updates
