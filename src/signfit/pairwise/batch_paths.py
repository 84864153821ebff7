"""Many hinge problems on one matrix, each taken through the values of C at its own pace, warm from the one before."""

from typing import NamedTuple

import numpy as np

from signfit.batch.inverses import ShiftedInverses
from signfit.jit import kernel
from signfit.linear.algebra.extrapolation import Extrapolation
from signfit.pairwise.admm import SIGN_PENALTY, Batch, run_admm
from signfit.pairwise.deflated import Deflated
from signfit.pairwise.lookalikes import Lookalikes

# The constants were chosen on the yeast similarities.
STEPS_A_ROUND = 10
MAX_ROUNDS = 120
"""For each value of C. A fit that needs more is left as it is."""
TUNING_ROUNDS = 18
"""ρ is fixed after this many rounds at one C, since ADMM converges only once it is."""
MIN_LOG_CHANGE, MAX_CHANGE = 0.3, 10
"""ρ ignores a change whose logarithm is smaller than the first, and moves by at most the second factor."""
SHIFT_SLACK = 30.0
"""A problem makes do with an inverse whose shift is within this factor of the one that it wants."""
PATIENT_ROUNDS, NARROW_SLACK = 12, 6.0
"""After that many rounds at one C, a closer inverse is worth its cost."""
FIRST_SHIFT = 0.6
"""As a share of the typical squared length of a row. It suits each C that leaves the multipliers free."""
SINGLE_PRECISION_TOL = 5e-4
"""The smallest gap that float32 reaches reliably."""


class Paths(NamedTuple):
    """(problems, values of C, columns of X), and (problems, values of C, rows of X)."""

    weights: np.ndarray
    duals: np.ndarray


def solve_paths(X: np.ndarray, labels: np.ndarray, signs: np.ndarray, Cs: np.ndarray, tol: float) -> Paths:
    """`Cs` ascend. The results are not certified."""
    paths = Paths(*(np.zeros((len(labels), len(Cs), size)) for size in X.shape[::-1]))
    dtype = np.float32 if tol >= SINGLE_PRECISION_TOL else np.float64
    matrix, open_problems = Deflated(X, dtype), np.arange(len(labels))
    inverses = ShiftedInverses(matrix.rest_gram, dtype)
    batch = _first_batch(matrix, inverses, labels, signs, _opposed_twins(X, labels), Cs)
    lookalikes = Lookalikes(X, matrix)
    # At large C, a margin that is 1 only by rounding would fail the certificate.
    margin_error = 30 * float(np.finfo(dtype).eps)
    positions, rounds = np.zeros((2, len(labels)), int)
    histories = [Extrapolation() for _ in labels]
    while open_problems.size:
        before, settings = batch.states(), batch.settings()
        coef, dual = run_admm(matrix, inverses, batch, STEPS_A_ROUND)
        rounds[open_problems] += 1
        margins, dual_coef = batch.labels * matrix.scores(coef) - margin_error, matrix.pulls(dual)
        dual_coef[dual_coef * batch.signs < 0] = 0
        # Without the constant part of the opposed rows.
        bounds = np.sum(batch.labels * dual, axis=1) - 0.5 * np.sum(dual_coef**2, axis=1)
        lookalikes.solve(batch, np.flatnonzero(rounds[open_problems] > 1), dual, dual_coef)
        slack = np.where(rounds[open_problems] < PATIENT_ROUNDS, SHIFT_SLACK, NARROW_SLACK)
        batch.set_penalty(_tuned_penalty(batch, dual, rounds[open_problems]), inverses, slack)
        for row, problem in enumerate(open_problems):
            # Once no multiplier is at its bound, the same point passes for every larger C.
            while positions[problem] < len(Cs):
                C, opposed = Cs[positions[problem]], batch.opposed[row]
                stretch, objective = _best_stretch(coef[row], margins[row], C, tol)
                gap = 1 - (bounds[row] + C * opposed.sum()) / objective
                if gap > 0.97 * tol and rounds[problem] < MAX_ROUNDS:
                    batch.cost[row] = C
                    break
                paths.weights[problem, positions[problem]] = stretch * coef[row]
                paths.duals[problem, positions[problem]] = dual[row] + C * labels[problem] * opposed
                positions[problem], rounds[problem] = positions[problem] + 1, 0
        has_changed, after = (settings != batch.settings()).any(axis=1), batch.states()
        for row, problem in enumerate(open_problems):
            if has_changed[row]:
                histories[problem] = Extrapolation()
            else:
                after[row] = histories[problem].next_point(before[row], after[row].copy())
        batch.set_states(after)
        is_open = positions[open_problems] < len(Cs)
        open_problems, batch = open_problems[is_open], batch.keep(is_open)
    return paths


