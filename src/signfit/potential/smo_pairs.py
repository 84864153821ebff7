"""The dual step of the paper's SMO (its section 3.1): the minimum over two variables, and the choice of the second."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.potential.optimality import Penalty, first_largest

# For duplicate columns, 1 − q² is 0. This floor sends the first of the two variables to an edge of its box.
_SMALLEST_DETERMINANT = 1e-12
_FLAGS_A_WORD = 8


class Variable(NamedTuple):
    alpha: float
    gradient: float


# `min` and `max` would keep the search for a partner from using SIMD.
@kernel(forceinline=True)
def _larger(first: float, second: float) -> float:
    return first if first > second else second


@kernel(forceinline=True)
def _clip(value: float, low: float, high: float) -> float:
    value = _larger(value, low)
    return value if value < high else high


@kernel(forceinline=True)
def pair_minimum(violator: Variable, partner: Variable, q: float, penalty: Penalty) -> tuple[float, float]:
    """The new (α_i, α_k) for a violator i: the exact minimum over a box on which neither changes its sign."""
    alpha_i, gradient_i = violator
    alpha_k, gradient_k = partner
    epsilon, C = penalty
    up_i = alpha_i > 0 if alpha_i != 0 else gradient_i < 0
    low_i, high_i = (0.0, C) if up_i else (-C, 0.0)
    slope_i = gradient_i + (epsilon if up_i else -epsilon)
    # At α_k = 0 the better sign is the one in which the objective falls after a single step on i.
    alone = _clip(alpha_i - slope_i, low_i, high_i) - alpha_i
    up_k = (alpha_k if alpha_k != 0 else -(gradient_k + q * alone)) > 0
    low_k, high_k = (0.0, C) if up_k else (-C, 0.0)
    slope_k = gradient_k + (epsilon if up_k else -epsilon)
    # Eq. 22 and three clips cover the paper's cases A to F.
    new_i = _clip(alpha_i + (slope_k * q - slope_i) / _larger(1.0 - q * q, _SMALLEST_DETERMINANT), low_i, high_i)
    new_k = _clip(alpha_k - slope_k - q * (new_i - alpha_i), low_k, high_k)
    return _clip(alpha_i - slope_i - q * (new_k - alpha_k), low_i, high_i), new_k


@kernel
def partner_scratch(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The work arrays of `choose_partner`, for `size` variables."""
    words = size // _FLAGS_A_WORD + 1
    return np.zeros(words, np.int64), np.empty((2, words * _FLAGS_A_WORD), np.int64), np.empty((4, size))


@kernel(_nrt=False)
def _list_flagged(words: np.ndarray, flags: np.ndarray, places: np.ndarray, out: np.ndarray) -> int:
    """Put the indices of the set flags in `out`, and return their number. No branch depends on a flag."""
    used = count = np.uint64(0)
    for word in range(len(words)):
        places[used] = word
        used += np.uint64(words[word] != 0)
    for place in range(used):
        for offset in range(_FLAGS_A_WORD):
            k = np.uint64(places[place] * _FLAGS_A_WORD + offset)
            out[count] = k
            count += flags[k]
    return int(np.int64(count))


@kernel(_nrt=False)
def choose_partner(
    i: int, row: np.ndarray, alpha: np.ndarray, gradient: np.ndarray, penalty: Penalty, scratch: tuple
) -> int:
    """Eq. 26 on the clipped steps: the first variable that makes the longest step with i."""
    words, indices, numbers = scratch
    flags, violator = words.view(np.uint8), Variable(alpha[i], gradient[i])
    # A partner at 0 stays there unless the step of i alone makes it a violator. All that stay make the same step, so
    # the first stands for the rest.
    alone = pair_minimum(violator, Variable(0.0, 0.0), 0.0, penalty)[0] - violator.alpha
    for k in range(len(alpha)):
        flags[k] = (abs(gradient[k] + row[k] * alone) > penalty.epsilon) | (alpha[k] != 0)
    for k in range(len(alpha)):
        if flags[k] == 0 and k != i:
            flags[k] = 1
            break
    flags[i] = 0
    listed = indices[0]
    count = _list_flagged(words, flags, indices[1], listed)
    if count == 0:
        return i
    alphas, gradients, products, lengths = numbers[0], numbers[1], numbers[2], numbers[3]
    for place in range(count):
        j = np.uint64(listed[place])
        alphas[place], gradients[place], products[place] = alpha[j], gradient[j], row[j]
    for place in range(count):
        new_i, new_k = pair_minimum(violator, Variable(alphas[place], gradients[place]), products[place], penalty)
        lengths[place] = _larger(abs(new_i - violator.alpha), abs(new_k - alphas[place]))
    return listed[first_largest(lengths[:count])]
