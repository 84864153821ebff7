"""The duality gap: a bound on suboptimality that trusts nothing a solver says.

For any feasible dual α, D(α) = −½‖project(Xᵀα)‖² − Σ costᵢ φ*(−αᵢ / costᵢ) is at most the optimum. An intercept adds
the condition Σα = 0. Whatever α a solver offers is first made feasible.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from signfit.jit import kernel
from signfit.linear import losses, multiclass_losses
from signfit.linear.losses import dual_interval
from signfit.linear.problem import Problem


@dataclass(frozen=True, eq=False)
class Certificate:
    objective: float
    lower_bound: float
    gap: float
    """(objective − lower_bound) / objective."""
    dual: np.ndarray
    """The feasible dual point behind `lower_bound`."""
    unprojected: np.ndarray
    """Xᵀ dual: the weights that the data ask for, before the signs are applied."""


def relative_gap(objective: float, lower_bound: float) -> float:
    """(P − D) / P; 0 where P is, and infinite if either is not a number."""
    if objective == 0:
        return 0.0
    gap = (objective - lower_bound) / objective
    return max(gap, 0.0) if gap == gap else np.inf


def loss_at(problem: Problem, scores: np.ndarray) -> float:
    """Σ costᵢ φ(scoresᵢ; yᵢ)."""
    if not problem.multiclass:
        return losses.total_loss(problem.code, scores, problem.y, problem.cost, problem.smoothing)
    scratch = np.empty_like(scores), np.empty(scores.shape[1], np.int64)
    return multiclass_losses.total_loss_and_dual(problem.code, scores, problem.y, problem.cost, problem.top_k, *scratch)


def primal_objective(problem: Problem, coef: np.ndarray, intercept: Any = 0.0) -> float:
    """P(coef, intercept), without a look at the signs."""
    return 0.5 * float(np.vdot(coef, coef)) + loss_at(problem, problem.scores(coef, intercept))


@kernel
def _clip_and_balance(code: int, dual: np.ndarray, y: np.ndarray, cost: np.ndarray, balance: bool) -> None:
    positive = negative = 0.0
    for i in range(y.size):
        low, high = dual_interval(code, y[i])
        dual[i] = min(max(dual[i], low * cost[i]), high * cost[i])
        positive += max(dual[i], 0.0)
        negative += max(-dual[i], 0.0)
    if balance and positive != negative:
        # Every interval holds 0, so the heavier side may shrink.
        shrink = min(positive, negative) / max(positive, negative)
        for i in range(y.size):
            if (dual[i] > 0.0) == (positive > negative):
                dual[i] *= shrink


def _balance_classes(problem: Problem, dual: np.ndarray) -> np.ndarray:
    """Mix in a little of the feasible rows that spread evenly over the wrong classes, so that each column sums to 0."""
    classes = dual.shape[1]
    excess = dual.sum(axis=0)
    share = (excess.max() - excess) * (classes - 1) / classes / np.bincount(problem.y, problem.cost)
    amount = share[problem.y] * problem.cost
    spread = np.repeat(amount[:, None] / (1 - classes), classes, axis=1)
    spread[np.arange(problem.n), problem.y] = amount
    return (dual + spread) / (1 + share.max())


def feasible_dual(problem: Problem, dual: np.ndarray) -> np.ndarray:
    """A feasible point near `dual`, as a new array."""
    if dual.shape != problem.dual_shape:
        raise ValueError(f"dual has shape {dual.shape}; expected {problem.dual_shape}.")
    dual = np.array(dual, np.float64, order="C")
    if not problem.multiclass:
        _clip_and_balance(problem.code, dual, problem.y, problem.cost, problem.fit_intercept)
        return dual
    dual *= -1
    scratch = np.empty((problem.n, 3), np.int64), np.empty(dual.shape, np.int64)
    multiclass_losses.project_rows(dual, problem.y, problem.top_k, problem.cost, *scratch)
    return _balance_classes(problem, dual) if problem.fit_intercept else dual


def dual_objective(problem: Problem, dual: np.ndarray, unprojected: np.ndarray) -> float:
    """D(dual) for a feasible `dual`, given unprojected = problem.combine(dual)."""
    if problem.multiclass:
        unit_dual = dual / problem.cost[:, None]
        conjugates = multiclass_losses.total_conjugate(problem.code, unit_dual, problem.y, problem.cost)
    else:
        conjugates = losses.total_conjugate(problem.code, dual, problem.y, problem.cost, problem.smoothing)
    coef = problem.project(unprojected)
    return -0.5 * float(np.vdot(coef, coef)) - conjugates


def certify(problem: Problem, coef: np.ndarray, intercept: Any, dual: np.ndarray) -> Certificate:
    """Bound the suboptimality of (coef, intercept) from the data, in two passes. `dual` may be any guess."""
    if coef.shape != problem.signs.shape:
        raise ValueError(f"coef has shape {coef.shape}; expected {problem.signs.shape}.")
    if np.count_nonzero(coef * problem.signs < 0) or (not problem.fit_intercept and np.count_nonzero(intercept)):
        raise ValueError("Only a feasible model can be certified: it breaks a sign or has an intercept.")
    objective = primal_objective(problem, coef, intercept)
    dual = feasible_dual(problem, dual)
    unprojected = problem.combine(dual)
    lower_bound = dual_objective(problem, dual, unprojected)
    return Certificate(objective, lower_bound, relative_gap(objective, lower_bound), dual, unprojected)
