"""The kernels among some of a problem's items, read in place. Cross-validation takes many such subsets."""

import numpy as np

from signfit.jit import kernel
from signfit.robust.kernel_set import KernelSet, packed_positions

# The entries of other items are fetched this many (512 KiB in double precision) at a time, which stay in the cache.
_CHUNK = 65536
_TRANSPOSED_COLUMNS = 512


def by_pair(kernels: KernelSet) -> np.ndarray:
    """(pairs of items, L): `packed` transposed, so that a subset skips whole rows."""
    entries = np.empty(kernels.packed.shape[::-1], kernels.packed.dtype)
    for start in range(0, len(entries), _TRANSPOSED_COLUMNS):
        entries[start : start + _TRANSPOSED_COLUMNS] = kernels.packed[:, start : start + _TRANSPOSED_COLUMNS].T
    return entries


class KernelSubset:
    """The items `rows` of a problem, from its `nominal` kernel and the `entries` that `by_pair` gives."""

    def __init__(self, nominal: np.ndarray, entries: np.ndarray, rows: np.ndarray) -> None:
        self.nominal, self.size, self.n_base = nominal[rows[:, None], rows], len(rows), entries.shape[1]
        self._all_nominal, self._entries, self._rows = nominal, entries, rows
        self._positions = packed_positions(rows[:, None], rows).astype(np.uint64)
        self._direction, self._direction_sum = np.zeros(self.n_base), self.nominal

    def effective(self, eta: np.ndarray) -> np.ndarray:
        """K(η) = K̄ + Σ η_l K_l, for η ≥ 0."""
        if (largest := eta.max(initial=0.0)) == 0:
            return self.nominal.copy()
        # Along a path in κ or C, a fit starts from a multiple of the last η, whose sum needs no new pass.
        direction = eta / largest
        if np.abs(direction - self._direction).max() > 1e-15:
            self._direction, self._direction_sum = direction, _weighted_sum(self._entries, self._positions, direction)
        matrix = largest * self._direction_sum
        matrix += self.nominal
        return matrix

    def products(self, coef: np.ndarray) -> np.ndarray:
        """(1 + L, n): each kernel times `coef`, the nominal one first."""
        return _products(self.nominal, self._entries, self._positions, coef)

    def responses(self, others: np.ndarray, coefs: np.ndarray) -> np.ndarray:
        """(coefs, others, 1 + L): each kernel between the problem's items `others` and these, times each of `coefs`."""
        responses = np.empty((len(coefs), len(others), 1 + self.n_base))
        responses[..., 0] = coefs @ self._all_nominal[others[:, None], self._rows].T
        positions = packed_positions(others[:, None], self._rows)
        step = 1 + min(_CHUNK // (self.size * (1 + self.n_base)), len(others))
        block = np.empty((step * self.size, self.n_base))
        for start in range(0, len(others), step):
            own = positions[start : start + step]
            _gather(self._entries, own.ravel(), block)
            by_item = block[: own.size].reshape(*own.shape, self.n_base)
            responses[:, start : start + step, 1:] = (coefs @ by_item).swapaxes(0, 1)
        return responses


@kernel
def _gather(entries: np.ndarray, positions: np.ndarray, block: np.ndarray) -> None:
    for row in range(len(positions)):
        at = np.uint64(positions[row])
        for k in range(entries.shape[1]):
            block[row, k] = entries[at, k]


# Both passes read four rows of the triangle side by side, to draw more from memory. The last row fills up its group.
@kernel(fastmath=True)
def _weighted_sum(entries: np.ndarray, positions: np.ndarray, eta: np.ndarray) -> np.ndarray:
    n = len(positions)
    matrix = np.empty((n, n))
    for i0 in range(0, n, 4):
        i1, i2, i3 = min(i0 + 1, n - 1), min(i0 + 2, n - 1), min(i0 + 3, n - 1)
        for j in range(i3 + 1):
            at0, at1, at2, at3 = positions[i0, j], positions[i1, j], positions[i2, j], positions[i3, j]
            sum0 = sum1 = sum2 = sum3 = 0.0
            for k in range(len(eta)):
                sum0 += eta[k] * entries[at0, k]
                sum1 += eta[k] * entries[at1, k]
                sum2 += eta[k] * entries[at2, k]
                sum3 += eta[k] * entries[at3, k]
            matrix[i0, j] = matrix[j, i0] = sum0
            matrix[i1, j] = matrix[j, i1] = sum1
            matrix[i2, j] = matrix[j, i2] = sum2
            matrix[i3, j] = matrix[j, i3] = sum3
    return matrix


@kernel(fastmath=True)
def _products(nominal: np.ndarray, entries: np.ndarray, positions: np.ndarray, coef: np.ndarray) -> np.ndarray:
    n, count = len(coef), entries.shape[1]
    by_item = np.zeros((n + 3, count))
    for i0 in range(0, n, 4):
        i1, i2, i3 = min(i0 + 1, n - 1), min(i0 + 2, n - 1), min(i0 + 3, n - 1)
        own0, own1, own2, own3 = coef[i0], coef[i1] * (i1 > i0), coef[i2] * (i2 > i1), coef[i3] * (i3 > i2)
        has_support = own0 != 0 or own1 != 0 or own2 != 0 or own3 != 0
        for j in range(i3 + 1):
            at0, at1, at2, at3 = positions[i0, j], positions[i1, j], positions[i2, j], positions[i3, j]
            if has_support and j < i0:
                for k in range(count):
                    first_two = own0 * entries[at0, k] + own1 * entries[at1, k]
                    by_item[j, k] += first_two + own2 * entries[at2, k] + own3 * entries[at3, k]
            other = coef[j]
            if other != 0:
                for k in range(count):
                    by_item[i0, k] += other * entries[at0, k]
                    by_item[i0 + 1, k] += other * entries[at1, k]
                    by_item[i0 + 2, k] += other * entries[at2, k]
                    by_item[i0 + 3, k] += other * entries[at3, k]
    products = np.empty((1 + count, n))
    for i in range(n):
        total = 0.0
        for j in range(n):
            total += nominal[i, j] * coef[j]
        products[0, i] = total
        for k in range(count):
            products[1 + k, i] = by_item[i, k]
    return products
