"""ADMM for several targets along a grid of ε, on one dense matrix. Arrays hold one target a row.

Its linear step solves with Q + ρ whatever the target and ε are, so a few inverses serve all. That pays where the
supports are so large that the default solver would work on most of Q for every fit.
"""

from collections.abc import Sequence

import numpy as np

from signfit.batch.inverses import ShiftedInverses
from signfit.batch.tiled import TiledMatrix
from signfit.jit import kernel
from signfit.potential.active_set import run_active_set
from signfit.potential.design import DenseDesign
from signfit.potential.memory import most_entries
from signfit.potential.optimality import Block, Penalty
from signfit.potential.problem import Problem

# The constants were chosen on the yeast similarities.
_FEWEST_TARGETS, _FEWEST_COLUMNS = 4, 200
_LARGE_SUPPORT_BELOW = 0.1
"""A share of the ε that selects nothing."""
_SMALLEST_TOL = 1e-4
_STEPS_A_ROUND, _MOST_ROUNDS = 10, 60
_RELAXATION = 1.8
_PENALTIES, _FIRST_PENALTY = np.array([0.07, 0.55, 4.0]), 4.0
"""The values of ρ. Each that is used costs an inverse. Q has ones on its diagonal, so they need no scale."""
# ADMM creeps along the differences of nearly equal columns, so each round solves for this many of them exactly.
_LOOKALIKES = 192
# Q, its copies and its inverses, in float64 matrices of Q's size.
_MATRICES_HELD = 4

Paths = Sequence[Sequence[Problem]]
"""For each target, its problems by falling ε."""


def suits_batch(paths: Paths, tol: float) -> bool:
    last = paths[0][-1]
    columns = last.design.n_columns
    return (
        len(paths) >= _FEWEST_TARGETS
        and _FEWEST_COLUMNS <= columns <= last.design.n_samples
        and _MATRICES_HELD * columns**2 <= most_entries(last.design.memory_limit)
        and np.inf == last.C
        and tol >= _SMALLEST_TOL
        and all(0 < path[-1].epsilon <= _LARGE_SUPPORT_BELOW * path[-1].largest_epsilon() for path in paths)
    )


def solve_paths(design: DenseDesign, paths: Paths, tol: float) -> np.ndarray:
    """α as (targets, values of ε, columns), not certified. Each target goes down its path at its own pace."""
    gram = _Gram(design.columns @ design.columns.T)
    targets = np.array([path[0].target for path in paths])
    correlations, squares = targets @ design.columns.T, np.einsum("ij,ij->i", targets, targets)
    epsilons = np.array([[problem.epsilon for problem in path] for path in paths])
    found = np.zeros((*epsilons.shape, design.n_columns))
    rows, (positions, rounds) = np.arange(len(paths)), np.zeros((2, len(paths)), int)
    alpha, multiplier, gradient = np.zeros(correlations.shape), np.zeros(correlations.shape), -correlations
    penalty = np.full((len(paths), 1), _FIRST_PENALTY)
    while rows.size:
        epsilon = epsilons[rows, positions[rows], None]
        for row in range(len(rows)):
            if rounds[rows[row]] == 0:
                multiplier[row] = np.clip(-gradient[row], -epsilon[row], epsilon[row])
            # ρ converts weights into multipliers, which are of the size of ε.
            if rounds[rows[row]] <= 1 and (sizes := np.abs(alpha[row][alpha[row] != 0])).size:
                penalty[row] = _PENALTIES[np.abs(np.log(_PENALTIES * np.median(sizes) / epsilon[row])).argmin()]
        alpha, multiplier = gram.take_steps(alpha, multiplier, gradient, epsilon, penalty)
        gradient = gram.matrix.times(alpha) - correlations[rows]
        gram.solve_lookalikes(alpha, multiplier, gradient, epsilon)
        rounds[rows] += 1
        losses = (squares[rows] + np.einsum("ij,ij->i", alpha, gradient - correlations[rows])) / 2
        is_done = (_gaps(alpha, gradient, losses, epsilon[:, 0]) <= 0.99 * tol) | (rounds[rows] == _MOST_ROUNDS)
        done = rows[is_done]
        found[done, positions[done]] = alpha[is_done]
        positions[done], rounds[done] = positions[done] + 1, 0
        is_open = positions[rows] < epsilons.shape[1]
        rows, alpha, multiplier, gradient, penalty = (a[is_open] for a in (rows, alpha, multiplier, gradient, penalty))
    return found


