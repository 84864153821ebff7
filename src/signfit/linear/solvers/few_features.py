"""Ridge problems with a handful of features, each solved in one compiled call.

On these, `auto` spends nearly all of its time in Python, which matters to a study that fits tens of thousands.
"""

import math

import numpy as np

from signfit.jit import kernel
from signfit.linear.losses import BINARY_LOSSES
from signfit.linear.losses.scalar import ScalarLoss, dual_interval, piecewise_value, smoothed_dual
from signfit.linear.problem import Problem
from signfit.linear.rows import VECTORISE, keep_sign
from signfit.linear.solvers.interface import Iterate

_LOSSES = (*BINARY_LOSSES, "squared_error", "absolute_error")
# Beyond this many products in a Hessian, BLAS repays the Python around it.
_MOST_PRODUCTS = 2_000_000
_MOST_FEATURES = 64
_MOST_EVALUATIONS = 60
_MOST_SWEEPS, _MOST_SWEPT_ROWS, _SWEEPS_PER_CHECK = 2000, 100, 5
# Both methods end fast, so they run on to nearly all the digits that the certificate can confirm.
_GAP = 1e-13


def supports(problem: Problem) -> bool:
    if not (problem.rows.is_dense and problem.X.dtype == np.float64 and problem.offset is None):
        return False
    if not (problem.loss.name in _LOSSES and problem.d <= _MOST_FEATURES and problem.penalty.is_signed_ridge):
        return False
    if problem.loss.is_smooth:
        return problem.n * problem.d**2 <= _MOST_PRODUCTS
    return problem.n <= _MOST_SWEPT_ROWS and not problem.fit_intercept


def attempt(problem: Problem, start: Iterate | None = None) -> Iterate:
    """A feasible model, usually the optimum. The work is limited, so certify it. Only a smooth loss uses `start`."""
    signs, dual = problem.penalty.signs, np.zeros(problem.n)
    data = problem.rows.values.reshape(problem.n, problem.d), problem.y, problem.cost
    if not problem.loss.is_smooth:
        coef = np.zeros(problem.d)
        sweeps = _ascend(*data, problem.squared_norms, signs, problem.loss.scalar, coef, dual)
        return Iterate(coef, 0.0, dual, sweeps)
    model = np.zeros(problem.d + problem.fit_intercept)
    if start is not None:
        model[: problem.d], model[problem.d :] = problem.penalty.project(start.coef), start.intercept
    evaluations = _descend(*data, signs, problem.loss.scalar, model, dual)
    return Iterate(model[: problem.d], float(model[-1]) if problem.fit_intercept else 0.0, dual, evaluations)


@kernel(fastmath=VECTORISE)
def _ascend(
    X: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    squared_norms: np.ndarray,
    signs: np.ndarray,
    loss: ScalarLoss,
    coef: np.ndarray,
    dual: np.ndarray,
) -> int:
    """Kato's SDCA in a cyclic order, from zero, for a loss with a kink. Returns the number of sweeps."""
    n, d = X.shape
    unprojected = np.zeros(d)
    for sweep in range(1, _MOST_SWEEPS + 1):
        # This sweep only measures the gap.
        is_check = sweep % _SWEEPS_PER_CHECK == 0
        gap = objective = 0.0
        for i in range(n):
            z = 0.0
            for j in range(d):
                z += X[i, j] * coef[j]
            if is_check:
                own = cost[i] * piecewise_value(loss, z, y[i])
                gap, objective = gap + own - dual[i] * (y[i] - z), objective + own + 0.5 * dual[i] * z
            elif z != y[i]:
                low, high = dual_interval(loss, y[i])
                new = min(max(dual[i] + (y[i] - z) / squared_norms[i], low * cost[i]), high * cost[i])
                change, dual[i] = new - dual[i], new
                if change != 0.0:
                    for j in range(d):
                        unprojected[j] += change * X[i, j]
                        coef[j] = keep_sign(unprojected[j], signs[j])
        if is_check and gap <= _GAP * objective:
            return sweep
    return _MOST_SWEEPS


