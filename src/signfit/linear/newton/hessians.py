"""diag + Σ hᵢ xᵢxᵢᵀ on the weights that may move, in the form that is cheapest to solve with."""

from typing import Any, Protocol

import numpy as np
from scipy import sparse

from signfit.linear.newton.factor import MAX_DENSE, Solve, cholesky, conjugate_gradients, sparse_cholesky


class Hessian(Protocol):
    def times(self, vector: np.ndarray) -> np.ndarray: ...

    def solve(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        """Solve with the submatrix on the indices `free`."""
        ...


class ExplicitHessian:
    def __init__(self, gram: np.ndarray, diagonal: np.ndarray) -> None:
        gram.flat[:: len(gram) + 1] += diagonal
        self.matrix = gram

    def times(self, vector: np.ndarray) -> np.ndarray:
        return self.matrix @ vector

    def solve(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        whole = free.size == len(self.matrix)
        return cholesky(self.matrix if whole else self.matrix.take(free, 0).take(free, 1))(rhs)


def _factorise_gram(root: Any, diagonal: np.ndarray) -> Solve | None:
    """For diag + rootᵀ root."""
    if sparse.issparse(root):
        root = sparse.csr_array(root)
        if root.shape[1] > MAX_DENSE and np.sum(np.diff(root.indptr) ** 2.0) > MAX_DENSE**2:
            return None
        return sparse_cholesky(sparse.csr_array(root.T) @ root + sparse.diags_array(diagonal))
    if root.shape[1] > MAX_DENSE:
        return None
    matrix = root.T @ root
    matrix.flat[:: len(matrix) + 1] += diagonal
    return cholesky(matrix)


def factorise(root: Any, diagonal: np.ndarray) -> Solve | None:
    """For diag + rootᵀ root, through its rows (Woodbury's identity) if they are fewer. None if it is too large."""
    rows, columns = root.shape
    if sparse.issparse(root):
        # A frequent feature links all its rows, so the form with fewer rows may still be the fuller one.
        by_rows = rows < columns / 4 or rows <= min(columns, 1000)
    else:
        by_rows = rows < columns
    if not by_rows:
        return _factorise_gram(root, diagonal)
    scale = diagonal**-0.5
    scaled = root * scale
    inner = _factorise_gram(scaled.T, np.ones(rows))
    if inner is None:
        return None
    return lambda rhs: scale * (scale * rhs - scaled.T @ inner(scaled @ (scale * rhs)))


class ImplicitHessian:
    """diag + rootᵀ root. Tries conjugate gradients for as long as a factorisation would take."""

    def __init__(self, root: Any, diagonal: np.ndarray) -> None:
        self.root, self.transposed, self.diagonal = root, root.T, diagonal
        self.iterate = sparse.issparse(root) or min(root.shape) > MAX_DENSE

    def times(self, vector: np.ndarray) -> np.ndarray:
        return self.diagonal * vector + self.transposed @ (self.root @ vector)

    def solve(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        root = self.root if free.size == self.diagonal.size else self.root[:, free]
        diagonal = self.diagonal[free]
        if self.iterate:
            steps = int(min(min(root.shape) ** 3 / 300 / (root.size + 2e4), 2000))
            solution, self.iterate = self._iterate(root, diagonal, rhs, steps)
            if self.iterate:
                return solution
        direct = factorise(root, diagonal)
        return direct(rhs) if direct else self._iterate(root, diagonal, rhs, 2000)[0]

    @staticmethod
    def _iterate(root: Any, diagonal: np.ndarray, rhs: np.ndarray, steps: int) -> tuple[np.ndarray, bool]:
        jacobi, transposed = diagonal + (root * root).sum(axis=0), root.T
        return conjugate_gradients(
            lambda v: diagonal * v + transposed @ (root @ v), lambda v: v / jacobi, rhs, 0.02, steps
        )
