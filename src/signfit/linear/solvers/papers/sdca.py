"""Kato's sign-constrained SDCA (Algorithms 2 and 4). It returns the last iterate.

A step maximises the bound of eq. 15 or 30 over one row's dual. The logistic and softmax losses have no closed form for
that, and take the step of eq. 16.
"""

from typing import Any

import numpy as np

from signfit.jit import kernel
from signfit.linear.losses import MulticlassLoss, multiclass_kernels
from signfit.linear.losses.multiclass_kernels import value_and_dual
from signfit.linear.losses.scalar import ScalarLoss, conjugate, derivative, dual_interval, value
from signfit.linear.losses.top_k_simplex import project_top_k
from signfit.linear.prefetch import prefetch
from signfit.linear.problem import Problem
from signfit.linear.rows import VECTORISE, Rows, row_add_projected, row_dot
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.solvers.papers.passes import (
    ROW_OVERHEAD,
    WORK_PER_CALL,
    Passes,
    fetch_ahead,
    first_dual,
    run_passes,
)

# The Hessian of softmax is at most ½.
_SOFTMAX_CURVATURE = 2.0
_ROOT_STEPS = 60


def solve(problem: Problem, settings: Settings) -> Iterate:
    return run_passes(problem, settings, passes(problem, settings))


def passes(problem: Problem, settings: Settings) -> Passes:
    rng = np.random.default_rng(settings.seed)
    dual = first_dual(problem, settings)
    unprojected = problem.combine(dual)
    coef = problem.penalty.project(unprojected)
    data = problem.rows, problem.y, problem.cost, problem.squared_norms, problem.penalty.signs
    loss: tuple[Any, ...]
    if isinstance(problem.loss, MulticlassLoss):
        ascend, loss = _ascend_classes, (problem.loss.is_softmax, int(problem.loss.top_k))
    else:
        ascend, loss = _ascend, (problem.loss.scalar,)
    while True:
        order, position = rng.permutation(problem.n), 0
        while position < problem.n:
            position = ascend(*data, *loss, order, position, dual, unprojected, coef)
        yield coef, dual


@kernel
def safe_fraction(slack: float, distance: float, gamma: float, stiffness: float) -> float:
    """Eq. 16, in a form that holds for γ = 0: how far to move a row's dual towards minus the loss's gradient.

    `slack` is φ + φ* + z·α, `distance` is ‖q‖², and `stiffness` is ‖x‖²/(λn).
    """
    # Strong convexity makes the slack at least γ‖q‖²/2; near the optimum, rounding may not.
    rise = max(slack, 0.5 * gamma * distance) + 0.5 * gamma * distance
    bend = distance * (gamma + stiffness)
    return rise / bend if rise < bend else 1.0


@kernel(fastmath=VECTORISE)
def _ascend(
    rows: Rows,
    y: np.ndarray,
    cost: np.ndarray,
    squared_norms: np.ndarray,
    signs: np.ndarray,
    loss: ScalarLoss,
    order: np.ndarray,
    position: int,
    dual: np.ndarray,
    unprojected: np.ndarray,
    coef: np.ndarray,
) -> int:
    starts, gamma, work = rows.starts, loss.gamma, 0
    while position < y.size and work < WORK_PER_CALL:
        i = order[position]
        ahead = fetch_ahead(rows, order, position, y, cost)
        prefetch(dual, ahead)
        prefetch(squared_norms, ahead)
        position += 1
        work += int(np.int64(starts[i + 1] - starts[i])) + ROW_OVERHEAD
        z, a, stiffness = row_dot(rows, i, coef), dual[i] / cost[i], cost[i] * squared_norms[i]
        slope = y[i] - z - gamma * a
        if loss.is_logistic:
            q = -derivative(loss, z, y[i]) - a
            slack = value(loss, z, y[i]) + conjugate(loss, a, y[i]) + z * a
            a += q * safe_fraction(slack, q * q, gamma, stiffness)
        elif slope != 0.0:
            low, high = dual_interval(loss, y[i])
            a = min(max(a + slope / (gamma + stiffness), low), high)
        change = a * cost[i] - dual[i]
        if change != 0.0:
            dual[i] = a * cost[i]
            row_add_projected(rows, i, change, unprojected, signs, coef)
    return position


