"""The kernels' products along a sequence of nearby points, from a quarter of the memory traffic.

K v = K v₀ + K (v − v₀). The first term is exact, and the anchor v₀ moves up every few passes. The second term is small,
so a copy of K with 8 bits an entry serves for it, and its error vanishes as the points converge.
"""

from itertools import chain

import numpy as np

from signfit.jit import kernel
from signfit.robust.kernel_set import KernelSet

_LEVELS = 127
# The anchor moves before the error could shift a gradient step by more than this share of its length.
_ALLOWED_DRIFT = 0.02
_MOST_PASSES_PER_ANCHOR = 64
# The copy comes in pieces of about this many bytes, which fit into memory that the process has already freed.
_PIECE = 8_000_000


class IncrementalProducts:
    """Stands in for `kernels.products`, in a gradient method on K(η) whose largest eigenvalue is `curvature`."""

    def __init__(self, kernels: KernelSet, eta: np.ndarray, curvature: float) -> None:
        n, count = kernels.size, 1 + kernels.n_base
        self._kernels, self._curvature, self._weights = kernels, curvature, np.concatenate(([1.0], eta))
        pairs = n * (n + 1) // 2
        step = 4 * (1 + _PIECE // (4 * pairs))
        self._levels = [np.empty((min(step, count - first), pairs), np.int8) for first in range(0, count, step)]
        self._units, self._diagonals = np.empty(count), np.empty((count, n))
        rows = np.arange(n)
        sources = [(kernels.nominal.ravel(), n * rows), *((row, rows * (rows + 1) // 2) for row in kernels.packed)]
        for index, (source, levels) in enumerate(zip(sources, chain(*self._levels), strict=True)):
            self._units[index] = _quantise(*source, levels, self._diagonals[index])
        self._anchor, self._at_anchor = np.zeros(n), np.zeros((count, n))
        self._interval, self._passes = 1, 0

    def __call__(self, coef: np.ndarray) -> np.ndarray:
        move = coef - self._anchor
        # Dividing by the largest entry keeps the move within the range of single precision.
        size = np.abs(move).max() or 1.0
        single = (move / size).astype(np.float32)
        rounded = np.concatenate([_level_products(piece, single) for piece in self._levels])
        products = _add_move(self._at_anchor, size * self._units, rounded, self._diagonals, move)
        self._passes += 1
        if self._passes < self._interval:
            return products
        self._anchor, self._at_anchor, self._passes = coef, self._kernels.products(coef), 0
        drift = np.linalg.norm(self._weights @ (products - self._at_anchor))
        # The error grows with each pass since the anchor, and a step divides it by the curvature.
        affordable = _ALLOWED_DRIFT * self._curvature * np.linalg.norm(move) / drift if drift > 0 else np.inf
        self._interval = int(min(affordable, 2 * self._interval, _MOST_PASSES_PER_ANCHOR)) or 1
        return self._at_anchor


@kernel(fastmath=True)
def _quantise(entries: np.ndarray, starts: np.ndarray, levels: np.ndarray, diagonal: np.ndarray) -> float:
    """Round a lower triangle, whose rows begin at `starts`, to whole multiples of the unit that is returned.

    The diagonal, often far larger, is kept apart.
    """
    largest = entries.dtype.type(0)
    for i in range(len(diagonal)):
        row = entries[starts[i] :]
        for j in range(i):
            largest = max(largest, abs(row[j]))
    per_unit = _LEVELS / largest if largest > 1e-300 else 0.0
    for i in range(len(diagonal)):
        row, rounded = entries[starts[i] :], levels[i * (i + 1) // 2 :]
        for j in range(i):
            rounded[j] = np.int32(np.rint(per_unit * row[j]))
        diagonal[i], rounded[i] = row[i], 0
    return largest / _LEVELS


@kernel(fastmath=True)
def _level_products(levels: np.ndarray, coef: np.ndarray) -> np.ndarray:
    """Each row of `levels`, as a symmetric matrix with a zero diagonal, times `coef`."""
    n, count, number = len(coef), len(levels), np.float32
    products = np.zeros((count + 3, n), np.float32)
    # Reading four matrices side by side draws more from memory. The last one fills up its group.
    for k in range(0, count, 4):
        second, third, fourth = min(k + 1, count - 1), min(k + 2, count - 1), min(k + 3, count - 1)
        out0, out1, out2, out3 = products[k], products[k + 1], products[k + 2], products[k + 3]
        for i in range(n):
            start, own = i * (i + 1) // 2, coef[i]
            row0, row1 = levels[k, start:], levels[second, start:]
            row2, row3 = levels[third, start:], levels[fourth, start:]
            sum0 = sum1 = sum2 = sum3 = number(0)
            for j in range(i):
                entry0, entry1, entry2, entry3 = number(row0[j]), number(row1[j]), number(row2[j]), number(row3[j])
                other = coef[j]
                sum0 += entry0 * other
                sum1 += entry1 * other
                sum2 += entry2 * other
                sum3 += entry3 * other
                out0[j] += entry0 * own
                out1[j] += entry1 * own
                out2[j] += entry2 * own
                out3[j] += entry3 * own
            out0[i], out1[i], out2[i], out3[i] = sum0, sum1, sum2, sum3
    return products[:count]


@kernel(fastmath=True)
def _add_move(
    at_anchor: np.ndarray, units: np.ndarray, rounded: np.ndarray, diagonals: np.ndarray, move: np.ndarray
) -> np.ndarray:
    products = np.empty(at_anchor.shape)
    for k in range(len(units)):
        for i in range(len(move)):
            products[k, i] = at_anchor[k, i] + units[k] * rounded[k, i] + diagonals[k, i] * move[i]
    return products
