"""With a free intercept, shifting every row alike changes nothing but the intercept, and the conditioning."""

from dataclasses import replace

import numpy as np

from signfit.linear.interface import Iterate
from signfit.linear.problem import Problem
from signfit.linear.rows import add_combination, as_rows, fill_squared_norms


def large_offset(problem: Problem) -> np.ndarray | None:
    """The mean row, if it dwarfs the rows' spread and can be taken out without filling a sparse matrix."""
    if not problem.fit_intercept or not problem.rows[3]:
        return None
    mean = np.zeros(problem.d)
    add_combination(problem.rows, np.full(problem.n, 1 / problem.n), mean)
    return mean if mean @ mean > 0.9 * problem.squared_norms.sum() / problem.n else None


def centred(problem: Problem, mean: np.ndarray) -> Problem:
    X = problem.X - mean
    rows, squared_norms = as_rows(X), np.empty(problem.n)
    fill_squared_norms(rows, squared_norms)
    return replace(problem, X=X, rows=rows, squared_norms=squared_norms)


def shifted(iterate: Iterate, offset: np.ndarray) -> Iterate:
    """The same model for the rows X − offset."""
    return replace(iterate, intercept=iterate.intercept + iterate.coef @ offset)