@kernel
def _hinge_step(
    a: np.ndarray, z: np.ndarray, label: int, top_k: int, stiffness: float, new: np.ndarray, ranking: np.ndarray
) -> None:
    """Set `new` to the maximiser of eq. 30 for the top-k hinge, at unit cost.

    Given the new entry s of the true class, the others follow from a projection, and must sum to −s. That sum is
    piecewise linear in s, so regula falsi (the Illinois variant) soon finds it.
    """
    low, high, miss_low, miss_high, s, side = 0.0, 1.0, 0.0, 0.0, 0.0, 0
    total = 0.0
    for attempt in range(_ROOT_STEPS):
        for j in range(a.size):
            new[j] = (1.0 + z[j] - z[label]) / stiffness - a[j] - (s - a[label])
        project_top_k(new, label, top_k, 1.0, ranking)
        total = 0.0
        for j in range(a.size):
            total += new[j]
        miss = total - s
        if abs(miss) <= 1e-12 * total:
            break
        if miss > 0.0:
            low, miss_low, miss_high, side = s, miss, miss_high * (0.5 if side > 0 else 1.0), 1
        else:
            high, miss_high, miss_low, side = s, miss, miss_low * (0.5 if side < 0 else 1.0), -1
        # The sum falls as s rises, so its value at s = 0 closes the bracket.
        s = total if attempt == 0 else low + (high - low) * miss_low / (miss_low - miss_high)
    for j in range(a.size):
        new[j] = -new[j]
    new[label] = total


@kernel
def _softmax_step(
    a: np.ndarray, z: np.ndarray, label: int, stiffness: float, new: np.ndarray, ranking: np.ndarray
) -> None:
    slack = value_and_dual(True, z, label, 1, new, ranking) + multiclass_kernels.conjugate(True, a, label)
    distance = 0.0
    for j in range(a.size):
        slack += z[j] * a[j]
        distance += (new[j] - a[j]) ** 2
    fraction = safe_fraction(slack, distance, _SOFTMAX_CURVATURE, stiffness)
    for j in range(a.size):
        new[j] = a[j] + fraction * (new[j] - a[j])


@kernel(fastmath=VECTORISE)
def _ascend_classes(
    rows: Rows,
    y: np.ndarray,
    cost: np.ndarray,
    squared_norms: np.ndarray,
    signs: np.ndarray,
    is_softmax: bool,
    top_k: int,
    order: np.ndarray,
    position: int,
    dual: np.ndarray,
    unprojected: np.ndarray,
    coef: np.ndarray,
) -> int:
    starts, classes, work = rows.starts, coef.shape[0], 0
    a, z, new, ranking = np.empty(classes), np.empty(classes), np.empty(classes), np.empty(classes, np.int64)
    while position < y.size and work < WORK_PER_CALL:
        i = order[position]
        position += 1
        work += classes * (np.int64(starts[i + 1] - starts[i]) + ROW_OVERHEAD + classes)
        for k in range(classes):
            a[k], z[k] = dual[i, k] / cost[i], row_dot(rows, i, coef[k])
        stiffness = cost[i] * squared_norms[i]
        if is_softmax:
            _softmax_step(a, z, y[i], stiffness, new, ranking)
        elif stiffness == 0.0:
            value_and_dual(is_softmax, z, y[i], top_k, new, ranking)
        else:
            _hinge_step(a, z, y[i], top_k, stiffness, new, ranking)
        for k in range(classes):
            change = new[k] * cost[i] - dual[i, k]
            if change != 0.0:
                dual[i, k] = new[k] * cost[i]
                row_add_projected(rows, i, change, unprojected[k], signs[k], coef[k])
    return position
