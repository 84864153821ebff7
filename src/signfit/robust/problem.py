"""The robust SVM problem. Solvers work with `coef` = yα, in which the labels leave the quadratic terms."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from signfit.robust.kernel_set import KernelSet
from signfit.robust.kernel_subset import KernelSubset

Kernels = TypeVar("Kernels", KernelSet, KernelSubset)


@dataclass(frozen=True)
class Problem(Generic[Kernels]):
    """max over α in the SVM set, min over η ≥ 0 with ‖η‖_p ≤ κ, of Σα − ½ (yα)ᵀ K(η) (yα). Labels are ±1.0."""

    kernels: Kernels
    labels: np.ndarray
    C: float
    kappa: float
    p: float

    @property
    def q(self) -> float:
        """The exponent of the dual norm."""
        return np.inf if self.p == 1 else 1 / (1 - 1 / self.p)

    @property
    def is_certain(self) -> bool:
        return self.kappa == 0 or self.kernels.n_base == 0

    def uniform_weights(self) -> np.ndarray:
        count = self.kernels.n_base
        return np.full(count, self.kappa / max(count, 1) ** (1 / self.p))


def coef_bounds(labels: np.ndarray, C: float) -> tuple[np.ndarray, np.ndarray]:
    ends = C * labels
    return np.minimum(ends, 0.0), np.maximum(ends, 0.0)
