"""min ½ xᵀMx − cᵀx over a box with Σx fixed: the SVM dual, solved to rounding error.

SMO finds which variables are at a bound, and block pivoting solves for the rest. Where SMO crawls (a kernel of low rank
with a large C), an interior-point method takes its place.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from signfit.robust.projection import project_zero_sum
from signfit.robust.solvers.smo import smo

# Up to this size SMO alone reaches full accuracy sooner than one call into LAPACK returns.
SMALL = 48
EXACT = 1e-11


class ZeroSumSolver:
    """Solves M d = r − b·1 with Σd = total, for a positive semi-definite M. It overwrites `matrix`."""

    def __init__(self, matrix: np.ndarray) -> None:
        n = len(matrix)
        diagonal = matrix.diagonal() + 1e-150
        # A constant added to M changes b alone, and makes M definite whenever d is unique.
        self._constant = float(diagonal.min() if diagonal.min() > 1e-9 * np.median(diagonal) else np.median(diagonal))
        matrix += self._constant
        diagonal = diagonal + self._constant
        for ridge in (1e-14, 1e-11, 1e-8, 1e-5, 1e-2, n):
            matrix.flat[:: n + 1] = diagonal * (1 + ridge)
            self._factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
            if not failed:
                break
            # The factorisation left the other triangle untouched.
            matrix = np.tril(matrix, -1) + np.tril(matrix, -1).T
        self._ones = lapack.dpotrs(self._factor, np.ones(n), lower=True)[0]

    def solve(self, right: np.ndarray, total: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Return d and b; `right` is a vector, or a matrix with one right-hand side a column."""
        plain = lapack.dpotrs(self._factor, right, lower=True)[0]
        multiplier = (plain.sum(axis=0) - total) / self._ones.sum()
        return plain - np.multiply.outer(self._ones, multiplier), multiplier + self._constant * total


class BoxSolution(NamedTuple):
    x: np.ndarray
    solver: ZeroSumSolver | None = None
    """The factorised block of the variables that are strictly inside the box, if it was needed."""


def solve_box_qp(
    matrix: np.ndarray, linear: np.ndarray, lower: np.ndarray, upper: np.ndarray, start: np.ndarray
) -> BoxSolution:
    """`start` must be feasible; its sum is kept. Tolerances assume that the entries of `linear` are about 1."""
    n = len(start)
    x, no_ridge = start.copy(), np.zeros(n)
    rounds = ((EXACT, 5000),) if n <= SMALL else ((3e-2, 10 * n), (1e-4, 100 * n))
    for tol, max_steps in rounds:
        if smo(matrix, no_ridge, linear, lower, upper, x, tol, max_steps) <= EXACT:
            return BoxSolution(x)
        if solution := _pivot(matrix, linear, lower, upper, x, x.sum()):
            return solution
    x = _interior_point(matrix, linear, lower, upper, x)
    smo(matrix, no_ridge, linear, lower, upper, x, EXACT, 20 * n)
    return _pivot(matrix, linear, lower, upper, x, start.sum()) or BoxSolution(x)


def _pivot(
    matrix: np.ndarray, linear: np.ndarray, lower: np.ndarray, upper: np.ndarray, x: np.ndarray, total: float
) -> BoxSolution | None:
    """Solve for the free variables and move every violator across, for as long as the violators get fewer."""
    x = x.copy()
    free = (x > lower) & (x < upper)
    previous = len(x) + 1
    while free.any():
        rows = np.flatnonzero(free)
        solver = ZeroSumSolver(matrix.copy() if free.all() else matrix.take(rows, axis=0).take(rows, axis=1))
        descent = linear - matrix @ x
        for _refinement in range(2):
            step, multiplier = solver.solve(descent[rows], total - x.sum())
            x[rows] += step
            descent = linear - matrix @ x
        descent -= multiplier
        slack = EXACT + 1e-15 * np.abs(x).sum() * matrix.diagonal().max()
        outside = (x < lower) | (x > upper)
        released = ~free & np.where(x == lower, descent > slack, descent < -slack)
        violators = int(outside.sum() + released.sum())
        if violators == 0:
            return BoxSolution(x, solver) if np.abs(descent[rows]).max() <= slack else None
        if violators >= previous:
            break
        previous = violators
        np.clip(x, lower, upper, out=x)
        free = (free & ~outside) | released
    return None


def _interior_point(
    matrix: np.ndarray, linear: np.ndarray, lower: np.ndarray, upper: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Mehrotra's predictor-corrector method. Row 0 of `room` and `price` is for the lower bounds, row 1 the upper."""
    n, total = len(start), start.sum()
    side = np.array([[1.0], [-1.0]])
    x = (lower + upper) / 2
    room = np.stack((x - lower, upper - x))
    descent = linear - matrix @ x
    price = np.maximum(-side * descent, 0) + np.abs(descent).mean() + 1
    for _ in range(100):
        slackness = room * price
        if slackness.sum() <= 1e-13 * abs(x @ (linear + descent)):
            break
        system = matrix.copy()
        system.flat[:: n + 1] += (price / room).sum(axis=0)
        solver = ZeroSumSolver(system)
        target = np.zeros((2, n))
        for _corrector in range(2):
            step, _ = solver.solve(descent + (side * target / room).sum(axis=0), total - x.sum())
            room_step = side * step
            price_step = (target - price * room_step) / room - price
            length = 1 / max(1.0, (-room_step / room).max() / 0.995, (-price_step / price).max() / 0.995)
            reached = ((room + length * room_step) * (price + length * price_step)).mean()
            target = reached**3 / slackness.mean() ** 2 - room_step * price_step
        x, room, price = x + length * step, room + length * room_step, price + length * price_step
        descent = linear - matrix @ x

    at_bound = room < price * np.abs(x).max()
    x = np.where(at_bound[0], lower, np.where(at_bound[1], upper, x))
    free = ~at_bound.any(axis=0)
    if free.any():
        x[free] += (total - x.sum()) / free.sum()
    if not free.any() or (x < lower).any() or (x > upper).any():
        shift = total / n
        x = np.clip(project_zero_sum(x - shift, lower - shift, upper - shift) + shift, lower, upper)
    return x
