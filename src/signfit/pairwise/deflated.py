"""A similarity matrix as its top singular direction plus the rest.

Similarities share a huge mean. With that direction kept apart, single precision is enough for the rest.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from signfit.batch.tiled import TiledMatrix
from signfit.jit import kernel

# X counts as symmetric if its products with a random vector, from both sides, agree to this share.
_ASYMMETRY = 1e-11


class Deflated:
    """X = rest + outer(top, top_right), where `top_right` has length 1 and `rest` maps it to zero."""

    def __init__(self, X: np.ndarray, dtype: type) -> None:
        size = X.shape[1]
        start = np.random.default_rng(0).uniform(1, 2, size)
        symmetric = len(X) == size and np.allclose(X @ start, start @ X, rtol=_ASYMMETRY, atol=0)
        operator = X if symmetric else LinearOperator((size, size), lambda vector: (X @ vector) @ X, dtype=np.float64)
        self.top_right = eigsh(operator, k=1, v0=start, ncv=min(size, 6), tol=1e-9)[1][:, 0]
        self.top = X @ self.top_right
        self.top_left = self.top / np.linalg.norm(self.top)
        self._dense: np.ndarray = np.empty(X.shape, dtype)
        _subtract_outer(X, self.top, self.top_right, self._dense)
        self.rest: TiledMatrix = TiledMatrix(self._dense, symmetric)
        self.typical_square = float(np.median(np.einsum("ij,ij->i", self._dense, self._dense)))
        """The median squared length of a row of the rest."""

    def rest_gram(self, dtype: type) -> np.ndarray:
        rest: np.ndarray = self._dense.astype(dtype, copy=False)
        return rest.T @ rest

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """`weights @ X.T`."""
        return self.rest.times(weights, transposed=True) + np.outer(weights @ self.top_right, self.top)

    def pulls(self, duals: np.ndarray) -> np.ndarray:
        """`duals @ X`."""
        return self.rest.times(duals) + np.outer(duals @ self.top, self.top_right)


@kernel
def _subtract_outer(matrix: np.ndarray, left: np.ndarray, right: np.ndarray, result: np.ndarray) -> None:
    for i in range(len(left)):
        for j in range(len(right)):
            result[i, j] = matrix[i, j] - left[i] * right[j]