def _first_batch(
    X: Deflated, inverses: ShiftedInverses, labels: np.ndarray, signs: np.ndarray, opposed: np.ndarray, Cs: np.ndarray
) -> Batch:
    dtype, ones = X.rest.dtype, np.ones((len(labels), 1))
    zeros = [np.zeros(shape, dtype) for shape in (labels.shape, signs.shape, signs.shape, labels.shape)]
    batch = Batch(labels.astype(dtype), signs.astype(dtype), opposed, Cs[0] * ones, ones, ones, ones, ones, *zeros)
    shift = max(1 / Cs[-1], FIRST_SHIFT * X.typical_square)
    batch.set_penalty((ones + SIGN_PENALTY * signs.any(axis=1, keepdims=True)) / shift, inverses, SHIFT_SLACK)
    batch.score_state[:] = 0
    return batch


def _tuned_penalty(batch: Batch, dual: np.ndarray, rounds: np.ndarray) -> np.ndarray:
    """ρ converts scores, which are near 1, into multipliers, so it follows their size."""
    sizes = np.array([np.median(np.abs(row[row != 0])) if row.any() else np.nan for row in dual])
    wanted = np.where(np.isnan(sizes), batch.wanted_penalty[:, 0], 2 * sizes)[:, None]
    is_settled = (rounds[:, None] > TUNING_ROUNDS) | (np.abs(np.log(wanted / batch.wanted_penalty)) < MIN_LOG_CHANGE)
    wanted = np.clip(wanted, batch.wanted_penalty / MAX_CHANGE, batch.wanted_penalty * MAX_CHANGE)
    return np.where(is_settled, batch.wanted_penalty, wanted)


@kernel(fastmath={"reassoc"})
def _best_stretch(coef: np.ndarray, margins: np.ndarray, C: float, tol: float) -> tuple[float, float]:
    """At large C, lengthening w a little is far cheaper than its tiny margin violations."""
    violated, square = margins[margins < 1], np.sum(coef * coef)
    best, least = 1.0, np.inf
    for step in range(11):
        stretch, loss = 1 + tol * step / 20, 0.0
        for margin in violated:
            loss += max(1 - stretch * margin, 0.0)
        objective = 0.5 * stretch**2 * square + C * loss
        if objective < least:
            best, least = stretch, objective
    return best, least


def _opposed_twins(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each problem, mark as many positive as negative members of each set of identical rows."""
    opposed = np.zeros(labels.shape, dtype=bool)
    twins: dict[bytes, list[int]] = {}
    _, sums, counts = np.unique(X.sum(axis=1), return_inverse=True, return_counts=True)
    for index in np.flatnonzero(counts[sums] > 1).tolist():
        twins.setdefault(X[index].tobytes(), []).append(index)
    for members in (np.array(members) for members in twins.values() if len(members) > 1):
        for marks, signs in zip(opposed, labels[:, members], strict=True):
            pairs = min(np.sum(signs > 0), np.sum(signs < 0))
            marks[members[signs > 0][:pairs]] = marks[members[signs < 0][:pairs]] = True
    return opposed
