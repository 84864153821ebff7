"""(G + shift)⁻¹ for a positive semidefinite G, at a few shifts that many problems share.

ADMM needs its penalty only to within a small factor, and an inverse costs a seventh of an eigendecomposition.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.linalg import get_lapack_funcs

from signfit.batch.tiled import TiledMatrix

# A shift must be this many times the rounding error of G.
_SAFETY = 50
_MOST_HELD = 6


class ShiftedInverses:
    def __init__(self, gram: Callable[[type], np.ndarray], dtype: type) -> None:
        """`gram` computes G in a given precision."""
        self._gram, self._dtype = cache(gram), dtype
        self._size = float(np.trace(self._gram(dtype), dtype=np.float64))
        self._held: dict[float, TiledMatrix] = {}

    def nearest(self, wanted: np.ndarray, slack: np.ndarray | float) -> np.ndarray:
        """For each wanted shift, one within a factor of its `slack`, which `times` takes until the next call."""
        wanted = np.maximum(wanted, self._least_shift(np.float64))
        shifts, unserved = self._choose(wanted, slack)
        if len(self._held) == _MOST_HELD and unserved.any():
            self._held = {shift: inverse for shift, inverse in self._held.items() if shift in shifts}
        while unserved.any() and len(self._held) < _MOST_HELD:
            shift = float(np.quantile(wanted[unserved], 0.5, method="nearest"))
            self._held[shift] = self._invert(shift)
            shifts, unserved = self._choose(wanted, slack)
        return shifts

    def times(self, rows: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """Each row times the inverse at its own shift."""
        if (shifts == shifts[0]).all():
            return self._held[shifts[0]].times(rows)
        products = np.empty_like(rows)
        for shift, inverse in self._held.items():
            if (own := shifts == shift).any():
                products[own] = inverse.times(rows[own])
        return products

    def _choose(self, wanted: np.ndarray, slack: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        held = np.array([*self._held] or [np.inf])[:, None]
        factors = np.maximum(wanted / held, held / wanted)
        # The oldest that serves, so that the problems gather on few inverses.
        return held[np.maximum(factors, slack).argmin(axis=0), 0], factors.min(axis=0) > slack

    def _least_shift(self, dtype: type) -> float:
        return _SAFETY * float(np.finfo(dtype).eps) * self._size

    def _invert(self, shift: float) -> TiledMatrix:
        matrix = self._gram(self._dtype if shift >= self._least_shift(self._dtype) else np.float64).copy()
        matrix[np.diag_indices_from(matrix)] += shift
        factorise, invert = get_lapack_funcs(("potrf", "potri"), (matrix,))
        factor, _ = factorise(matrix.T, overwrite_a=True, clean=False)
        return TiledMatrix(invert(factor, overwrite_c=True)[0].T, symmetric=True)
