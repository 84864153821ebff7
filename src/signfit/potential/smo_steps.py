"""The compiled inner loop of the paper's SMO: single steps (its Appendix A) and dual steps (its section 3.1)."""

import numpy as np

from signfit.jit import kernel
from signfit.potential.optimality import first_largest, violations

# Why `take_steps` returned. A value from 0 up is the index of a row of Q that it needs.
CONVERGED, BLOCK_DUE, PAUSED = -1, -2, -3
# Places in `counters`. The last three restart at each block update.
STEPS, PARTNER, RECENT_STEPS, RECENT_CHANGED, RECENT_BOXED = range(5)
# The paper's b_c, b_n and b_f.
MOST_BOXED, MOST_CHANGED, STEPS_PER_CHANGED = 4, 21, 3
_CHANGED, _BOXED = 1, 2


@kernel(inline="always")
def pair_minimum(
    alpha_i: float, gradient_i: float, alpha_k: float, gradient_k: float, q: float, epsilon: float, C: float
) -> tuple[float, float]:
    """The new (α_i, α_k) for a violator i: the exact minimum over a box on which neither changes its sign."""
    up_i = alpha_i > 0 if alpha_i != 0 else gradient_i < 0
    low_i, high_i = (0.0, C) if up_i else (-C, 0.0)
    slope_i = gradient_i + (epsilon if up_i else -epsilon)
    # At α_k = 0 the better sign is the one in which the objective falls after a single step on i.
    alone = min(max(alpha_i - slope_i, low_i), high_i) - alpha_i
    up_k = alpha_k > 0 if alpha_k != 0 else gradient_k + q * alone < 0
    low_k, high_k = (0.0, C) if up_k else (-C, 0.0)
    slope_k = gradient_k + (epsilon if up_k else -epsilon)
    # Eq. 22 and three clips cover the cases A to F. For duplicate columns the floor sends the first to an edge.
    new_i = min(max(alpha_i + (slope_k * q - slope_i) / max(1.0 - q * q, 1e-12), low_i), high_i)
    new_k = min(max(alpha_k - slope_k - q * (new_i - alpha_i), low_k), high_k)
    return min(max(alpha_i - slope_i - q * (new_k - alpha_k), low_i), high_i), new_k


@kernel
def _choose_partner(
    i: int, row: np.ndarray, alpha: np.ndarray, gradient: np.ndarray, epsilon: float, C: float, sizes: np.ndarray
) -> int:
    """Eq. 26 on the clipped steps."""
    alpha_i, gradient_i = alpha[i], gradient[i]
    for k in range(len(alpha)):
        new_i, new_k = pair_minimum(alpha_i, gradient_i, alpha[k], gradient[k], row[k], epsilon, C)
        sizes[k] = max(abs(new_i - alpha_i), abs(new_k - alpha[k]))
    sizes[i] = 0.0
    return first_largest(sizes)


@kernel(fastmath={"contract"})
def _move(
    j: int,
    value: float,
    row: np.ndarray,
    alpha: np.ndarray,
    gradient: np.ndarray,
    C: float,
    marks: np.ndarray,
    counters: np.ndarray,
) -> None:
    change = value - alpha[j]
    alpha[j] = value
    for k in range(len(row)):
        gradient[k] += change * row[k]
    if marks[j] == 0:
        marks[j] = _CHANGED
        counters[RECENT_CHANGED] += 1
    if abs(value) == C and marks[j] != _BOXED:
        marks[j] = _BOXED
        counters[RECENT_BOXED] += 1


@kernel
def take_steps(
    rows: np.ndarray,
    slots: np.ndarray,
    alpha: np.ndarray,
    gradient: np.ndarray,
    epsilon: float,
    C: float,
    threshold: float,
    dual_steps: bool,
    block_steps: bool,
    last_step: int,
    marks: np.ndarray,
    counters: np.ndarray,
) -> int:
    """Step until something needs the caller. Row j of Q is rows[slots[j]], or not yet computed where slots[j] < 0."""
    scratch = np.empty(len(alpha))
    while counters[STEPS] < last_step:
        i = violations(alpha, gradient, epsilon, C, scratch)
        if scratch[i] <= threshold:
            return CONVERGED
        if slots[i] < 0:
            return i
        row = rows[slots[i]]
        k = i
        if dual_steps:
            # A partner that was chosen before its row had to be fetched is not searched for again.
            k = counters[PARTNER]
            if k < 0:
                k = _choose_partner(i, row, alpha, gradient, epsilon, C, scratch)
        if k == i:
            free_minimum = alpha[i] - gradient[i]
            new_i = np.sign(free_minimum) * min(max(abs(free_minimum) - epsilon, 0.0), C)
        else:
            new_i, new_k = pair_minimum(alpha[i], gradient[i], alpha[k], gradient[k], row[k], epsilon, C)
            if new_k != alpha[k]:
                if slots[k] < 0:
                    counters[PARTNER] = k
                    return k
                _move(k, new_k, rows[slots[k]], alpha, gradient, C, marks, counters)
        _move(i, new_i, row, alpha, gradient, C, marks, counters)
        counters[PARTNER] = -1
        counters[STEPS] += 1
        counters[RECENT_STEPS] += 1
        if block_steps and (
            counters[RECENT_BOXED] >= MOST_BOXED
            or counters[RECENT_CHANGED] >= MOST_CHANGED
            or counters[RECENT_STEPS] >= STEPS_PER_CHANGED * counters[RECENT_CHANGED]
        ):
            return BLOCK_DUE
    return PAUSED
