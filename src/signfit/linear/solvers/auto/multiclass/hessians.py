"""diag + Σ Hᵢ ⊗ xᵢxᵢᵀ, where Hᵢ is a loss's Hessian in the scores. Weights are indexed class by class."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from signfit.linear.algebra.factor import Solve, conjugate_gradients
from signfit.linear.algebra.gram import block, gram
from signfit.linear.algebra.hessians import WOODBURY_LIMIT, ExplicitHessian, RowGram
from signfit.linear.problem import Problem

MAX_DIRECT = 4000
MAX_BLOCK_ENTRIES = 3e7
"""Beyond this many entries in all classes' blocks, the preconditioner is the diagonal."""


class _MulticlassHessian(ABC):
    def __init__(self, problem: Problem, columns: np.ndarray, diagonal: np.ndarray, rows: np.ndarray) -> None:
        self.problem, self.diagonal, self.rows = problem, diagonal, rows
        self.classes = problem.coef_shape[0]
        self.class_of, self.feature_of = np.divmod(columns, problem.d + 1)
        self.X = problem.X if rows.size == problem.n else problem.X[rows]
        self.X = self.X.astype(np.float64, copy=False)

    @abstractmethod
    def _row_products(self, scores: np.ndarray) -> np.ndarray:
        """Hᵢ scoresᵢ for each of `rows`."""

    @abstractmethod
    def _entries(self, first: int, second: int) -> np.ndarray:
        """Hᵢ[first, second] for each of `rows`."""

    def _forward(self, vector: np.ndarray) -> np.ndarray:
        weights = np.zeros((self.classes, self.problem.d + 1))
        weights[self.class_of, self.feature_of] = vector
        return (weights[:, :-1] @ self.X.T).T + weights[:, -1]

    def _backward(self, X: Any, scores: np.ndarray) -> np.ndarray:
        return np.column_stack([scores.T @ X, scores.sum(axis=0)])[self.class_of, self.feature_of]

    def _widen(self, free: np.ndarray, vector: np.ndarray) -> np.ndarray:
        whole = np.zeros(self.diagonal.size)
        whole[free] = vector
        return whole

    def times(self, vector: np.ndarray) -> np.ndarray:
        return self.diagonal * vector + self._backward(self.X, self._row_products(self._forward(vector)))

    def _by_class(self, indices: np.ndarray) -> list[slice]:
        edges = np.searchsorted(self.class_of[indices], np.arange(self.classes + 1))
        return [slice(edges[k], edges[k + 1]) for k in range(self.classes)]

    def _gram(self, first: int, second: int, features: np.ndarray, negligible: float = 0.0) -> np.ndarray:
        entries = self._entries(first, second)
        used = np.abs(entries) * (self.problem.squared_norms[self.rows] + 1) > negligible
        return gram(self.problem, self.rows[used], entries[used], features)

    @cached_property
    def _spans(self) -> list[slice]:
        return self._by_class(np.arange(self.diagonal.size))

    @cached_property
    def _explicit(self) -> ExplicitHessian:
        matrix = np.empty((self.diagonal.size,) * 2)
        for first, across in enumerate(self._spans):
            for second, down in enumerate(self._spans[: first + 1]):
                features = np.union1d(self.feature_of[across], self.feature_of[down])
                places = (np.searchsorted(features, self.feature_of[span]) for span in (across, down))
                matrix[across, down] = self._gram(first, second, features)[np.ix_(*places)]
                matrix[down, across] = matrix[across, down].T
        return ExplicitHessian(matrix, self.diagonal)

    @cached_property
    def _blocks(self) -> list[ExplicitHessian]:
        """Each class's own block, without the rows that the regulariser drowns."""
        negligible = 1e-6 if self.problem.fit_intercept else 1e-3
        return [
            ExplicitHessian(self._gram(k, k, self.feature_of[span], negligible), self.diagonal[span])
            for k, span in enumerate(self._spans)
        ]

    @cached_property
    def _jacobi(self) -> np.ndarray:
        entries = np.column_stack([self._entries(k, k) for k in range(self.classes)])
        return self.diagonal + self._backward(self.X * self.X, entries)

    def _block_inverse(self, free: np.ndarray) -> Solve:
        if sum((span.stop - span.start) ** 2 for span in self._spans) > MAX_BLOCK_ENTRIES:
            jacobi = self._jacobi[free]
            return lambda vector: vector / jacobi
        parts = self._by_class(free)
        inverses = [
            hessian.factorise(free[part] - span.start)
            for hessian, part, span in zip(self._blocks, parts, self._spans, strict=True)
        ]
        return lambda vector: np.concatenate([solve(vector[part]) for solve, part in zip(inverses, parts, strict=True)])

    def _iterate(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        inverse, feature, diagonal = self._block_inverse(free), self.feature_of[free], self.diagonal[free]
        # The loss is blind to a shift of one feature's weight in every class, which the blocks cannot know.
        shared = (np.bincount(feature)[feature] == self.classes) / self.classes

        def precondition(vector: np.ndarray) -> np.ndarray:
            mean = np.bincount(feature, vector)[feature] * shared
            rest = inverse(vector - mean)
            return rest - np.bincount(feature, rest)[feature] * shared + mean / diagonal

        return conjugate_gradients(lambda v: self.times(self._widen(free, v))[free], precondition, rhs, 0.03, 500)[0]


class SoftmaxHessian(_MulticlassHessian):
    """Hᵢ = costᵢ (diag(pᵢ) − pᵢpᵢᵀ)."""

    def __init__(self, problem: Problem, columns: np.ndarray, diagonal: np.ndarray, probabilities: np.ndarray) -> None:
        super().__init__(problem, columns, diagonal, np.arange(problem.n))
        self.probabilities, self.weighted = probabilities, probabilities * problem.cost[:, None]

    def _row_products(self, scores: np.ndarray) -> np.ndarray:
        return self.weighted * (scores - np.einsum("ik,ik->i", self.probabilities, scores)[:, None])

    def _entries(self, first: int, second: int) -> np.ndarray:
        return self.weighted[:, first] * ((first == second) - self.probabilities[:, second])

    def solve(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        if self.diagonal.size <= 700 and self.classes <= 12:
            return self._explicit.solve(free, rhs)
        return self._iterate(free, rhs)


class HingeHessian(_MulticlassHessian):
    """Hᵢ = Σ uuᵀ over the `directions` u that row i owns."""

    def __init__(
        self, problem: Problem, columns: np.ndarray, diagonal: np.ndarray, owners: np.ndarray, directions: np.ndarray
    ) -> None:
        rows, self.owner = np.unique(owners, return_inverse=True)
        super().__init__(problem, columns, diagonal, rows)
        self.directions, self.scale = directions, diagonal**-0.5
        self.collect = sparse.csr_array(
            (np.ones(owners.size), (self.owner, np.arange(owners.size))), (rows.size, owners.size)
        )
        self.inner = RowGram(owners.size, columns.size)

    def _along(self, scores: np.ndarray) -> np.ndarray:
        return np.einsum("rk,rk->r", self.directions, scores[self.owner])

    def _row_products(self, scores: np.ndarray) -> np.ndarray:
        return self.collect @ (self.directions * self._along(scores)[:, None])

    def _entries(self, first: int, second: int) -> np.ndarray:
        return self.collect @ (self.directions[:, first] * self.directions[:, second])

    def _parts(self, indices: np.ndarray) -> Iterator[tuple[np.ndarray, Any]]:
        for k, span in enumerate(self._by_class(indices)):
            touching, mine = np.flatnonzero(self.directions[:, k]), indices[span]
            rows, lengths = self.rows[self.owner[touching]], self.directions[touching, k]
            if mine.size:
                yield touching, block(self.problem, rows, lengths, self.feature_of[mine]) * self.scale[mine]

    def _solve_by_directions(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        """Woodbury's identity, with one equation for each direction."""
        plain = self._widen(free, rhs) / self.diagonal
        multipliers = self.inner.factorise(free, self._parts)(self._along(self._forward(plain)))
        pushed = self._backward(self.X, self.collect @ (self.directions * multipliers[:, None]))
        return (plain - pushed / self.diagonal)[free]

    def solve(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        size, directions = self.diagonal.size, self.owner.size
        trace = (self.directions**2).sum(axis=1) @ self.problem.squared_norms[self.rows[self.owner]]
        if size <= max(min(directions, MAX_DIRECT), MAX_DIRECT / 4 if trace > WOODBURY_LIMIT else 100):
            return self._explicit.solve(free, rhs)
        return self._solve_by_directions(free, rhs) if directions <= MAX_DIRECT else self._iterate(free, rhs)
