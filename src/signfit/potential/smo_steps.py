"""The compiled inner loop of the paper's SMO: single steps (its Appendix A) and dual steps (its section 3.1)."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.potential.active_set import minimise_small_block
from signfit.potential.design import add_rows
from signfit.potential.optimality import Block, Penalty, soft_threshold, violations
from signfit.potential.smo_pairs import Variable, choose_partner, pair_minimum, partner_scratch
from signfit.potential.smo_scans import CHUNK, drop_zeros, move_gradient, worst_violator

# Why `take_steps` returned. A value from 0 up is the index of a row of Q that it needs.
CONVERGED, BLOCK_DUE, PAUSED = -1, -2, -3
# Places in `counters`. The last three restart at each block update.
STEPS, PARTNER, RECENT_STEPS, RECENT_CHANGED, RECENT_BOXED = range(5)
# The paper's b_c, b_n and b_f, which say when a block update is due.
MOST_BOXED, MOST_CHANGED, STEPS_PER_CHANGED = 4, 21, 3
_CHANGED, _BOXED = 1, 2
# If more than one variable in this many is not 0, a plain scan of all finds the worst violator sooner.
_VARIABLES_PER_SUPPORT = 8


class Variant(NamedTuple):
    dual_steps: bool = True
    block_steps: bool = True
    annealing: bool = True


class SmoArrays(NamedTuple):
    """What the steps read and update."""

    rows: np.ndarray
    slots: np.ndarray
    """Row j of Q is rows[slots[j]], or not yet computed where slots[j] < 0."""
    alpha: np.ndarray
    gradient: np.ndarray
    marks: np.ndarray
    """Which variables have changed, or reached ±C, since the last block update."""
    counters: np.ndarray


@kernel(_nrt=False)
def _mark(j: int, is_boxed: bool, marks: np.ndarray, counters: np.ndarray) -> None:
    if marks[j] == 0:
        marks[j] = _CHANGED
        counters[RECENT_CHANGED] += 1
    if is_boxed and marks[j] != _BOXED:
        marks[j] = _BOXED
        counters[RECENT_BOXED] += 1


@kernel
def _update_changed(arrays: tuple, penalty: Penalty) -> None:
    """The paper's block update: minimise over the free variables that have changed since the last one."""
    rows, slots, alpha, gradient, marks, counters = arrays
    chosen, size = np.empty(counters[RECENT_CHANGED], np.int64), 0
    for j in range(len(alpha)):
        if marks[j] != 0:
            marks[j] = 0
            if alpha[j] != 0 and abs(alpha[j]) < penalty.C:
                chosen[size] = j
                size += 1
    counters[RECENT_STEPS] = counters[RECENT_CHANGED] = counters[RECENT_BOXED] = 0
    if size == 0:
        return
    gram, values, slopes, own_rows = np.empty((size, size)), np.empty(size), np.empty(size), np.empty(size, np.int64)
    for i in range(size):
        values[i], slopes[i], own_rows[i] = alpha[chosen[i]], gradient[chosen[i]], slots[chosen[i]]
        for j in range(size):
            gram[i, j] = rows[own_rows[i], chosen[j]]
    minimise_small_block(Block(gram, values, slopes), penalty)
    for i in range(size):
        alpha[chosen[i]], values[i] = values[i], values[i] - alpha[chosen[i]]
    add_rows(gradient, rows, own_rows, values)


@kernel
def take_steps(
    arrays: tuple, plain_penalty: tuple, plain_variant: tuple, changed_only: bool, threshold: float, last_step: int
) -> int:
    """Take steps until the caller must compute a row of Q or update all free variables, or until `last_step` or
    convergence.

    It takes SmoArrays, Penalty and Variant as plain tuples. Named ones add 2 µs to a call, a third of a small fit.
    """
    penalty, variant = Penalty(*plain_penalty), Variant(*plain_variant)
    rows, slots, alpha, gradient, marks, counters = arrays
    support, peaks = np.empty(len(alpha) + 1, np.uint64), np.full(len(alpha) // CHUNK + 1, np.inf)
    for j in range(len(alpha)):
        support[j] = j
    count, scratch, rates = drop_zeros(support, len(alpha), alpha), partner_scratch(len(alpha)), np.empty(len(alpha))
    while counters[STEPS] < last_step:
        if count * _VARIABLES_PER_SUPPORT > len(alpha):
            i = violations(alpha, gradient, penalty, rates)
            worst = rates[i]
        else:
            i, worst = worst_violator(alpha, gradient, penalty, support[:count], peaks)
        if worst <= threshold:
            return CONVERGED
        if slots[i] < 0:
            return i
        row = rows[slots[i]]
        k = i
        if variant.dual_steps:
            # A partner that was chosen before its row had to be fetched is not searched for again.
            k = counters[PARTNER]
            if k < 0:
                k = choose_partner(i, row, alpha, gradient, penalty, scratch)
        partner_change, partner_row = 0.0, row
        if k == i:
            new_i = soft_threshold(alpha[i] - gradient[i], penalty)
        else:
            violator, partner = Variable(alpha[i], gradient[i]), Variable(alpha[k], gradient[k])
            new_i, new_k = pair_minimum(violator, partner, row[k], penalty)
            if new_k != alpha[k]:
                if slots[k] < 0:
                    counters[PARTNER] = k
                    return k
                partner_change, partner_row = new_k - alpha[k], rows[slots[k]]
                support[count] = k
                count += alpha[k] == 0
                alpha[k] = new_k
                _mark(k, abs(new_k) == penalty.C, marks, counters)
        move_gradient(gradient, new_i - alpha[i], row, partner_change, partner_row, peaks)
        support[count] = i
        count += alpha[i] == 0
        alpha[i] = new_i
        if new_i == 0 or (partner_change != 0 and alpha[k] == 0):
            count = drop_zeros(support, count, alpha)
        _mark(i, abs(new_i) == penalty.C, marks, counters)
        counters[PARTNER] = -1
        counters[STEPS] += 1
        counters[RECENT_STEPS] += 1
        if variant.block_steps and (
            counters[RECENT_BOXED] >= MOST_BOXED
            or counters[RECENT_CHANGED] >= MOST_CHANGED
            or counters[RECENT_STEPS] >= STEPS_PER_CHANGED * counters[RECENT_CHANGED]
        ):
            if not changed_only:
                return BLOCK_DUE
            _update_changed(arrays, penalty)
            count = drop_zeros(support, count, alpha)
            # A move by nothing renews the peaks.
            move_gradient(gradient, 0.0, row, 0.0, row, peaks)
    return PAUSED
