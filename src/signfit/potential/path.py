"""Several targets along a grid of ε, on one dyadic matrix."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array

from signfit.potential.batch_paths import solve_paths, suits_batch
from signfit.potential.design import DenseDesign, dyadic_design
from signfit.potential.gram import GramCache
from signfit.potential.memory import DEFAULT_LIMIT
from signfit.potential.problem import Problem, certify_together
from signfit.potential.working_set import solve_working_set


@dataclass(frozen=True)
class EpsilonPath:
    """Each array starts with the axes (targets, fractions). Scores are `rows @ weights[t, f] + intercepts[t, f]`."""

    weights: np.ndarray
    """On the columns as they were given."""
    intercepts: np.ndarray
    epsilons: np.ndarray
    gaps: np.ndarray
    support_counts: np.ndarray


def epsilon_path(
    matrix: Any,
    targets: np.ndarray,
    fractions: Sequence[float],
    *,
    C: float = np.inf,
    tol: float = 1e-3,
    max_iter: int = 10_000,
    memory_limit: float = DEFAULT_LIMIT,
) -> EpsilonPath:
    """Fit each column of `targets` (numbers, or ±1 labels) at ε = fraction × the smallest ε that gives it no support.

    The fits share the normalisation and the Gram products, and each starts from that of the next larger fraction.
    The results follow the order of `fractions`.
    """
    matrix = check_array(matrix, accept_sparse=("csr", "csc"), input_name="matrix")
    targets = check_array(targets, dtype=np.float64, ensure_2d=False, input_name="targets")
    targets = targets.reshape(len(targets), -1)
    if len(targets) != matrix.shape[0]:
        raise ValueError(f"The matrix has {matrix.shape[0]} rows, but targets has {len(targets)}.")
    grid = np.asarray(fractions, dtype=np.float64)
    if grid.ndim != 1 or grid.size == 0 or not np.all((grid >= 0) & (grid <= 1)):
        raise ValueError(f"fractions must be a list of numbers from 0 to 1, not {fractions!r}.")
    if not (C > 0 and tol >= 0):
        raise ValueError(f"C must be positive and tol nonnegative, not {C!r} and {tol!r}.")

    design = dyadic_design(matrix, memory_limit)
    cache, order = GramCache(design), np.argsort(-grid)
    shape = (targets.shape[1], len(grid))
    epsilons = np.outer([Problem(design, target, 0.0).largest_epsilon() for target in targets.T], grid)
    problems = [
        [Problem(design, target, epsilon, C) for epsilon in own[order]]
        for target, own in zip(targets.T, epsilons, strict=True)
    ]
    alphas, gaps = np.zeros((*shape, design.n_columns)), np.full(shape, np.inf)
    if isinstance(design, DenseDesign) and suits_batch(problems, tol):
        alphas[:, order] = solve_paths(design, problems, tol)
        proofs = certify_together(design, [*chain(*problems)], alphas[:, order].reshape(-1, design.n_columns))
        gaps[:, order] = np.reshape([proof.gap for proof in proofs], shape)
    weights, intercepts = np.empty(alphas.shape), np.empty(shape)
    for t, path in enumerate(problems):
        previous = None
        for f, problem in zip(order, path, strict=True):
            if gaps[t, f] > tol:
                start = alphas[t, f] if alphas[t, f].any() else previous
                solution = solve_working_set(problem, tol, max_iter, start, cache)
                alphas[t, f], gaps[t, f] = solution.alpha, solution.certificate.gap
            previous = alphas[t, f]
            weights[t, f], intercepts[t, f] = problem.raw_model(previous)
    if gaps.max() > tol:
        warnings.warn(
            f"{np.count_nonzero(gaps > tol)} of {gaps.size} fits stopped above tol={tol:g}, at a duality gap of up to "
            f"{gaps.max():.2g}. Raise the smallest fraction, max_iter or tol.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return EpsilonPath(weights, intercepts, epsilons, gaps, np.count_nonzero(weights, axis=2))
