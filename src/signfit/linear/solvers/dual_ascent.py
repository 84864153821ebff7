"""The first stage of `auto`: proximal dual coordinate ascent with shrinking, for the losses with one score.

The intercept is the multiplier of Σα = 0 in an augmented Lagrangian, updated after each sweep.
"""

import math

import numpy as np

from signfit.jit import kernel
from signfit.linear.incumbent import Incumbent
from signfit.linear.interface import Iterate
from signfit.linear.losses import LOGISTIC, conjugate, derivative, dual_curvature, dual_interval, value
from signfit.linear.prefetch import prefetch
from signfit.linear.rows import HOT, Rows, row_add_projected, row_dot

# What a visit needs of a row lies side by side, in the columns of one table.
DUAL, TARGET, COST, SQUARED_NORM = range(4)
ROW_OVERHEAD = 20
"""The cost of visiting a row, in stored entries."""
WORK_PER_CALL = 2e8
"""Entries visited between returns to Python, where Ctrl-C is heard."""


@kernel(forceinline=True, **HOT)
def _prefetch_rows(rows: Rows, table: np.ndarray, near: int, far: int) -> None:
    values, columns, starts, dense = rows
    prefetch(starts, far)
    prefetch(table, 4 * near)
    prefetch(table, 4 * near + 3)
    start = np.int64(starts[near])
    for p in range(start, min(np.int64(starts[near + 1]) + 7, start + 256), 8):
        prefetch(values, p)
        if not dense:
            prefetch(columns, p)


@kernel(**HOT)
def _sweeps(
    rows: Rows,
    table: np.ndarray,
    signs: np.ndarray,
    code: int,
    smoothing: float,
    unprojected: np.ndarray,
    coef: np.ndarray,
    order: np.ndarray,
    intercept: float,
    imbalance: float,
    penalty: float,
    slack: float,
    goal: float,
    max_visits: int,
    seed: int,
) -> tuple[int, float, float]:
    """Sweep the rows in `order` until their part of the gap is below `goal`.

    A row at a bound is dropped when its gradient points outwards by more than `slack`.
    Returns the number of visits, the intercept and the slack.
    """
    gamma = dual_curvature(code, smoothing)
    active, visits, gap = order.size, 0, np.inf
    state = np.uint64(seed)
    uncached = rows[0].size > 100_000
    while active > 0 and visits < max_visits and gap > goal:
        for place in range(active - 1, 0, -1):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = ((state >> np.uint64(32)) * np.uint64(place + 1)) >> np.uint64(32)
            order[place], order[other] = order[other], order[place]
        kept, gap, worst = 0, 0.0, 0.0
        for place in range(active):
            if uncached and place + 12 < active:
                _prefetch_rows(rows, table, order[place + 4], order[place + 12])
            i = order[place]
            dual, y, cost = table[i, DUAL], table[i, TARGET], table[i, COST]
            stiffness = table[i, SQUARED_NORM] + penalty + gamma / cost
            z = row_dot(rows, i, coef) + intercept + penalty * imbalance
            if code == LOGISTIC:
                wanted = -derivative(code, z, y, smoothing)
                residual = wanted - dual / cost
                step = gamma * residual / stiffness
                table[i, DUAL] = dual + step
                # Close to the row's true gap, without its three logarithms.
                gap += cost * residual * residual / (2.0 * abs(wanted) * (1.0 - abs(wanted)) + abs(residual) + 1e-300)
            else:
                low, high = dual_interval(code, y)
                gradient = y - z - gamma * dual / cost
                if (dual <= low * cost and gradient <= 0.0) or (dual >= high * cost and gradient >= 0.0):
                    if abs(gradient) <= slack:
                        order[kept] = i
                        kept += 1
                    continue
                worst = max(worst, abs(gradient))
                gap += cost * (value(code, z, y, smoothing) + conjugate(code, dual / cost, y, smoothing)) + dual * z
                step = min(max(dual + gradient / stiffness, low * cost), high * cost)
                table[i, DUAL] = step
                step -= dual
            order[kept] = i
            kept += 1
            imbalance += step
            row_add_projected(rows, i, step, unprojected, signs, coef)
        visits += active
        active, slack = kept, worst
        intercept += penalty * imbalance
        gap += abs(imbalance) if penalty > 0.0 else 0.0
    return visits, intercept, slack


@kernel
def _undecided(code: int, gamma: float, table: np.ndarray, scores: np.ndarray, slack: float, order: np.ndarray) -> int:
    """List in `order` the rows that `_sweeps` would keep, and count them."""
    count = 0
    for i in range(scores.size):
        dual, y, cost = table[i, DUAL], table[i, TARGET], table[i, COST]
        low, high = dual_interval(code, y)
        gradient = y - scores[i] - gamma * dual / cost
        order[count] = i
        settled = (dual <= low * cost and gradient < -slack) or (dual >= high * cost and gradient > slack)
        count += code == LOGISTIC or not settled
    return count


def ascend(best: Incumbent, start: Iterate, budget: float) -> Iterate:
    """Improve `best` from a feasible start, while the goal seems within `budget` passes. Returns the last iterate."""
    problem, n = best.problem, best.problem.n
    table = np.empty((n, 4))
    table[:, DUAL], table[:, TARGET] = start.dual, problem.y
    table[:, COST], table[:, SQUARED_NORM] = problem.cost, problem.squared_norms
    dual, intercept = start.dual, float(start.intercept)
    unprojected = problem.combine(dual)
    coef = problem.project(unprojected)
    penalty = (0.1 * float(problem.squared_norms.sum()) / n or 1.0) if problem.fit_intercept else 0.0
    gamma = dual_curvature(problem.code, problem.smoothing)
    order = np.arange(n, dtype=np.uint32)
    active, slack, spent = n, math.inf, 0.0
    visits_per_call = WORK_PER_CALL / (problem.rows[0].size / n + ROW_OVERHEAD)
    goal = 0.0 if best.small else 0.03 * best.objective
    history: list[tuple[float, float]] = []
    while not best.finished and spent < budget:
        goal = max(goal, 0.5 * best.target * (best.lower_bound or 0.1 * best.objective))
        allowed = budget / 2 if best.small else max(3.0, spent / 2)
        allowed = min(allowed, best.settings.max_iter - best.passes)
        visits, intercept, slack = _sweeps(
            problem.rows,
            table,
            problem.signs,
            problem.code,
            problem.smoothing,
            unprojected,
            coef,
            order[:active],
            intercept,
            float(dual.sum()),
            penalty,
            slack,
            goal,
            math.ceil(min(allowed * n, visits_per_call)),
            best.settings.seed + len(history),
        )
        dual = table[:, DUAL].copy()
        scores = problem.scores(coef, intercept)
        objective = best.offer_model(coef, intercept, scores)
        best.offer_dual(dual, None if problem.fit_intercept else unprojected)
        best.count(visits / n)
        spent += visits / n + 0.5
        history.append((spent, best.gap))
        if best.finished or (spent > budget / 4 and not best.small and _passes_needed(history, best.target) > budget):
            break
        goal = 0.1 * (objective - best.lower_bound)
        active = _undecided(problem.code, gamma, table, scores, slack, order)
    return Iterate(coef, intercept, dual, 0)


def _passes_needed(history: list[tuple[float, float]], target: float) -> float:
    """The passes still to go if the gap keeps falling at its recent rate."""
    if len(history) < 3:
        return 0.0
    (before, old_gap), (now, gap) = history[-3], history[-1]
    if not gap < old_gap:
        return math.inf
    return (now - before) * math.log(gap / max(target, 1e-16)) / math.log(old_gap / gap)