def _gaps(alpha: np.ndarray, gradient: np.ndarray, losses: np.ndarray, epsilon: np.ndarray) -> np.ndarray:
    """An estimate from Q alone, which only says when to stop."""
    share = epsilon / np.maximum(np.abs(gradient).max(axis=1), epsilon)
    penalties = epsilon * np.abs(alpha).sum(axis=1)
    slack = (1 - share) ** 2 * losses + penalties + share * np.einsum("ij,ij->i", gradient, alpha)
    return slack / (losses + penalties)


@kernel(fastmath=True)
def _threshold(
    origin: np.ndarray,
    gradient: np.ndarray,
    change: np.ndarray,
    epsilons: np.ndarray,
    penalties: np.ndarray,
    alpha: np.ndarray,
    multiplier: np.ndarray,
    pull: np.ndarray,
) -> None:
    """The proximal step after the linear one has reached `origin + change`. It updates the last three in place."""
    for row in range(len(alpha)):
        epsilon, penalty = epsilons[row], penalties[row]
        for j in range(alpha.shape[1]):
            relaxed = alpha[row, j] + _RELAXATION * (origin[row, j] + change[row, j] - alpha[row, j])
            state = multiplier[row, j] + penalty * relaxed
            multiplier[row, j] = min(max(state, -epsilon), epsilon)
            alpha[row, j] = (state - multiplier[row, j]) / penalty
            pull[row, j] = penalty * (alpha[row, j] - origin[row, j]) - multiplier[row, j] - gradient[row, j]


class _Gram:
    """Q, with its inverses in single precision and the columns that are most like another."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix, single = TiledMatrix(matrix, symmetric=True), matrix.astype(np.float32)
        likeness = np.abs(single)
        np.fill_diagonal(likeness, 0)
        self._lookalikes = np.sort(np.argsort(likeness.max(axis=1), kind="stable")[-_LOOKALIKES:])
        self._lookalike_rows = matrix[self._lookalikes]
        self._lookalike_block = np.ascontiguousarray(self._lookalike_rows[:, self._lookalikes])
        self._inverses = ShiftedInverses(matrix.astype, np.float32)

    def take_steps(
        self, alpha: np.ndarray, multiplier: np.ndarray, gradient: np.ndarray, epsilon: np.ndarray, penalty: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Only the change from `alpha` is computed in single precision, so its rounding errors shrink with it."""
        shifts, moved, multiplier = self._inverses.nearest(penalty[:, 0], slack=1.0), alpha.copy(), multiplier.copy()
        pull = (-multiplier - gradient).astype(np.float32)
        for _ in range(_STEPS_A_ROUND):
            change = self._inverses.times(pull, shifts)
            _threshold(alpha, gradient, change, epsilon[:, 0].copy(), shifts, moved, multiplier, pull)
        return moved, multiplier

    def solve_lookalikes(
        self, alpha: np.ndarray, multiplier: np.ndarray, gradient: np.ndarray, epsilon: np.ndarray
    ) -> None:
        """Updates the first three in place."""
        chosen = self._lookalikes
        solved = np.ascontiguousarray(alpha[:, chosen])
        for values, slopes, own in zip(solved, gradient, epsilon[:, 0].tolist(), strict=True):
            block = Block(self._lookalike_block, values, slopes[chosen])
            run_active_set(block, Penalty(own, np.inf), threshold=1e-5 * own, rounds=10 * len(chosen))
        gradient += (solved - alpha[:, chosen]) @ self._lookalike_rows
        alpha[:, chosen], multiplier[:, chosen] = solved, np.clip(-gradient[:, chosen], -epsilon, epsilon)
