"""A primal active-set method on a block of Q. Its steps do not slow down when the block is ill-conditioned."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.potential.cholesky import append, factorise, remove, solve
from signfit.potential.design import add_rows
from signfit.potential.gram import gather
from signfit.potential.optimality import Block, Penalty, is_free, violations

# Compiled code does not see Ctrl-C, so it returns after about this many multiplications.
_WORK_PER_CALL = 2e9
_DONE = -1


class _FreeSet(NamedTuple):
    """The variables that are strictly between 0 and ±C. The arrays have room for all variables."""

    indices: np.ndarray
    factor: np.ndarray
    """The Cholesky factor of their block, in the order of `indices`."""
    signs: np.ndarray
    """By variable, and zero for the fixed ones."""


def run_active_set(block: Block, penalty: Penalty, threshold: float, rounds: int) -> None:
    """Update the block in place, until no violation exceeds `threshold` or the rounds are used up.

    A round minimises over the free variables, fixing each that reaches 0 or ±C, and then frees the worst violator.
    """
    size = len(block.alpha)
    initial = np.flatnonzero(is_free(block.alpha, penalty.C))
    free = _FreeSet(np.zeros(size, np.int64), factorise(gather(block.gram, initial, initial), size), np.zeros(size))
    count = len(initial)
    free.indices[:count], free.signs[initial] = initial, np.sign(block.alpha[initial])
    batch = max(1, int(_WORK_PER_CALL / size**2))
    while rounds > 0 and count != _DONE:
        count = _take_rounds(block, penalty, free, count, threshold, min(batch, rounds))
        rounds -= batch


@kernel
def minimise_small_block(block: Block, penalty: Penalty) -> None:
    """One round on a block whose variables are all free. A call of LAPACK would take longer than all of it."""
    size = len(block.alpha)
    factor, column = np.empty((size, size)), np.empty(size)
    for j in range(size):
        for k in range(j):
            column[k] = block.gram[j, k]
        append(factor, j, column, block.gram[j, j])
    _take_rounds(block, penalty, _FreeSet(np.arange(size), factor, np.sign(block.alpha)), size, np.inf, np.int64(1))


@kernel
def _take_rounds(block: Block, penalty: Penalty, free_set: _FreeSet, count: int, threshold: float, rounds: int) -> int:
    """`count` is the number of free variables. Return their new number, or _DONE."""
    gram, alpha, gradient = block
    epsilon, C = penalty
    free, factor, signs = free_set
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

        worst = violations(alpha, gradient, penalty, step)
        if step[worst] <= threshold:
            return _DONE
        # If the worst one is free already, the next Newton step refines the last.
        if signs[worst] == 0:
            for k in range(count):
                step[k] = gram[worst, free[k]]
            append(factor, count, step, gram[worst, worst])
            free[count] = worst
            signs[worst] = np.sign(alpha[worst]) if alpha[worst] != 0 else -np.sign(gradient[worst])
            count += 1
    return count
