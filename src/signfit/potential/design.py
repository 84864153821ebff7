"""The matrix K of the P-SVM, with columns of zero mean and unit norm. A constant column becomes zero."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from signfit.jit import kernel
from signfit.potential.memory import DEFAULT_LIMIT, check_size

# A column whose spread is this small beside its mean holds only rounding errors, which scaling would magnify.
_CONSTANT_BELOW = 16 * float(np.finfo(np.float64).eps)
# `cross` gathers about this many entries at a time (2 MiB), from at least this many samples.
_ENTRIES_PER_SLICE, _FEWEST_SAMPLES_PER_SLICE = 2**18, 512
# Strips of this many columns keep the transposition and the normalisation in the processor's cache.
_STRIP = 64


class SingularValues(NamedTuple):
    """K = left @ diag(values) @ right."""

    left: np.ndarray
    values: np.ndarray
    right: np.ndarray


class Design(ABC):
    """K = (raw - means) * scales, behind the few products that the solvers need."""

    n_samples: int
    n_columns: int
    means: np.ndarray
    scales: np.ndarray
    memory_limit: float

    @abstractmethod
    def correlate(self, vector: np.ndarray) -> np.ndarray:
        """Kᵀ vector."""

    @abstractmethod
    def combine(self, alpha: np.ndarray) -> np.ndarray:
        """K alpha."""

    @abstractmethod
    def take(self, indices: np.ndarray) -> np.ndarray:
        """The chosen columns, as the rows of a dense array."""

    @abstractmethod
    def cross(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The block Q[left, right] of Q = KᵀK."""

    def gram_row(self, index: int) -> np.ndarray:
        """A whole row of Q."""
        return self.correlate(self.take(np.array([index]))[0])

    @cached_property
    def svd(self) -> SingularValues:
        """The decomposition of K, cut at the numerical rank. Only plain least squares needs it."""
        check_size("The dense matrix", self.n_samples, self.n_columns, self.memory_limit, "Use a positive epsilon")
        left, values, right = linalg.svd(self.take(np.arange(self.n_columns)).T, full_matrices=False, overwrite_a=True)
        kept = values > values[0] * max(self.n_samples, self.n_columns) * np.finfo(np.float64).eps
        return SingularValues(left[:, kept], values[kept], right[kept])


