"""A nominal kernel matrix and its base kernels, stored for fast passes."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, eigvalsh, lapack

from signfit.jit import kernel

# Wide enough for kernels that were computed in single precision, whatever type they arrive in.
ROUNDING = 1e-6
# Bands of this many rows keep the transposed writes of `_unpack` in the cache.
_BAND = 16
# A weighted sum is built this many entries (256 KiB) at a time, which stay in the cache for all the kernels.
_CHUNK = 32768


@dataclass(frozen=True)
class KernelSet:
    """`nominal` is float64 (n, n). Row l of `packed` holds base kernel l's lower triangle, row by row.

    `packed` may be float32, which halves the cost of a pass. All sums are taken in float64.
    """

    nominal: np.ndarray
    packed: np.ndarray

    @classmethod
    def from_stack(cls, stack: np.ndarray) -> "KernelSet":
        """Take an array of shape (n, n, 1 + L), and refuse any kernel that is not symmetric positive semi-definite."""
        n, _, count = stack.shape
        packed = np.empty((count, n * (n + 1) // 2), stack.dtype)
        asymmetry = _pack(stack, packed)
        for index in range(count):
            _check_kernel(stack[:, :, index], packed[index], asymmetry[index], index)
        return cls(_unpack(packed[0].astype(np.float64), n), packed[1:])

    @property
    def size(self) -> int:
        return len(self.nominal)

    @property
    def n_base(self) -> int:
        return len(self.packed)

    def base(self, index: int) -> np.ndarray:
        return self.unpack(self.packed[index])

    def unpack(self, triangle: np.ndarray) -> np.ndarray:
        return _unpack(triangle.astype(np.float64, copy=False), self.size)

    def weighted_sum(self, eta: np.ndarray) -> np.ndarray:
        """Σ η_l K_l."""
        return _unpack(_weighted_sum(self.packed, eta), self.size)

    def effective(self, eta: np.ndarray) -> np.ndarray:
        """K(η) = K̄ + Σ η_l K_l."""
        if not np.count_nonzero(eta):
            return self.nominal.copy()
        matrix = self.weighted_sum(eta)
        matrix += self.nominal
        return matrix

    def products(self, coef: np.ndarray) -> np.ndarray:
        """(1 + L, n): each kernel times `coef`, the nominal one first."""
        products = np.zeros((1 + self.n_base, self.size))
        products[0] = blas.dsymv(1.0, self.nominal.T, coef)
        if self.n_base:
            _add_products(self.packed, coef, products[1:])
        return products

    def subset(self, rows: np.ndarray) -> "KernelSet":
        first, second = np.tril_indices(len(rows))
        packed = self.packed.take(packed_positions(rows[first], rows[second]), axis=1)
        return KernelSet(self.nominal[np.ix_(rows, rows)], packed)

    def to_stack(self) -> np.ndarray:
        """(n, n, 1 + L), as the estimators take it."""
        return np.stack([self.nominal, *map(self.unpack, self.packed)], axis=-1)


def packed_positions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Where the entries between these items lie in a packed triangle."""
    row = np.maximum(first, second)
    return row * (row + 1) // 2 + np.minimum(first, second)


def _check_kernel(original: np.ndarray, triangle: np.ndarray, asymmetry: float, index: int) -> None:
    name = f"Base kernel {index} (X[:, :, {index}])" if index else "The nominal kernel (X[:, :, 0])"
    largest = max(float(triangle.max()), -float(triangle.min()))
    if asymmetry > 10 * ROUNDING * largest:
        i, j = np.unravel_index(np.abs(original - original.T).argmax(), original.shape)
        raise ValueError(
            f"{name} is not symmetric: entry ({i}, {j}) is {original[i, j]:.6g} and entry ({j}, {i}) is "
            f"{original[j, i]:.6g}. Its rows and columns must list the same training items in the same order."
        )
    if largest == 0:
        return
    n = len(original)
    shifted = _unpack(triangle.astype(np.float64), n)
    shifted.flat[:: n + 1] += ROUNDING * np.sqrt(n) * largest
    if lapack.dpotrf(shifted.T, lower=True, overwrite_a=True, clean=False)[1]:
        lowest = eigvalsh(original.astype(np.float64), subset_by_index=(0, 0))[0]
        raise ValueError(
            f"{name} is not positive semi-definite: its smallest eigenvalue is {lowest:.3g}, and its largest entry "
            f"{largest:.3g}. Set its negative eigenvalues to zero, or add {-lowest:.3g} to its diagonal."
        )


@kernel
def _pack(stack: np.ndarray, packed: np.ndarray) -> np.ndarray:
    """Fill `packed`, and return each kernel's largest difference from its transpose."""
    n, _, count = stack.shape
    asymmetry = np.zeros(count)
    for i in range(n):
        start = i * (i + 1) // 2
        for j in range(i):
            for k in range(count):
                asymmetry[k] = max(asymmetry[k], abs(stack[i, j, k] - stack[j, i, k]))
        for k in range(count):
            for j in range(i + 1):
                packed[k, start + j] = stack[i, j, k]
    return asymmetry


@kernel
def _unpack(triangle: np.ndarray, n: int) -> np.ndarray:
    matrix = np.empty((n, n))
    for band in range(0, n, _BAND):
        stop = min(band + _BAND, n)
        for j in range(stop):
            for i in range(max(band, j), stop):
                matrix[i, j] = matrix[j, i] = triangle[i * (i + 1) // 2 + j]
    return matrix


@kernel(fastmath=True)
def _weighted_sum(packed: np.ndarray, eta: np.ndarray) -> np.ndarray:
    total = np.zeros(packed.shape[1])
    for start in range(0, len(total), _CHUNK):
        target = total[start : start + _CHUNK]
        for k in range(len(eta)):
            weight, source = eta[k], packed[k, start : start + _CHUNK]
            if weight != 0:
                for t in range(len(target)):
                    target[t] += weight * source[t]
    return total


@kernel(fastmath=True)
def _add_products(packed: np.ndarray, coef: np.ndarray, products: np.ndarray) -> None:
    """Four rows of a triangle at a time, which share the loads of `coef` and the stores to `products`."""
    n = len(coef)
    for k in range(len(packed)):
        triangle, target = packed[k], products[k]
        for i in range(n):
            # The entries left of this column belong to a group of four rows.
            grouped, start = i - i % 4 if i < n - n % 4 else 0, i * (i + 1) // 2
            if grouped == i > 0:
                row0, row1 = triangle[start:], triangle[start + i + 1 :]
                row2, row3 = triangle[start + 2 * i + 3 :], triangle[start + 3 * i + 6 :]
                own0, own1, own2, own3 = coef[i], coef[i + 1], coef[i + 2], coef[i + 3]
                sum0 = sum1 = sum2 = sum3 = 0.0
                for j in range(i):
                    entry0, entry1, entry2, entry3, other = row0[j], row1[j], row2[j], row3[j], coef[j]
                    sum0 += entry0 * other
                    sum1 += entry1 * other
                    sum2 += entry2 * other
                    sum3 += entry3 * other
                    target[j] += entry0 * own0 + entry1 * own1 + entry2 * own2 + entry3 * own3
                target[i], target[i + 1], target[i + 2], target[i + 3] = sum0, sum1, sum2, sum3
            total = triangle[start + i] * coef[i]
            for j in range(grouped, i):
                total += triangle[start + j] * coef[j]
                target[j] += triangle[start + j] * coef[i]
            target[i] += total
