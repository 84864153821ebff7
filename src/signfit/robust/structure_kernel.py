"""The weighted pairwise distance substructure kernel of Appendix C, between the Cα coordinates of proteins.

K(P, P') = Σ_abcd S_ac S_bd exp(−(D_ab − D'_cd)²/σ²), where S compares neighbourhoods and D holds distances. That is n⁴
terms. Quadrature writes the Gaussian as Σ_m A_m(D_ab) A_m(D'_cd), which leaves matrix products; a Nyström
approximation S ≈ ΨΨ'ᵀ then gives each structure explicit features ΨᵀA_mΨ.
"""

from collections.abc import Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from signfit.robust.base import check_number
from signfit.robust.structure_features import node_features, sum_powers

MAX_RESIDUES = 5000
MAX_SPAN = 500
"""Largest diameter of a structure, in units of σ."""

# In units of σ: the spacing of the exact form's nodes, and how far they reach below 0 and beyond the largest distance.
_EXACT_SPACING, _REACH_BELOW, _REACH_BEYOND = 0.375, 2.25, 3
# The landmarks' eigenvalues below this share of the largest are rounding errors in single precision.
_SMALLEST_EIGENVALUE = 1e-7
# A neighbourhood's similarity to itself is at least 1. Landmarks that capture less than this of it do not fit.
_LEAST_CAPTURED = 0.01


class _Geometry(NamedTuple):
    """Distances in units of σ."""

    distances: np.ndarray
    """Between all residues."""
    shapes: np.ndarray
    """(residues, l, l): within each residue's neighbourhood."""


class _Reordered(NamedTuple):
    centre: float
    factor: np.ndarray
    """float32 (edges + 2, orderings, neighbourhoods): `_right_factor` under each ordering, for powers of 2."""