class StoredDesign(Design):
    """A design that can lay out its columns as dense vectors."""

    @abstractmethod
    def stored(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An array, and those of its rows that hold the chosen columns. Do not write to it."""

    def combine(self, alpha: np.ndarray) -> np.ndarray:
        total, used = np.zeros(self.n_samples), np.flatnonzero(alpha)
        add_rows(total, *self.stored(used), alpha[used])
        return total

    def take(self, indices: np.ndarray) -> np.ndarray:
        columns, places = self.stored(indices)
        return columns[places]

    def cross(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        width = max(_FEWEST_SAMPLES_PER_SLICE, _ENTRIES_PER_SLICE // (len(left) + len(right)))
        (_, left_places), (columns, right_places) = self.stored(left), self.stored(right)
        block = np.zeros((len(left), len(right)))
        for start in range(0, self.n_samples, width):
            rows = columns[left_places, start : start + width]
            # BLAS halves the work when both operands are one array.
            block += rows @ (rows if right is left else columns[right_places, start : start + width]).T
        return block


class DenseDesign(StoredDesign):
    """Column j of K is the row `columns[j]`. Fill it with `set_columns`."""

    def __init__(self, n_samples: int, n_columns: int, memory_limit: float) -> None:
        self.n_samples, self.n_columns, self.memory_limit = n_samples, n_columns, memory_limit
        self.means, self.scales = np.empty(n_columns), np.empty(n_columns)
        self.columns = np.empty((n_columns, n_samples))

    def set_columns(self, start: int, raw: np.ndarray) -> None:
        """Normalise the rows of `raw` into the columns from `start` on."""
        part = slice(start, start + len(raw))
        self.columns[part] = raw
        _normalise(self.columns[part], self.means[part], self.scales[part])
        _check_finite(self.means[part], self.scales[part], start)

    def correlate(self, vector: np.ndarray) -> np.ndarray:
        return self.columns @ vector

    def stored(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.columns, indices

    def cross(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if right is left and np.array_equal(left, np.arange(self.n_columns)):
            return self.columns @ self.columns.T
        return super().cross(left, right)


class SparseDesign(Design):
    """Stays sparse: the means are subtracted inside each product."""

    def __init__(self, matrix: Any, memory_limit: float) -> None:
        self.n_samples, self.n_columns = matrix.shape
        self.memory_limit = memory_limit
        raw = sparse.csr_array(matrix.T, dtype=np.float64, copy=True)
        raw.sum_duplicates()
        self.means = raw.sum(axis=1) / self.n_samples
        # Subtracting a mean late cancels digits in a column that is mostly nonzero, so those are centred now.
        full = np.diff(raw.indptr) > self.n_samples / 2
        dense = raw[full].toarray()
        means, scales = np.empty(len(dense)), np.empty(len(dense))
        _normalise(dense, means, scales)

        thin = raw[~full]
        counts = np.diff(thin.indptr)
        owners = np.repeat(np.arange(len(counts)), counts)
        peaks = np.full(len(counts), np.finfo(np.float64).tiny)
        np.maximum.at(peaks, owners, np.abs(thin.data))
        squares = np.bincount(owners, (thin.data / peaks[owners]) ** 2, len(counts))
        norms = peaks * np.sqrt(squares - self.n_samples * (self.means[~full] / peaks) ** 2)
        thin_scales = np.divide(1.0, norms, out=np.zeros(len(counts)), where=norms > 0)
        thin.data *= thin_scales[owners]

        self.scales = np.empty(self.n_columns)
        self.means[full], self.scales[full], self.scales[~full] = means, scales, thin_scales
        _check_finite(self.means, self.scales, 0)
        order = np.argsort(np.concatenate([np.flatnonzero(full), np.flatnonzero(~full)]))
        self._columns = sparse.vstack([sparse.csr_array(dense), thin], format="csr")[order]
        self._offsets = np.where(full, 0.0, self.means * self.scales)

    def correlate(self, vector: np.ndarray) -> np.ndarray:
        return self._columns @ vector - self._offsets * vector.sum()

    def combine(self, alpha: np.ndarray) -> np.ndarray:
        return self._columns.T @ alpha - self._offsets @ alpha

    def take(self, indices: np.ndarray) -> np.ndarray:
        return self._columns[indices].toarray() - self._offsets[indices, None]

    def cross(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        block = (self._columns[left] @ self._columns[right].T).toarray()
        block -= np.outer(self.n_samples * self._offsets[left], self._offsets[right])
        return block


def dyadic_design(matrix: Any, memory_limit: float = DEFAULT_LIMIT) -> Design:
    """Normalise a dense or sparse (samples, columns) matrix, which is left as it was."""
    if sparse.issparse(matrix):
        return SparseDesign(matrix, memory_limit)
    n_samples, n_columns = matrix.shape
    check_size("The normalised copy of X", n_samples, n_columns, memory_limit, "Pass a smaller or a sparse matrix")
    design = DenseDesign(n_samples, n_columns, memory_limit)
    for start in range(0, n_columns, _STRIP):
        design.set_columns(start, matrix[:, start : start + _STRIP].T)
    return design


def _check_finite(means: np.ndarray, scales: np.ndarray, start: int) -> None:
    finite = np.isfinite(means) & np.isfinite(scales)
    if not finite.all():
        raise ValueError(
            f"Column {start + finite.argmin()} of the kernel or dyadic matrix holds NaN, infinity or values at the "
            "limits of float64. Rescale the data, or check the kernel."
        )


@kernel(fastmath={"reassoc", "contract"})
def _normalise(rows: np.ndarray, means: np.ndarray, scales: np.ndarray) -> None:
    length = rows.shape[1]
    for j in range(len(rows)):
        row = rows[j]
        total = 0.0
        for i in range(length):
            total += row[i]
        mean = total / length
        rest = spread = 0.0
        for i in range(length):
            row[i] -= mean
            rest += row[i]
            spread += abs(row[i])
        # The second centring removes the rounding error of the first; the unit keeps squares from overflowing.
        rest /= length
        unit = 1.0 / spread if spread != 0 else 0.0
        squares = 0.0
        for i in range(length):
            row[i] = (row[i] - rest) * unit
            squares += row[i] * row[i]
        root = np.sqrt(squares)
        factor = 0.0 if root * spread <= _CONSTANT_BELOW * abs(mean) * np.sqrt(length) else 1.0 / root
        for i in range(length):
            row[i] *= factor
        means[j], scales[j] = mean + rest, unit * factor


@kernel(fastmath={"contract"})
def add_rows(total: np.ndarray, rows: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> None:
    """total += Σ weights[k] * rows[indices[k]], without reading the rows of weight zero."""
    for k in range(len(indices)):
        weight = weights[k]
        if weight != 0.0:
            row = rows[indices[k]]
            for i in range(len(total)):
                total[i] += weight * row[i]
