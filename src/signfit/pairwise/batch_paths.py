"""Many hinge problems on one matrix, each taken through the values of C at its own pace, warm from the one before."""

from typing import NamedTuple

import numpy as np

from signfit.linear.algebra.extrapolation import Extrapolation
from signfit.pairwise.admm import Basis, Batch, run_admm

# The constants were chosen on the yeast similarities.
STEPS_A_ROUND = 10
MAX_ROUNDS = 120
"""For each value of C. A fit that needs more is left as it is."""
TUNING_ROUNDS = 18
"""ρ is fixed after this many rounds at one C, since ADMM converges only once it is."""
MIN_LOG_CHANGE, MAX_CHANGE = 0.3, 10
"""ρ ignores a change whose logarithm is smaller than the first, and moves by at most the second factor."""
SINGLE_PRECISION_TOL = 5e-4
"""The smallest gap that float32 reaches reliably."""


class Paths(NamedTuple):
    """(problems, values of C, columns of X), and (problems, values of C, rows of X)."""

    weights: np.ndarray
    duals: np.ndarray


def solve_paths(X: np.ndarray, labels: np.ndarray, signs: np.ndarray, Cs: np.ndarray, tol: float) -> Paths:
    """`Cs` ascend. The results are not certified."""
    paths = Paths(*(np.zeros((len(labels), len(Cs), size)) for size in X.shape[::-1]))
    basis = Basis(X, np.float32 if tol >= SINGLE_PRECISION_TOL else np.float64)
    open_problems = np.argsort(signs.any(axis=1), kind="stable")
    batch = _first_batch(X, basis, labels[open_problems], signs[open_problems], Cs[0])
    positions, rounds = np.zeros((2, len(labels)), int)
    histories = [Extrapolation() for _ in labels]
    while open_problems.size:
        before, settings = batch.states(), np.hstack([batch.cost, batch.penalty])
        coef, dual = run_admm(basis, batch, STEPS_A_ROUND)
        rounds[open_problems] += 1
        margins, bounds = batch.labels * (coef @ X.T), _dual_objectives(X, batch, dual)
        _tune_penalty(batch, dual, rounds[open_problems])
        for row, problem in enumerate(open_problems):
            # Once no multiplier is at its bound, the same point passes for every larger C.
            while positions[problem] < len(Cs):
                C, opposed = Cs[positions[problem]], batch.opposed[row]
                stretch, objective = _best_stretch(coef[row], margins[row], C, tol)
                gap = 1 - (bounds[row] + C * opposed.sum()) / objective
                if gap > 0.99 * tol and rounds[problem] < MAX_ROUNDS:
                    batch.cost[row] = C
                    break
                paths.weights[problem, positions[problem]] = stretch * coef[row]
                paths.duals[problem, positions[problem]] = dual[row] + C * labels[problem] * opposed
                positions[problem], rounds[problem] = positions[problem] + 1, 0
        has_changed, after = (settings != np.hstack([batch.cost, batch.penalty])).any(axis=1), batch.states()
        for row, problem in enumerate(open_problems):
            if has_changed[row]:
                histories[problem] = Extrapolation()
            else:
                after[row] = histories[problem].next_point(before[row], after[row].copy())
        batch.set_states(after)
        is_open = positions[open_problems] < len(Cs)
        open_problems, batch = open_problems[is_open], batch.keep(is_open)
    return paths


def _first_batch(X: np.ndarray, basis: Basis, labels: np.ndarray, signs: np.ndarray, C: float) -> Batch:
    dtype, cost = basis.vectors.dtype, np.full((len(labels), 1), C)
    # The median alone would be 0 for a matrix of low rank.
    eigenvalues = np.sort(basis.eigenvalues)[-len(X) :]
    typical_eigenvalue = max(float(np.median(eigenvalues)), 1e-6 * float(eigenvalues[:-1].mean()), 1e-100)
    penalty = np.minimum(cost, 2 / typical_eigenvalue)
    states = np.zeros(labels.shape, dtype), np.zeros(signs.shape, dtype)
    return Batch(labels.astype(dtype), signs.astype(dtype), _opposed_twins(X, labels), cost, penalty, *states)


def _dual_objectives(X: np.ndarray, batch: Batch, dual: np.ndarray) -> np.ndarray:
    """Without the constant part of the opposed rows."""
    coef = dual @ X
    coef[coef * batch.signs < 0] = 0
    return np.sum(batch.labels * dual, axis=1) - 0.5 * np.sum(coef**2, axis=1)


def _tune_penalty(batch: Batch, dual: np.ndarray, rounds: np.ndarray) -> None:
    """ρ converts scores, which are near 1, into multipliers, so it follows their size."""
    sizes = np.array([np.median(np.abs(row[row != 0])) if row.any() else np.nan for row in dual])
    wanted = np.where(np.isnan(sizes), batch.penalty[:, 0], 2 * sizes)[:, None]
    is_settled = (rounds[:, None] > TUNING_ROUNDS) | (np.abs(np.log(wanted / batch.penalty)) < MIN_LOG_CHANGE)
    wanted = np.clip(wanted, batch.penalty / MAX_CHANGE, batch.penalty * MAX_CHANGE)
    batch.set_penalty(np.where(is_settled, batch.penalty, wanted))


def _best_stretch(coef: np.ndarray, margins: np.ndarray, C: float, tol: float) -> tuple[float, float]:
    """At large C, lengthening w a little is far cheaper than its tiny margin violations."""
    stretches = 1 + tol * np.linspace(0, 0.5, 11)
    losses = np.maximum(1 - np.outer(stretches, margins[margins < 1]), 0).sum(axis=1)
    objectives = 0.5 * stretches**2 * (coef @ coef) + C * losses
    return float(stretches[objectives.argmin()]), float(objectives.min())


def _opposed_twins(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each problem, mark as many positive as negative members of each set of identical rows."""
    twins: dict[bytes, list[int]] = {}
    for index, row in enumerate(X):
        twins.setdefault(row.tobytes(), []).append(index)
    opposed = np.zeros(labels.shape, dtype=bool)
    for members in (np.array(members) for members in twins.values() if len(members) > 1):
        for marks, signs in zip(opposed, labels[:, members], strict=True):
            pairs = min(np.sum(signs > 0), np.sum(signs < 0))
            marks[members[signs > 0][:pairs]] = marks[members[signs < 0][:pairs]] = True
    return opposed
