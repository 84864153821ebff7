"""SVM-pairwise on one yeast half split: single fits, and all 120 as a batch. Prints two Markdown tables."""

import sys
from functools import partial
from statistics import median
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import markdown_table, timed
from benchmarks.linear_suite.datasets import yeast_half
from signfit import PairwiseClassifier
from signfit.data.fetching.download import UnreachableError
from signfit.linear.fit import solve
from signfit.linear.problem import make_problem
from signfit.linear.solvers.auto import admm
from signfit.pairwise.grid import fit_grid
from signfit.pairwise.representations import represent

CS, TOL = (1e-2, 1.0, 1e2, 1e4, 1e6), 1e-3
SINGLE_HEADER = ["Representation", "Median (s)", "Slowest (s)", "Largest gap", "Class 1 (s)", "Without ADMM (s)"]
BATCH_HEADER = ["Representation", "Fits", "Batch (s)", "Largest gap", "auto, 10 fits (s)", "auto / batch, a fit"]


def single_row(name: str, X: np.ndarray, labels: np.ndarray) -> list[object]:
    """One default fit for each class."""
    models, times = zip(*(timed(partial(PairwiseClassifier().fit, X, y)) for y in labels), strict=True)
    with patch.object(admm, "supports", return_value=False):
        without = timed(partial(PairwiseClassifier().fit, X, labels[0]))[1]
    gap = max(model.duality_gap_ for model in models)
    return [name, f"{median(times):.2f}", f"{max(times):.2f}", f"{gap:.1e}", f"{times[0]:.2f}", f"{without:.2f}"]


def one_by_one(X: np.ndarray, y: np.ndarray) -> list[float]:
    problems = (make_problem(X, y, signs, C=C, fit_intercept=False) for signs in (None, y) for C in CS)
    return [solve(problem, tol=TOL).gap for problem in problems]


def batch_row(name: str, X: np.ndarray, labels: np.ndarray) -> list[object]:
    constrained = np.repeat([False, True], len(labels))
    batch = partial(fit_grid, labels=np.tile(labels, (2, 1)), constrained=constrained, Cs=CS, tol=TOL)
    fits, seconds = timed(partial(batch, X))
    gaps, single = timed(partial(one_by_one, X, labels[0]))
    ratio = single / len(gaps) / (seconds / fits.gaps.size)
    return [name, fits.gaps.size, f"{seconds:.1f}", f"{fits.gaps.max():.1e}", f"{single:.1f}", f"{ratio:.0f}"]


def main() -> None:
    try:
        scores, labels = yeast_half()
    except UnreachableError as error:
        print(f"Not run: {error}", file=sys.stderr)
        return
    matrices = {name: represent(name, scores, scores.diagonal(), scores.diagonal()) for name in ("log", "normalised")}
    with threadpool_limits(1):
        # Compile outside the timing.
        for X in matrices.values():
            fit_grid(X[:100, :100], labels[:2, :100], [False, True], CS)
            for size in (100, admm.MIN_SIDE):
                one_by_one(X[:size, :size], labels[0, :size])
        for header, row in ((SINGLE_HEADER, single_row), (BATCH_HEADER, batch_row)):
            print(markdown_table(header, [row(name, X, labels) for name, X in matrices.items()]), end="\n\n")


if __name__ == "__main__":
    main()
