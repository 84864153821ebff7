"""SVM-pairwise for many tasks and values of C on one training set, each fit with its certificate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from signfit.linear.certificate.together import certify_together
from signfit.linear.fit import solve, warn_if_uncertified
from signfit.linear.penalty import make_penalty
from signfit.linear.problem import make_problem
from signfit.linear.solvers.interface import Iterate
from signfit.pairwise.batch_paths import solve_paths

MIN_BATCH_ITEMS = 50
"""With fewer items, the general solver takes each fit alone."""
# Of the whole matrix. Beyond it, the batch's products could overflow in single precision.
_LARGEST_SQUARE = 1e30


@dataclass(frozen=True)
class GridFits:
    weights: np.ndarray
    """(problems, values of C, columns)."""
    gaps: np.ndarray
    """(problems, values of C): certified relative duality gaps."""


def fit_grid(
    X: np.ndarray, labels: np.ndarray, constrained: Sequence[bool] | np.ndarray, Cs: Sequence[float], tol: float = 1e-3
) -> GridFits:
    """Hinge-loss fits without intercept on the square matrix `X`, for each row of ±1 `labels` and each C.

    Where `constrained` is true for a row, each weight takes the sign of its item's label.
    """
    labels, constrained = np.asarray(labels, dtype=np.float64), np.asarray(constrained, dtype=bool)
    if labels.ndim != 2 or np.shape(X) != (labels.shape[1],) * 2 or constrained.shape != labels.shape[:1]:
        raise ValueError(f"Expected a square X and rows of labels to match; got {np.shape(X)} and {labels.shape}.")
    return fit_signed_grid(X, labels, labels * constrained[:, None], Cs, tol)


def fit_signed_grid(X: np.ndarray, labels: np.ndarray, signs: np.ndarray, Cs: Sequence[float], tol: float) -> GridFits:
    """The same on a matrix of any shape, with a row of `signs` (−1, 0 or +1 for each column) for each problem."""
    if np.any(np.abs(labels) != 1) or not all(0 < C < np.inf for C in Cs):
        raise ValueError("Labels must be -1 or +1, and each C positive and finite.")
    template = make_problem(np.asarray(X, dtype=np.float64), labels[0], fit_intercept=False)
    ascending, position = np.unique(np.asarray(Cs, dtype=np.float64), return_inverse=True)
    shape = len(labels), len(ascending)
    if min(template.n, template.d) >= MIN_BATCH_ITEMS and 0 < template.squared_norms.sum() < _LARGEST_SQUARE:
        weights, duals = solve_paths(template.X, labels, signs, ascending, tol)
    else:
        weights, duals = np.zeros((*shape, template.d)), np.zeros((*shape, template.n))
    tasks = [
        replace(template, y=y, penalty=make_penalty((template.d,), own)) for y, own in zip(labels, signs, strict=True)
    ]
    problems = [task.with_C(C) for task in tasks for C in ascending.tolist()]
    weights, duals = weights.reshape(-1, template.d), duals.reshape(-1, template.n)
    gaps = np.array([proof.gap for proof in certify_together(problems, weights, duals)])
    # What ADMM did not finish goes to the general solver.
    for index in np.flatnonzero(~(gaps <= tol)):
        start = Iterate(weights[index], 0.0, duals[index], 0) if duals[index].any() else None
        solution = solve(problems[index], tol=tol, start=start)
        warn_if_uncertified(solution.gap, solution.n_iter, tol, "auto", None)
        weights[index], gaps[index] = solution.coef, solution.gap
    return GridFits(weights.reshape(*shape, -1)[:, position], gaps.reshape(shape)[:, position])
