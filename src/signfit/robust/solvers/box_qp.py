"""min ½ xᵀMx − cᵀx over a box with Σx fixed: the SVM dual, solved to rounding error.

SMO finds which variables are at a bound, and block pivoting solves for the rest. Where SMO is slow (a kernel of low
rank with a large C), an interior-point method takes its place.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from signfit.jit import kernel
from signfit.robust.projection import project_zero_sum
from signfit.robust.solvers.smo import BoxProgram, run_smo

# Up to this size SMO alone reaches full accuracy sooner than one call into LAPACK returns.
_SMALL, _SMALL_STEPS = 48, 5000
# The largest violation of the optimality conditions that counts as none.
_EXACT = 1e-11
# On a larger problem SMO runs to each tolerance in turn, for at most this many steps a variable, before pivoting.
_ROUGH_ATTEMPTS = ((3e-2, 10), (1e-4, 100))
# Steps a variable that put the interior-point solution exactly on its bounds.
_POLISHING_STEPS = 20
# The shares of the diagonal that are added to it, in turn, until the factorisation succeeds.
_RIDGES = (1e-14, 1e-11, 1e-8, 1e-5, 1e-2)
_MOST_INTERIOR_ITERATIONS, _INTERIOR_GAP = 100, 1e-13
# An interior-point step covers at most this share of the way to a bound.
_TO_BOUNDARY = 0.995


class ZeroSumSolver:
    """Solves M d = r − b·1 with Σd = total, for a positive semi-definite M. It overwrites `matrix`."""

    def __init__(self, matrix: np.ndarray) -> None:
        n = len(matrix)
        diagonal = matrix.diagonal() + 1e-150
        # A constant added to M changes b alone, and makes M definite whenever d is unique.
        smallest, typical = diagonal.min(), np.sort(diagonal)[n // 2]
        self._constant = float(smallest if smallest > 1e-9 * typical else typical)
        matrix += self._constant
        diagonal = diagonal + self._constant
        for ridge in (*_RIDGES, n):
            matrix.flat[:: n + 1] = diagonal * (1 + ridge)
            self._factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
            if not failed:
                break
            # The factorisation left the other triangle untouched.
            matrix = np.tril(matrix, -1) + np.tril(matrix, -1).T
        self._ones = self._solve_plain(np.ones(n))

    def _solve_plain(self, right: np.ndarray) -> np.ndarray:
        if right.ndim > 1:
            return lapack.dpotrs(self._factor, right, lower=True)[0]
        # For one vector, LAPACK spends most of its time copying the factor.
        return blas.dtrsv(self._factor, blas.dtrsv(self._factor, right, lower=True), lower=True, trans=1)

    def solve(self, right: np.ndarray, total: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Return d and b; `right` is a vector, or a matrix with one right-hand side a column."""
        plain = self._solve_plain(right)
        multiplier = (plain.sum(axis=0) - total) / self._ones.sum()
        return plain - np.multiply.outer(self._ones, multiplier), multiplier + self._constant * total


@kernel
def principal_block(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """matrix[np.ix_(rows, rows)], several times faster."""
    block = np.empty((len(rows), len(rows)))
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        for j in range(len(rows)):
            block[i, j] = matrix[row, np.uint64(rows[j])]
    return block


class BoxSolution(NamedTuple):
    x: np.ndarray
    solver: ZeroSumSolver | None = None
    """The factorised block of the variables that are strictly inside the box, if it was needed."""


def solve_box_qp(program: BoxProgram, start: np.ndarray) -> BoxSolution:
    """`start` must be feasible; its sum is kept. Tolerances assume that the entries of `linear` are about 1."""
    n = len(start)
    x, no_ridge = start.copy(), np.zeros(n)
    attempts = [(_EXACT, _SMALL_STEPS)] if n <= _SMALL else [(tol, steps * n) for tol, steps in _ROUGH_ATTEMPTS]
    for tol, max_steps in attempts:
        if run_smo(program, no_ridge, x, tol, max_steps) <= _EXACT:
            return BoxSolution(x)
        if solution := _run_block_pivoting(program, x, x.sum()):
            return solution
    x = _run_interior_point(program, x)
    run_smo(program, no_ridge, x, _EXACT, _POLISHING_STEPS * n)
    return _run_block_pivoting(program, x, start.sum()) or BoxSolution(x)


def _run_block_pivoting(program: BoxProgram, x: np.ndarray, total: float) -> BoxSolution | None:
    """Solve for the free variables and move every violator across, for as long as the violators get fewer."""
    matrix, linear, lower, upper = program
    x = x.copy()
    free = (x > lower) & (x < upper)
    previous = len(x) + 1
    while free.any():
        rows = np.flatnonzero(free)
        solver = ZeroSumSolver(principal_block(matrix, rows))
        descent = linear - matrix @ x
        for _refinement in range(2):
            step, multiplier = solver.solve(descent[rows], total - x.sum())
            x[rows] += step
            descent = linear - matrix @ x
        descent -= multiplier
        tolerance = _EXACT + 1e-15 * np.abs(x).sum() * matrix.diagonal().max()
        outside = (x < lower) | (x > upper)
        released = ~free & np.where(x == lower, descent > tolerance, descent < -tolerance)
        violators = int(outside.sum() + released.sum())
        if violators == 0:
            return BoxSolution(x, solver) if np.abs(descent[rows]).max() <= tolerance else None
        if violators >= previous:
            break
        previous = violators
        np.clip(x, lower, upper, out=x)
        free = (free & ~outside) | released
    return None


def _run_interior_point(program: BoxProgram, start: np.ndarray) -> np.ndarray:
    """Mehrotra's predictor-corrector method.

    Row 0 of `slack` and `dual` is for the lower bounds, and row 1 for the upper ones.
    """
    matrix, linear, lower, upper = program
    n, total = len(start), start.sum()
    side = np.array([[1.0], [-1.0]])
    x = (lower + upper) / 2
    slack = np.stack((x - lower, upper - x))
    descent = linear - matrix @ x
    dual = np.maximum(-side * descent, 0) + np.abs(descent).mean() + 1
    for _ in range(_MOST_INTERIOR_ITERATIONS):
        complementarity = slack * dual
        if complementarity.sum() <= _INTERIOR_GAP * abs(x @ (linear + descent)):
            break
        system = matrix.copy()
        system.flat[:: n + 1] += (dual / slack).sum(axis=0)
        solver = ZeroSumSolver(system)
        target = np.zeros((2, n))
        for _corrector in range(2):
            step, _ = solver.solve(descent + (side * target / slack).sum(axis=0), total - x.sum())
            slack_step = side * step
            dual_step = (target - dual * slack_step) / slack - dual
            length = 1 / max(1.0, (-slack_step / slack).max() / _TO_BOUNDARY, (-dual_step / dual).max() / _TO_BOUNDARY)
            reached = ((slack + length * slack_step) * (dual + length * dual_step)).mean()
            target = reached**3 / complementarity.mean() ** 2 - slack_step * dual_step
        x, slack, dual = x + length * step, slack + length * slack_step, dual + length * dual_step
        descent = linear - matrix @ x

    at_bound = slack < dual * np.abs(x).max()
    at_lower, at_upper = at_bound
    x = np.where(at_lower, lower, np.where(at_upper, upper, x))
    free = ~at_bound.any(axis=0)
    if free.any():
        x[free] += (total - x.sum()) / free.sum()
    if not free.any() or (x < lower).any() or (x > upper).any():
        shift = total / n
        x = np.clip(project_zero_sum(x - shift, lower - shift, upper - shift) + shift, lower, upper)
    return x
