"""Kernel functions, and the normalised kernel matrix of a training set. No kernel need be definite or symmetric."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from signfit.potential.design import DenseDesign, Design
from signfit.potential.memory import DEFAULT_LIMIT, check_size
from signfit.potential.rbf_design import RbfDesign, suits_raw_values

KERNEL_NAMES = ("rbf", "linear", "poly", "polynomial", "sigmoid")
# A strip has about this many entries (512 KiB), so that it stays in the cache while it is normalised.
_ENTRIES_PER_STRIP, _FEWEST_ROWS = 2**16, 8
# With many features the matrix product dominates, and it runs faster on a taller strip.
_ROWS_FOR_BLAS = 256
# A smaller kernel matrix is read from the processor's cache, so storing half of it gains little.
_FEWEST_SAMPLES_TO_HALVE = 800
_PROBED_COLUMNS = 16


@dataclass(frozen=True)
class Kernel:
    """`function` is one of KERNEL_NAMES, or a callable that maps (A, B) to a (len(A), len(B)) matrix."""

    function: str | Callable[[Any, Any], Any]
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def strips(self, samples: Any, references: Any) -> Iterator[tuple[int, np.ndarray]]:
        """Yield (start, values) with values[j, i] = k(samples[i], references[start + j]), in cache-sized strips."""
        n_samples, n_features = samples.shape
        height = max(_ENTRIES_PER_STRIP // n_samples, min(n_features, _ROWS_FOR_BLAS), _FEWEST_ROWS)
        if self.function == "rbf":
            if not sparse.issparse(samples) and not sparse.issparse(references):
                # Far from the origin, ‖a‖² + ‖b‖² − 2ab would lose the distance to cancellation.
                centre = references.mean(axis=0)
                samples, references = samples - centre, references - centre
            sample_terms = self.gamma * row_norms(samples, squared=True)
            reference_terms = self.gamma * row_norms(references, squared=True)
        transposed = samples.T.tocsr() if sparse.issparse(samples) else samples.T
        for start in range(0, references.shape[0], height):
            part = references[start : start + height]
            if callable(self.function):
                yield start, _call(self.function, samples, part).T
                continue
            # The caller reports values that are not finite.
            with np.errstate(over="ignore", invalid="ignore"):
                if self.function == "rbf":
                    values = safe_sparse_dot(2 * self.gamma * part, transposed, dense_output=True)
                    values -= sample_terms
                    values -= reference_terms[start : start + height, None]
                    np.exp(np.minimum(values, 0.0, out=values), out=values)
                else:
                    values = safe_sparse_dot(part, transposed, dense_output=True)
                    if self.function == "sigmoid":
                        values = np.tanh(self.gamma * values + self.coef0)
                    elif self.function != "linear":
                        values = (self.gamma * values + self.coef0) ** self.degree
            yield start, values

    def matrix(self, samples: Any, references: Any) -> np.ndarray:
        """k(samples[i], references[j]) at [i, j]."""
        result = np.empty((references.shape[0], samples.shape[0]))
        if result.size:
            for start, values in self.strips(samples, references):
                result[start : start + len(values)] = values
        if not np.isfinite(result).all():
            raise ValueError("The kernel gave NaN or infinity. Rescale the data, or check the kernel.")
        return result.T


def make_kernel(
    function: str | Callable[[Any, Any], Any], gamma: float | str, degree: int, coef0: float, samples: Any
) -> Kernel:
    """A `gamma` of `"scale"` or `"auto"` is worked out from the training samples, as in scikit-learn's SVC."""
    if callable(function) or function == "linear":
        return Kernel(function)
    return Kernel(function, _resolve_gamma(gamma, samples), degree, coef0)


def _resolve_gamma(gamma: float | str, samples: Any) -> float:
    if not isinstance(gamma, str):
        return float(gamma)
    if gamma == "auto":
        return 1.0 / samples.shape[1]
    variance = samples.multiply(samples).mean() - samples.mean() ** 2 if sparse.issparse(samples) else samples.var()
    return float(1.0 / (samples.shape[1] * variance)) if variance > 0 else 1.0


def kernel_design(kernel: Kernel, samples: Any, memory_limit: float = DEFAULT_LIMIT, whole: bool = False) -> Design:
    """Build and normalise the kernel matrix of `samples`, holding one copy of it: a part, unless `whole` is set."""
    n_samples = samples.shape[0]
    remedy = "Use fewer samples, or pass the kernel values against a subset of them with kernel=None"
    check_size("The kernel matrix", n_samples, n_samples, memory_limit, remedy)
    may_halve = not whole and n_samples >= _FEWEST_SAMPLES_TO_HALVE and not sparse.issparse(samples)
    if kernel.function == "rbf" and may_halve:
        probe = kernel.matrix(samples, samples[:: n_samples // _PROBED_COLUMNS])
        if suits_raw_values(probe.mean(axis=0), probe.var(axis=0)):
            halved = RbfDesign(samples, kernel.gamma, memory_limit)
            if halved.is_accurate:
                return halved
            del halved
    design = DenseDesign(n_samples, n_samples, memory_limit)
    for start, values in kernel.strips(samples, samples):
        design.set_columns(start, values)
    return design


def _call(function: Callable[[Any, Any], Any], samples: Any, references: Any) -> np.ndarray:
    result = function(samples, references)
    values = np.asarray(result.toarray() if sparse.issparse(result) else result, dtype=np.float64)
    expected = (samples.shape[0], references.shape[0])
    if values.shape != expected:
        raise ValueError(
            f"kernel(A, B) must return a matrix of shape (len(A), len(B)) = {expected}, but returned {values.shape}."
        )
    return values
