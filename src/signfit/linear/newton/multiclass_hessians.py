"""diag + Σ Hᵢ ⊗ xᵢxᵢᵀ, where Hᵢ is a loss's Hessian in the scores. Weights are indexed class by class."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy import sparse

from signfit.linear.newton.factor import Solve, cholesky, conjugate_gradients
from signfit.linear.newton.gram import block, gram
from signfit.linear.newton.hessians import ExplicitHessian
from signfit.linear.problem import Problem

MAX_DIRECT = 4000
MAX_BLOCK_ENTRIES = 3e7
"""Beyond this many entries in all classes' blocks, the preconditioner is the diagonal."""


class _MulticlassHessian(ABC):
    def __init__(self, problem: Problem, columns: np.ndarray, diagonal: np.ndarray, rows: np.ndarray) -> None:
        self.problem, self.diagonal, self.rows = problem, diagonal, rows
        self.classes = len(problem.signs)
        self.class_of, self.feature_of = np.divmod(columns, problem.d + 1)
        edges = np.searchsorted(self.class_of, np.arange(self.classes + 1))
        self.spans = [slice(edges[k], edges[k + 1]) for k in range(self.classes)]
        self.features, self.place = np.unique(self.feature_of, return_inverse=True)
        self.design = block(problem, rows, np.ones(rows.size), self.features)

    @abstractmethod
    def _bend(self, scores: np.ndarray) -> np.ndarray:
        """Hᵢ scoresᵢ for each of `rows`."""

    @abstractmethod
    def _entries(self, first: int, second: int) -> np.ndarray:
        """Hᵢ[first, second] for each of `rows`."""

    def times(self, vector: np.ndarray) -> np.ndarray:
        weights = np.zeros((self.features.size, self.classes))
        weights[self.place, self.class_of] = vector
        image = self.design.T @ self._bend(self.design @ weights)
        return self.diagonal * vector + image[self.place, self.class_of]

    def _gram(self, first: int, second: int, features: np.ndarray) -> np.ndarray:
        entries = self._entries(first, second)
        # Saturated rows add nothing that the regulariser would not drown.
        used = np.abs(entries) * (self.problem.squared_norms[self.rows] + 1) > 1e-9 * self.diagonal.min()
        return gram(self.problem, self.rows[used], entries[used], features)

    @cached_property
    def _explicit(self) -> ExplicitHessian:
        matrix = np.empty((self.diagonal.size,) * 2)
        for first, across in enumerate(self.spans):
            for second, down in enumerate(self.spans[: first + 1]):
                features = np.union1d(self.feature_of[across], self.feature_of[down])
                places = (np.searchsorted(features, self.feature_of[span]) for span in (across, down))
                matrix[across, down] = self._gram(first, second, features)[np.ix_(*places)]
                matrix[down, across] = matrix[across, down].T
        return ExplicitHessian(matrix, self.diagonal)

    @cached_property
    def _blocks(self) -> list[ExplicitHessian]:
        return [
            ExplicitHessian(self._gram(k, k, self.feature_of[span]), self.diagonal[span])
            for k, span in enumerate(self.spans)
        ]

    def _block_inverse(self, free: np.ndarray) -> Solve:
        if sum((span.stop - span.start) ** 2 for span in self.spans) > MAX_BLOCK_ENTRIES:
            entries = np.column_stack([self._entries(k, k) for k in range(self.classes)])
            jacobi = (self.diagonal + ((self.design * self.design).T @ entries)[self.place, self.class_of])[free]
            return lambda vector: vector / jacobi
        cuts = np.searchsorted(free, [span.start for span in self.spans[1:]])
        solvers = [
            cholesky(hessian.matrix.take(part - span.start, 0).take(part - span.start, 1))
            for hessian, part, span in zip(self._blocks, np.split(free, cuts), self.spans, strict=True)
        ]
        return lambda vector: np.concatenate([f(part) for f, part in zip(solvers, np.split(vector, cuts), strict=True)])

    def _iterate(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        inverse, place, diagonal = self._block_inverse(free), self.place[free], self.diagonal[free]
        # The loss is blind to a shift of one feature's weight in every class, which the blocks cannot know.
        shared = (np.bincount(place)[place] == self.classes) / self.classes

        def precondition(vector: np.ndarray) -> np.ndarray:
            mean = np.bincount(place, vector)[place] * shared
            rest = inverse(vector - mean)
            return rest - np.bincount(place, rest)[place] * shared + mean / diagonal

        def times(vector: np.ndarray) -> np.ndarray:
            whole = np.zeros(self.diagonal.size)
            whole[free] = vector
            return self.times(whole)[free]

        return conjugate_gradients(times, precondition, rhs, 0.03, 500)[0]


class SoftmaxHessian(_MulticlassHessian):
    """Hᵢ = costᵢ (diag(pᵢ) − pᵢpᵢᵀ)."""

    def __init__(self, problem: Problem, columns: np.ndarray, diagonal: np.ndarray, probabilities: np.ndarray) -> None:
        super().__init__(problem, columns, diagonal, np.arange(problem.n))
        self.probabilities, self.weighted = probabilities, probabilities * problem.cost[:, None]

    def _bend(self, scores: np.ndarray) -> np.ndarray:
        return self.weighted * (scores - np.einsum("ik,ik->i", self.probabilities, scores)[:, None])

    def _entries(self, first: int, second: int) -> np.ndarray:
        return self.weighted[:, first] * ((first == second) - self.probabilities[:, second])

    def solve(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        if self.diagonal.size <= 300 and self.classes <= 12:
            return self._explicit.solve(free, rhs)
        return self._iterate(free, rhs)


class HingeHessian(_MulticlassHessian):
    """Hᵢ = Σ uuᵀ over the `directions` u that row i owns."""

    def __init__(
        self, problem: Problem, columns: np.ndarray, diagonal: np.ndarray, owners: np.ndarray, directions: np.ndarray
    ) -> None:
        rows, self.owner = np.unique(owners, return_inverse=True)
        super().__init__(problem, columns, diagonal, rows)
        self.directions = directions
        self.collect = sparse.csr_array(
            (np.ones(owners.size), (self.owner, np.arange(owners.size))), (rows.size, owners.size)
        )

    def _along(self, scores: np.ndarray) -> np.ndarray:
        return np.einsum("rk,rk->r", self.directions, scores[self.owner])

    def _bend(self, scores: np.ndarray) -> np.ndarray:
        return self.collect @ (self.directions * self._along(scores)[:, None])

    def _entries(self, first: int, second: int) -> np.ndarray:
        return self.collect @ (self.directions[:, first] * self.directions[:, second])

    def _solve_by_directions(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        """Woodbury's identity, with one equation for each direction."""
        scale = self.diagonal[free] ** -0.5
        inner, image, parts = np.eye(self.owner.size), np.zeros(self.owner.size), []
        for k in range(self.classes):
            mine, touching = self.class_of[free] == k, np.flatnonzero(self.directions[:, k])
            root = block(
                self.problem, self.rows[self.owner[touching]], self.directions[touching, k], self.feature_of[free[mine]]
            )
            root = root * scale[mine]
            product = root @ root.T
            inner[np.ix_(touching, touching)] += product.toarray() if sparse.issparse(product) else product
            image[touching] += root @ (scale * rhs)[mine]
            parts.append((root, touching))
        multipliers = cholesky(inner)(image)
        return scale * (scale * rhs - np.concatenate([root.T @ multipliers[touching] for root, touching in parts]))

    def solve(self, free: np.ndarray, rhs: np.ndarray) -> np.ndarray:
        size, directions = self.diagonal.size, self.owner.size
        if size <= max(min(directions, MAX_DIRECT), 100):
            return self._explicit.solve(free, rhs)
        return self._solve_by_directions(free, rhs) if directions <= MAX_DIRECT else self._iterate(free, rhs)
