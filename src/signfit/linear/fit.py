"""Certified fits on plain arrays, without the cost of scikit-learn's validation."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from signfit.linear.certificate import Certificate, certify
from signfit.linear.certificate.primal import term_sizes
from signfit.linear.mending import mend
from signfit.linear.problem import Problem
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.solvers.registry import SOLVERS, find_solver


@dataclass(frozen=True, eq=False)
class Solution:
    """A model with its certificate. Shapes are as in `Problem`."""

    coef: np.ndarray
    intercept: Any
    dual: np.ndarray
    objective: float
    lower_bound: float
    gap: float
    multipliers: np.ndarray
    """For each weight on a bound, how fast the objective would fall if it could cross; else 0."""
    n_iter: int
    is_exact_fit: bool = False
    """Whether the objective is so small that it consists of the rounding errors in the scores."""

    @classmethod
    def of(cls, problem: Problem, model: Iterate, proof: Certificate) -> "Solution":
        """`proof` is the certificate of `model`."""
        multipliers = problem.penalty.multipliers(model.coef, proof.unprojected)
        is_exact_fit = proof.gap > 1e-4 and _is_exact_fit(problem, model, proof.objective)
        figures = proof.objective, proof.lower_bound, proof.gap
        return cls(model.coef, model.intercept, proof.dual, *figures, multipliers, model.n_iter, is_exact_fit)

    def as_start(self) -> Iterate:
        return Iterate(self.coef, self.intercept, self.dual, 0)


def dual_exponent(penalty: float, objective: float) -> float:
    """The power of C with which the dual grows: 1 where the loss makes up the objective, and 0 on separable data."""
    loss_share = max(1 - penalty / objective, 0.0) if objective else 0.0
    return min(2 * loss_share, 1.0)


def _is_exact_fit(problem: Problem, model: Iterate, objective: float) -> bool:
    if problem.multiclass or problem.loss.is_margin:
        return False
    scores = problem.scores(model.coef, model.intercept)
    sizes = term_sizes(problem, model.coef, model.intercept) + (not problem.loss.is_residual)
    with np.errstate(over="ignore", invalid="ignore"):
        errors = np.full(problem.n, 1e-14 * sizes.max())
        worst = problem.loss.worst_total(scores, errors, problem.y, problem.cost)
        return worst > 2 * problem.loss.total(scores, problem.y, problem.cost) and worst > 1e-4 * objective


def check_settings(solver: str, tol: float, max_iter: int | None, batch_size: int, update: str) -> int:
    """Returns the limit on passes."""
    if max_iter is None:
        max_iter = SOLVERS[solver].max_iter
    if not (isinstance(tol, int | float | np.number) and 0 <= tol < 1):
        raise ValueError(f"tol is a relative gap, at least 0 and below 1; got {tol!r}.")
    for name, count in (("max_iter", max_iter), ("batch_size", batch_size)):
        if not (isinstance(count, int | np.integer) and count >= 1):
            raise ValueError(f"{name} must be a positive integer; got {count!r}.")
    if update not in ("sorted", "quadratic"):
        raise ValueError(f"update must be 'sorted' or 'quadratic'; got {update!r}.")
    return int(max_iter)


def solve(
    problem: Problem,
    solver: str = "auto",
    *,
    tol: float = 1e-4,
    max_iter: int | None = None,
    seed: int = 0,
    batch_size: int = 1,
    update: str = "sorted",
    start: Iterate | None = None,
    callback: Callable[[Iterate], object] | None = None,
) -> Solution:
    """Run a solver and certify what it returns. Never warns: the caller reads `gap`."""
    run = find_solver(solver, problem)
    max_iter = check_settings(solver, tol, max_iter, batch_size, update)
    if start is not None and (start.coef.shape != problem.coef_shape or start.dual.shape != problem.dual_shape):
        raise ValueError("The warm start comes from a problem of another shape.")
    result = run(problem, Settings(float(tol), max_iter, seed, int(batch_size), update, start, callback))
    proof = certify(problem, result.coef, result.intercept, result.dual, tol=tol)
    if solver == "auto" and proof.gap > tol and result.n_iter < max_iter:
        mended = mend(problem, result)
        other = certify(problem, mended.coef, mended.intercept, mended.dual, tol=tol)
        if other.gap <= proof.gap:
            result, proof = mended, other
    return Solution.of(problem, result, proof)


def warn_if_uncertified(
    gap: float, n_iter: int, tol: float, solver: str, max_iter: int | None, is_exact_fit: bool = False
) -> None:
    if gap <= tol:
        return
    if is_exact_fit:
        remedy = (
            "The model fits y to the last digits, so what is left of its loss is rounding. More passes cannot help. "
            "If you did not expect a perfect fit, lower C or scale the features."
        )
    elif solver != "auto":
        remedy = "Raise max_iter or use solver='auto'."
    elif n_iter >= (max_iter or SOLVERS[solver].max_iter):
        remedy = "Raise max_iter, scale the features or lower C."
    else:
        remedy = "Rounding errors stop further progress: scale the features, lower C or raise tol."
    warnings.warn(
        f"solver={solver!r} stopped after {n_iter} passes at a duality gap of {gap:.2e}, above tol={tol:g}. {remedy}",
        ConvergenceWarning,
        stacklevel=3,
    )
