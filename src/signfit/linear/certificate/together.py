"""Certificates for several points of a path at once. Reading X is what costs, so each pass serves them all."""

from collections.abc import Iterator, Sequence

import numpy as np

from signfit.linear.certificate import Certificate, Products, certify, certify_from, feasible_dual
from signfit.linear.problem import Problem


def certify_least_squares(
    problems: Sequence[Problem], models: Sequence[tuple[np.ndarray, float]], *, tol: float
) -> Iterator[Certificate]:
    """The problems have the squared error and differ only in C. Each model's dual is that of its residuals."""
    X, y, offset = problems[0].X, problems[0].y, problems[0].offset
    if X.dtype != np.float64:
        # A product of matrices would copy X.
        for problem, (coef, intercept) in zip(problems, models, strict=True):
            yield certify(problem, coef, intercept, problem.cost * (y - problem.scores(coef, intercept)), tol=tol)
        return
    scores = np.ascontiguousarray(np.array([coef for coef, _ in models]) @ X.T)
    duals = np.empty(scores.shape)
    for problem, (_, intercept), row, dual in zip(problems, models, scores, duals, strict=True):
        row += intercept if offset is None else intercept + offset
        dual[:] = feasible_dual(problem, problem.cost * (y - row))
    pulls = np.ascontiguousarray(duals @ X)
    for k, (problem, (coef, intercept)) in enumerate(zip(problems, models, strict=True)):
        yield certify_from(problem, coef, intercept, duals[k], tol, Products(scores[k], pulls[k]))


def certify_together(problems: Sequence[Problem], coefs: np.ndarray, duals: np.ndarray) -> Iterator[Certificate]:
    """The problems share one dense float64 X, and have neither intercept nor offset. Arrays hold one problem a row."""
    X = problems[0].X
    duals = np.array([feasible_dual(problem, dual) for problem, dual in zip(problems, duals, strict=True)])
    for problem, coef, dual, *products in zip(problems, coefs, duals, coefs @ X.T, duals @ X, strict=True):
        yield certify_from(problem, coef, 0.0, dual, 1e-4, Products(*products))
