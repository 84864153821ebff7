"""A primal active-set method on a block of Q. Its steps do not slow down when the block is ill-conditioned."""

import numpy as np

from signfit.jit import kernel
from signfit.potential.cholesky import append, factorise, remove, solve
from signfit.potential.design import add_rows
from signfit.potential.gram import gather
from signfit.potential.optimality import violations

# Compiled code does not see Ctrl-C, so it returns after about this many multiplications.
_WORK_PER_CALL = 2e9


def minimise_block(
    gram: np.ndarray, alpha: np.ndarray, gradient: np.ndarray, epsilon: float, C: float, threshold: float, rounds: int
) -> None:
    """Update `alpha` and `gradient` in place, until no violation exceeds `threshold` or the rounds are used up.

    A round minimises over the free variables, fixing each that reaches 0 or ±C, and then frees the worst violator.
    """
    size = len(alpha)
    initial = np.flatnonzero((alpha != 0) & (np.abs(alpha) < C))
    factor = factorise(gather(gram, initial, initial), size)
    free, signs, count = np.zeros(size, np.int64), np.zeros(size), len(initial)
    free[:count], signs[initial] = initial, np.sign(alpha[initial])
    batch = max(1, int(_WORK_PER_CALL / size**2))
    while rounds > 0 and count >= 0:
        count = _run(gram, alpha, gradient, epsilon, C, threshold, min(batch, rounds), factor, free, signs, count)
        rounds -= batch


@kernel
def _run(
    gram: np.ndarray,
    alpha: np.ndarray,
    gradient: np.ndarray,
    epsilon: float,
    C: float,
    threshold: float,
    rounds: int,
    factor: np.ndarray,
    free: np.ndarray,
    signs: np.ndarray,
    count: int,
) -> int:
    """Return the number of free variables, or -1 when done. `signs` is zero for the fixed ones."""
    size = len(alpha)
    slope, step, change, everything = np.empty(size), np.empty(size), np.empty(size), np.arange(size)
    for _ in range(rounds):
        for j in range(size):
            change[j] = alpha[j]
        for k in range(count):
            slope[k] = gradient[free[k]] + epsilon * signs[free[k]]
        while count > 0:
            for k in range(count):
                step[k] = -slope[k]
            solve(factor, count, step)
            length, blocker = 1.0, -1
            for k in range(count):
                outwards, magnitude = step[k] * signs[free[k]], abs(alpha[free[k]])
                room = C - magnitude if outwards > 0 else magnitude
                if room < length * abs(outwards):
                    length, blocker = room / abs(outwards), k
            for k in range(count):
                j = free[k]
                alpha[j] = signs[j] * min(max(signs[j] * (alpha[j] + length * step[k]), 0.0), C)
                slope[k] *= 1.0 - length
            if blocker < 0:
                break
            j = free[blocker]
            alpha[j] = signs[j] * C if step[blocker] * signs[j] > 0 else 0.0
            signs[j] = 0.0
            remove(factor, count, blocker, step)
            count -= 1
            for k in range(blocker, count):
                free[k], slope[k] = free[k + 1], slope[k + 1]
        for j in range(size):
            change[j] = alpha[j] - change[j]
        add_rows(gradient, gram, everything, change)

        worst = violations(alpha, gradient, epsilon, C, step)
        if step[worst] <= threshold:
            return -1
        # If the worst one is free already, the next Newton step refines the last.
        if signs[worst] == 0:
            for k in range(count):
                step[k] = gram[worst, free[k]]
            append(factor, count, step, gram[worst, worst])
            free[count] = worst
            signs[worst] = np.sign(alpha[worst]) if alpha[worst] != 0 else -np.sign(gradient[worst])
            count += 1
    return count