class StructureKernel:
    """The fast form. `fit` chooses landmark neighbourhoods; calling it returns a positive semi-definite Gram matrix.

    A structure is an array of shape (residues, 3), in Å. `neighbours` is the paper's l, the central residue included.
    The error depends on the settings, so compare a few pairs with `exact`.
    """

    def __init__(
        self,
        neighbours: int = 4,
        sigma: float = 2.0,
        *,
        rank: int = 96,
        n_landmarks: int = 500,
        normalise: bool = True,
        random_state: int | np.random.Generator | None = 0,
    ) -> None:
        check_number("neighbours", neighbours, "[2, 6]", integer=True)
        check_number("sigma", sigma, "(0, inf)")
        check_number("rank", rank, "[1, 1000]", integer=True)
        check_number("n_landmarks", n_landmarks, "[1, 5000]", integer=True)
        self.neighbours = neighbours
        self.sigma = float(sigma)
        self.rank = rank
        self.n_landmarks = n_landmarks
        self.normalise = normalise
        self.random_state = random_state

    def fit(self, structures: Sequence[ArrayLike]) -> Self:
        """Draw the landmarks. If perturbed structures will be compared, include some."""
        shapes = np.concatenate([self._geometry(s, index).shapes for index, s in enumerate(structures)])
        rng = np.random.default_rng(self.random_state)
        self._landmarks = shapes[rng.choice(len(shapes), min(self.n_landmarks, len(shapes)), replace=False)]
        values, vectors = np.linalg.eigh(_shape_similarity(self._landmarks, self._landmarks))
        kept = np.flatnonzero(values > _SMALLEST_EIGENVALUE * values[-1])[-self.rank :]
        self._basis = (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
        return self

    def __call__(self, structures: Sequence[ArrayLike], others: Sequence[ArrayLike] | None = None) -> np.ndarray:
        if not hasattr(self, "_basis"):
            raise ValueError("Call fit(structures) first, to choose the landmarks.")
        landmarks = _in_every_order(self._landmarks)
        left = right = [self._features(structure, index, landmarks) for index, structure in enumerate(structures)]
        if others is not None:
            right = [self._features(structure, index, landmarks) for index, structure in enumerate(others)]
        gram, left_squares, right_squares = np.zeros((len(left), len(right))), np.zeros(len(left)), np.zeros(len(right))
        for node in range(max(map(len, left + right), default=0)):
            rows, first = _at_node(left, node)
            columns, second = (rows, first) if others is None else _at_node(right, node)
            gram[np.ix_(rows, columns)] += first @ second.T
            if others is not None:
                left_squares[rows] += np.einsum("ij,ij->i", first, first)
                right_squares[columns] += np.einsum("ij,ij->i", second, second)
        if others is None:
            left_squares = right_squares = gram.diagonal()
        return gram / np.sqrt(np.outer(left_squares, right_squares)) if self.normalise else gram

    def exact(self, structures: Sequence[ArrayLike]) -> np.ndarray:
        """The Gram matrix by quadrature alone, within 1e-7 of the printed sum. Costs n³ a pair; needs no `fit`."""
        geometry = [self._geometry(structure, index) for index, structure in enumerate(structures)]
        gram = np.empty((len(geometry), len(geometry)))
        for i, (distances, shapes) in enumerate(geometry):
            for j, (other_distances, other_shapes) in enumerate(geometry[: i + 1]):
                similarity = _shape_similarity(shapes, other_shapes)
                total = 0.0
                last = min(distances.max(), other_distances.max()) + _REACH_BEYOND
                for node in np.arange(-_REACH_BELOW, last, _EXACT_SPACING):
                    first, second = _gaussian_at_node(distances, node), _gaussian_at_node(other_distances, node)
                    total += np.vdot(first @ similarity, similarity @ second)
                gram[i, j] = gram[j, i] = total * 2 * _EXACT_SPACING / np.sqrt(np.pi)
        return gram / np.sqrt(np.outer(gram.diagonal(), gram.diagonal())) if self.normalise else gram

    def _geometry(self, structure: ArrayLike, index: int) -> _Geometry:
        points = np.asarray(structure, np.float64)
        if points.ndim != 2 or points.shape[1] != 3 or not np.isfinite(points).all():
            raise ValueError(
                f"Structure {index} must be finite coordinates of shape (residues, 3), not {points.shape}."
            )
        if not self.neighbours <= len(points) <= MAX_RESIDUES:
            raise ValueError(f"Structure {index} has {len(points)} residues, not {self.neighbours} to {MAX_RESIDUES}.")
        distances = cdist(points, points) / self.sigma
        if distances.max() > MAX_SPAN:
            raise ValueError(
                f"Structure {index} spans {distances.max() * self.sigma:.4g} Å, more than {MAX_SPAN} times sigma. "
                "Check its units, or raise sigma."
            )
        nearest = _nearest(distances, self.neighbours)
        return _Geometry(distances, distances[nearest[:, :, None], nearest[:, None, :]])

    def _features(self, structure: ArrayLike, index: int, landmarks: _Reordered) -> np.ndarray:
        distances, shapes = self._geometry(structure, index)
        left = _left_factor(shapes, landmarks.centre).astype(np.float32)
        embedding = sum_powers(left, landmarks.factor) @ self._basis
        if np.square(embedding).sum(axis=1).mean() < _LEAST_CAPTURED:
            raise ValueError(f"Structure {index} resembles no landmark. Check its units (Å), or raise sigma or rank.")
        return node_features(distances, embedding)


def _gaussian_at_node(distances: np.ndarray, node: float) -> np.ndarray:
    # The cap keeps products clear of subnormal numbers, which are slow.
    return np.exp(-2 * np.minimum(np.square(distances - node), 50))


def _at_node(features: list[np.ndarray], node: int) -> tuple[np.ndarray, np.ndarray]:
    """The structures that are wide enough to reach a node, and their features there."""
    rows = np.flatnonzero([len(entry) > node for entry in features])
    return rows, np.array([features[row][node] for row in rows], np.float64).reshape(len(rows), features[0].shape[1])


@cache
def _orderings(size: int) -> np.ndarray:
    """For each ordering of `size` residues, the order in which it puts the rows of `_right_factor`."""
    first, second = np.triu_indices(size, 1)
    edge, orders = np.zeros((size, size), np.int64), np.array(list(permutations(range(size))))
    edge[first, second] = edge[second, first] = np.arange(len(first))
    return np.column_stack((edge[orders[:, first], orders[:, second]], np.tile([-2, -1], (len(orders), 1))))


def _edges(shapes: np.ndarray) -> np.ndarray:
    return shapes[:, *np.triu_indices(shapes.shape[1], 1)]


# The product of these two is −‖d − d'‖². Two more columns hold the squared lengths; centring protects it in float32.
def _left_factor(shapes: np.ndarray, centre: float) -> np.ndarray:
    edges = _edges(shapes) - centre
    return np.column_stack((edges, np.ones(len(edges)), np.square(edges).sum(axis=1)))


def _right_factor(shapes: np.ndarray, centre: float) -> np.ndarray:
    edges = _edges(shapes).T - centre
    return np.vstack((2 * edges, -np.square(edges).sum(axis=0), np.full(len(shapes), -1.0)))


def _in_every_order(shapes: np.ndarray) -> _Reordered:
    centre = _edges(shapes).mean()
    right = (np.log2(np.e) * _right_factor(shapes, centre)).astype(np.float32)
    return _Reordered(centre, right.take(_orderings(shapes.shape[1]).T, axis=0))


def _shape_similarity(shapes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """K_pds: Σ over orderings π of the residues of exp(−‖d − π(d')‖²)."""
    centre = _edges(others).mean()
    left, right = _left_factor(shapes, centre), _right_factor(others, centre)
    total, term = np.zeros((len(shapes), len(others))), np.empty((len(shapes), len(others)))
    floor = np.full(len(others), -200.0)
    for ordering in _orderings(shapes.shape[1]):
        np.maximum(np.matmul(left, right[ordering], out=term), floor, out=term)
        total += np.exp(term, out=term)
    return total


def _nearest(distances: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's smallest entries. For so few, repeated minima are faster than a partition."""
    remaining, nearest = distances.copy(), np.empty((len(distances), count), np.intp)
    for column in nearest.T:
        column[:] = remaining.argmin(axis=1)
        remaining[np.arange(len(distances)), column] = np.inf
    return nearest