@kernel(fastmath=VECTORISE)
def _descend(
    X: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    signs: np.ndarray,
    loss: ScalarLoss,
    model: np.ndarray,
    dual: np.ndarray,
) -> int:
    """Projected Newton steps, halved until the objective falls. A last, extra entry of `model` is the intercept.

    Returns the number of passes.
    """
    (n, d), size = X.shape, len(model)
    # Column by column, the sums over the rows use SIMD however few the features are.
    columns, curvature, scratch = np.empty((size, n)), np.empty(n), np.empty(n)
    for j in range(size):
        for i in range(n):
            columns[j, i] = X[i, j] if j < d else 1.0
    base, step, system = np.zeros(size), np.zeros(size), np.empty((size, size))
    best, length = np.inf, 1.0
    for evaluation in range(1, _MOST_EVALUATIONS + 1):
        objective = _evaluate(columns, y, cost, loss, model, dual, curvature)
        for j in range(d):
            objective += 0.5 * model[j] ** 2
        if objective <= best * (1 + _GAP):
            best, length, unsolved = objective, 1.0, 0.0
            for j in range(size):
                base[j], pull = model[j], -model[j] if j < d else 0.0
                for i in range(n):
                    pull += columns[j, i] * dual[i]
                step[j] = 0.0 if j < d and model[j] == 0.0 and pull * signs[j] < 0.0 else pull
                unsolved += step[j] ** 2
            if unsolved <= _GAP * objective:
                return evaluation
            _fill_hessian(columns, curvature, d, scratch, system)
            _newton_step(system, signs, base, step)
        else:
            length *= 0.5
        for j in range(size):
            model[j] = keep_sign(base[j] + length * step[j], signs[j] if j < d else 0)
    return _MOST_EVALUATIONS


@kernel(fastmath=VECTORISE, _nrt=False)
def _evaluate(
    columns: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    loss: ScalarLoss,
    model: np.ndarray,
    dual: np.ndarray,
    curvature: np.ndarray,
) -> float:
    """Return the total loss, and fill in minus its derivative and its curvature in each score."""
    scores, total = dual, 0.0
    for j in range(len(model)):
        for i in range(len(y)):
            scores[i] = (scores[i] if j else 0.0) + model[j] * columns[j, i]
    for i in range(len(y)):
        z = scores[i]
        if loss.is_logistic:
            odds = math.exp(-abs(z))
            likelier = 1.0 / (1.0 + odds)
            a, bend = y[i] * likelier * (odds if y[i] * z > 0.0 else 1.0), odds * likelier**2
            total += cost[i] * (max(-y[i] * z, 0.0) + math.log1p(odds))
        else:
            a, bend = smoothed_dual(loss, z, y[i], y[i])
            total += cost[i] * a * (y[i] - z - 0.5 * loss.gamma * a)
        dual[i], curvature[i] = cost[i] * a, cost[i] * bend
    return total


@kernel(fastmath=VECTORISE, _nrt=False)
def _fill_hessian(columns: np.ndarray, curvature: np.ndarray, d: int, weighted: np.ndarray, out: np.ndarray) -> None:
    """The lower triangle. Only the first `d` weights are penalised."""
    for j in range(len(columns)):
        for i in range(len(curvature)):
            weighted[i] = curvature[i] * columns[j, i]
        for k in range(j + 1):
            total = 0.0
            for i in range(len(curvature)):
                total += weighted[i] * columns[k, i]
            out[j, k] = total
        # With no row on a curved piece of the loss, the intercept takes a gradient step.
        out[j, j] += 1.0 if j < d or out[j, j] == 0.0 else 0.0


@kernel(fastmath=VECTORISE, _nrt=False)
def _newton_step(system: np.ndarray, signs: np.ndarray, model: np.ndarray, step: np.ndarray) -> None:
    """Turn `step` from minus the projected gradient into Newton's step, by a Cholesky factorisation in place."""
    size = len(step)
    for j in range(size):
        # An infinite pivot holds a weight on its bound.
        is_held = j < len(signs) and signs[j] != 0 and model[j] == 0.0 and step[j] == 0.0
        for k in range(j + 1):
            total = system[j, k]
            for earlier in range(k):
                total -= system[j, earlier] * system[k, earlier]
            if k < j:
                system[j, k] = 0.0 if is_held else total / system[k, k]
                step[j] -= system[j, k] * step[k]
            else:
                system[j, j] = np.inf if is_held else math.sqrt(max(total, _GAP * system[j, j]))
        step[j] /= system[j, j]
    for j in range(size - 1, -1, -1):
        step[j] /= system[j, j]
        for k in range(j):
            step[k] -= system[j, k] * step[j]
