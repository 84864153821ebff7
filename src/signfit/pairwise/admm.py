"""ADMM for many hinge problems on one similarity matrix.

It splits on z = Xw and, for a problem with signs, u = w. The linear step (1 + τ + ρXᵀX)⁻¹ is diagonal in the
eigenvectors of XᵀX whatever the labels, C and penalties are, so one step of all problems is four matrix products.
Arrays hold one problem a row, and the problems with signs come last.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.utils import gen_batches

from signfit.linear.algebra.batch_step import aligned, linear_step

# Both were chosen on the yeast similarities.
RELAXATION = 1.8
SIGN_PENALTY = 3.0
"""τ, the penalty on u − w."""
# X counts as symmetric if its products with a random vector, from both sides, agree to this share.
_ASYMMETRY = 1e-11
_ROWS_IN_CACHE = 16


class Basis:
    """The right singular vectors V of X as rows in the working precision, and XV as `lengths[:, None] * images`."""

    def __init__(self, X: np.ndarray, dtype: type) -> None:
        size = X.shape[1]
        gram = LinearOperator((size, size), lambda vector: (X @ vector) @ X, dtype=np.float64)
        start = np.random.default_rng(0).uniform(1, 2, size)
        self.top_right = eigsh(gram, k=1, v0=start, ncv=min(size, 4), tol=1e-10)[1][:, 0]
        top = X @ self.top_right
        self.top_left = top / np.linalg.norm(top)
        # Similarities share a huge mean. With that direction taken out, single precision can decompose the rest.
        deflated: np.ndarray = np.empty(X.shape, dtype)
        for rows in gen_batches(len(X), _ROWS_IN_CACHE):
            deflated[rows] = X[rows] - np.outer(top[rows], self.top_right)
        if len(X) == size and np.allclose(X @ start, start @ X, rtol=_ASYMMETRY, atol=0):
            # The eigenvectors serve on both sides, which halves the memory that a step reads.
            lengths, vectors = self._decompose(deflated)
            lengths[-1] = top @ self.top_right
            self.vectors = self.images = aligned(vectors, dtype)
            self.lengths, self.eigenvalues = lengths, lengths**2
        else:
            _, vectors = self._decompose(deflated.T @ deflated)
            images = vectors @ deflated.T
            images[-1] = top
            self.vectors, self.images = aligned(vectors, dtype), aligned(images, dtype)
            self.lengths, self.eigenvalues = np.ones(size, dtype), np.einsum("ij,ij->i", images, images)

    def _decompose(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The top direction is put back with the largest eigenvalue, so that it comes out last."""
        marker = (np.sqrt(2 * np.linalg.norm(matrix) or 1.0) * self.top_right).astype(matrix.dtype)
        matrix += np.outer(marker, marker)
        values, vectors = eigh(matrix.T, driver="evd", overwrite_a=True, check_finite=False)
        vectors[:, -1] = self.top_right
        return values, vectors.T


@dataclass
class Batch:
    """The state of the problems that are still open."""

    labels: np.ndarray
    signs: np.ndarray
    opposed: np.ndarray
    """Rows paired with an identical row of the other class. Their multipliers, which reach C and cancel, are kept
    relative to C."""
    cost: np.ndarray
    penalty: np.ndarray
    """ρ, the penalty on z − Xw."""
    score_state: np.ndarray
    weight_state: np.ndarray

    def keep(self, wanted: np.ndarray) -> "Batch":
        return Batch(*(getattr(self, entry.name)[wanted] for entry in fields(self)))

    def states(self) -> np.ndarray:
        return np.hstack([self.score_state, self.weight_state])

    def set_states(self, states: np.ndarray) -> None:
        halves = np.hsplit(states, [self.labels.shape[1]])
        self.score_state, self.weight_state = (np.ascontiguousarray(half) for half in halves)

    def dual_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that labels × multipliers can be."""
        return -self.cost * self.opposed, self.cost * ~self.opposed

    def set_penalty(self, penalty: np.ndarray) -> None:
        """Change ρ and keep the scores and multipliers."""
        low, high = self.dual_bounds()
        scaled = self.labels * np.clip(1 - self.labels * self.score_state, low / self.penalty, high / self.penalty)
        self.score_state += scaled * (1 - self.penalty / penalty)
        self.penalty = penalty


def run_admm(basis: Basis, batch: Batch, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Take some steps. Return weights that obey the signs and multipliers within their bounds, in float64."""
    dtype, labels, has_signs = basis.vectors.dtype, batch.labels, np.asarray(batch.signs.any(axis=1))
    signed = slice(len(labels) - np.count_nonzero(has_signs), None)
    signs, weight_state, penalty = batch.signs[signed], batch.weight_state[signed], batch.penalty.astype(dtype)
    low, high = ((bound / batch.penalty).astype(dtype) for bound in batch.dual_bounds())
    inverse = (1 / (1 + SIGN_PENALTY * has_signs[:, None] + penalty * basis.eigenvalues)).astype(dtype)
    for remaining in range(steps, 0, -1):
        scaled_dual = labels * np.clip(1 - labels * batch.score_state, low, high)
        scores = batch.score_state + scaled_dual
        projected = weight_state * (signs * weight_state >= 0)
        pulls = penalty * (scores + scaled_dual), SIGN_PENALTY * (2 * projected - weight_state)
        wanted = len(labels if remaining == 1 else signs)
        fitted, weights = linear_step(basis.images, basis.lengths, basis.vectors, inverse, *pulls, wanted)
        residual = fitted - scores
        batch.score_state += RELAXATION * residual
        weight_state += RELAXATION * (weights[len(weights) - len(signs) :] - projected)

    weights, is_free = weights.astype(np.float64), signs == 0
    bounds = np.where(is_free, -np.inf, 0.0), np.inf
    weights[signed] = _match_along(basis.top_right, projected, weights[signed], signs + is_free, *bounds)
    dual = batch.penalty * scaled_dual
    return weights, _match_along(basis.top_left, dual, dual - batch.penalty * residual, labels, *batch.dual_bounds())


def _match_along(
    direction: np.ndarray,
    feasible: np.ndarray,
    exact: np.ndarray,
    signs: np.ndarray,
    low: np.ndarray | float,
    high: np.ndarray | float,
) -> np.ndarray:
    """Move the free entries of `feasible` until it agrees with the linear step's `exact` along `direction`.

    X magnifies an error along its top singular vector thousands of times, and it would swamp the duality gap.
    """
    for _ in range(2):
        size = signs * feasible
        free = (size > low * (1 - 1e-6)) & (size < high * (1 - 1e-6))
        shift = ((exact - feasible) @ direction) / np.maximum(free @ direction**2, 1e-300)
        feasible = signs * np.clip(signs * (feasible + np.where(free, shift[:, None], 0) * direction), low, high)
    return feasible
