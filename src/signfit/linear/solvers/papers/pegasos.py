"""Kato's sign-constrained Pegasos (Algorithms 1 and 3): mini-batch subgradient steps, averaged.

Each step shrinks all weights and adds them to the average. So that it costs only the batch's entries, the weights are
held as scale·v, and their running sum as total + owed·v.
"""

import math
from itertools import count

import numpy as np

from signfit.jit import kernel
from signfit.linear.losses import MulticlassLoss
from signfit.linear.losses.multiclass_kernels import value_and_dual
from signfit.linear.losses.piecewise import Hinge
from signfit.linear.losses.scalar import ScalarLoss, derivative
from signfit.linear.prefetch import prefetch
from signfit.linear.problem import Problem
from signfit.linear.rows import VECTORISE, Rows, keep_sign, row_add, row_dot
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.solvers.papers.passes import (
    ROW_OVERHEAD,
    WORK_PER_CALL,
    Passes,
    fetch_ahead,
    first_coef,
    run_passes,
)

# Below this scale, total + owed·v would lose too many digits.
_SMALLEST_SCALE = 1e-4


def solve(problem: Problem, settings: Settings) -> Iterate:
    return run_passes(problem, settings, _passes(problem, settings))


def _passes(problem: Problem, settings: Settings) -> Passes:
    rng = np.random.default_rng(settings.seed)
    n, batch_size = problem.n, min(settings.batch_size, problem.n)
    radius = math.sqrt(problem.loss.total(np.zeros(problem.dual_shape), problem.y, problem.cost))
    signs, coef = np.atleast_2d(problem.penalty.signs, first_coef(problem, settings))
    total, push = np.zeros((2, *signs.shape))
    pulls, dual = np.zeros((2, n, len(signs)))
    data = problem.rows, problem.y.astype(np.float64), problem.cost, signs
    if isinstance(problem.loss, MulticlassLoss):
        loss = Hinge().scalar, problem.loss.is_softmax, int(problem.loss.top_k)
    else:
        loss = problem.loss.scalar, False, 1
    scratch = np.empty(len(signs)), np.empty(len(signs), np.int64), push
    steps = 0
    for epoch in count(1):
        order, position = rng.permutation(n), 0
        while position < n:
            position, steps = _take_steps(
                *data, *loss, radius, batch_size, order, position, steps, coef, total, pulls, *scratch
            )
        # The method has no dual. Its subgradients, averaged with the epoch as weight, give a loose one.
        dual += 2 / (epoch + 1) * (pulls - dual)
        yield problem.penalty.project((total / steps).reshape(problem.coef_shape)), dual.reshape(problem.dual_shape)


@kernel(fastmath=VECTORISE)
def _settle(v: np.ndarray, total: np.ndarray, scale: float, owed: float) -> float:
    """Bring `scale` to 1 and `owed` to 0. Return ‖v‖²."""
    squared = 0.0
    for k in range(v.shape[0]):
        for j in range(v.shape[1]):
            total[k, j] += owed * v[k, j]
            v[k, j] *= scale
            squared += v[k, j] * v[k, j]
    return squared


@kernel(fastmath=VECTORISE, forceinline=True)
def _apply(push: np.ndarray, signs: np.ndarray, v: np.ndarray, total: np.ndarray, owed: float, k: int, j: int) -> float:
    """Move one weight by its push, correct its sign and clear the push. Return the change in ‖v‖²."""
    old = v[k, j]
    new = keep_sign(old + push[k, j], signs[k, j])
    v[k, j], push[k, j] = new, 0.0
    total[k, j] -= owed * (new - old)
    return (new - old) * (new + old)


@kernel(fastmath=VECTORISE)
def _take_steps(
    rows: Rows,
    y: np.ndarray,
    cost: np.ndarray,
    signs: np.ndarray,
    loss: ScalarLoss,
    is_softmax: bool,
    top_k: int,
    radius: float,
    batch_size: int,
    order: np.ndarray,
    position: int,
    t: int,
    v: np.ndarray,
    total: np.ndarray,
    pulls: np.ndarray,
    scores: np.ndarray,
    ranking: np.ndarray,
    push: np.ndarray,
) -> tuple[int, int]:
    """Step through `order` from `position`. Return the new position and the number of steps so far.

    One class means `loss`; several mean softmax or the top-k hinge.
    """
    _, columns, starts, dense = rows
    classes, d = v.shape
    scale, owed, squared, work = 1.0, 0.0, _settle(v, total, 1.0, 0.0), 0
    while position < y.size and work < WORK_PER_CALL:
        stop = min(position + batch_size, y.size)
        t += 1
        owed += scale
        entries = 0
        for place in range(position, stop):
            i = order[place]
            prefetch(pulls, classes * fetch_ahead(rows, order, place, y, cost))
            entries += int(np.int64(starts[i + 1] - starts[i]))
            for k in range(classes):
                scores[k] = scale * row_dot(rows, i, v[k])
            if classes == 1:
                pulls[i, 0] = -derivative(loss, scores[0], y[i])
            else:
                value_and_dual(is_softmax, scores, int(y[i]), top_k, pulls[i], ranking)
        scale *= (t - 1) / t
        if scale < _SMALLEST_SCALE:
            scale, owed, squared = 1.0, 0.0, _settle(v, total, scale, owed)
            work += v.size
        rate = y.size / ((stop - position) * t * scale)
        for k in range(classes):
            moved = False
            for place in range(position, stop):
                i = order[place]
                pulls[i, k] *= cost[i]
                if pulls[i, k] != 0.0:
                    row_add(rows, i, rate * pulls[i, k], push[k])
                    moved = True
            if moved and (dense or entries > d):
                for j in range(d):
                    squared += _apply(push, signs, v, total, owed, k, j)
            elif moved:
                for place in range(position, stop):
                    for p in range(starts[order[place]], starts[order[place] + 1]):
                        squared += _apply(push, signs, v, total, owed, k, np.int64(columns[p]))
        if scale * scale * squared > radius * radius:
            scale = radius / math.sqrt(squared)
        work += classes * (entries + ROW_OVERHEAD * (stop - position))
        position = stop
    _settle(v, total, scale, owed)
    return position, t
