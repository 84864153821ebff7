"""The kernels of multiclass dual ascent. A row's `rivals` are the wrong classes that are still in play for it."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.linear.losses.multiclass_kernels import project_top_k
from signfit.linear.prefetch import prefetch
from signfit.linear.rows import HOT, Rows, row_add_projected, row_dot

NEWCOMERS = 2
"""Beyond the k leading rivals, a step gives mass to at most this many that had none. Each costs a pass over the row."""


class Weights(NamedTuple):
    """coef = clip(soft(pull, l1) × inverse_ridge, low, high), each (classes, d)."""

    coef: np.ndarray
    pull: np.ndarray
    l1: np.ndarray
    inverse_ridge: np.ndarray
    low: np.ndarray
    high: np.ndarray
    signs: np.ndarray
    """Where the map only keeps signs, these say all in a fraction of the memory. Otherwise they have no rows."""


class Intercepts(NamedTuple):
    """A class's intercept is its multiplier + penalty × imbalance."""

    multiplier: np.ndarray
    imbalance: np.ndarray
    """The column sums of the dual."""
    penalty: float


class Examples(NamedTuple):
    labels: np.ndarray
    cost: np.ndarray
    stiffness: np.ndarray
    """How far a unit of a row's dual can move its own score."""
    offset: np.ndarray
    """(rows, classes), or without rows if there is none."""
    dual: np.ndarray
    rivals: np.ndarray
    """(rows, classes), of which each row uses the first `rival_counts`."""
    rival_counts: np.ndarray
    top_k: int


class Scratch(NamedTuple):
    """One entry a class."""

    shortfalls: np.ndarray
    masses: np.ndarray
    order: np.ndarray


@kernel(forceinline=True, fastmath={"contract", "nnan", "nsz"}, _nrt=False)
def _follow(weights: Weights, k: int, j: int, change: float) -> None:
    pull = weights.pull[k, j] + change
    weights.pull[k, j] = pull
    shrunk = pull - min(max(pull, -weights.l1[k, j]), weights.l1[k, j])
    weights.coef[k, j] = min(max(shrunk * weights.inverse_ridge[k, j], weights.low[k, j]), weights.high[k, j])


@kernel(fastmath={"contract", "nnan", "nsz"}, _nrt=False)
def _add_row(rows: Rows, i: int, scale: float, weights: Weights, k: int) -> None:
    start, stop = rows.starts[i], rows.starts[i + 1]
    if len(weights.signs):
        row_add_projected(rows, i, scale, weights.pull[k], weights.signs[k], weights.coef[k])
    elif rows.is_dense:
        for j in range(stop - start):
            _follow(weights, np.uint64(k), j, scale * rows.values[start + j])
    else:
        for p in range(start, stop):
            _follow(weights, np.uint64(k), rows.columns[p], scale * rows.values[p])


@kernel(**HOT)
def _review(examples: Examples, i: int, scratch: Scratch, slack: float) -> tuple[float, float]:
    """Drop the rivals that trail by more than `slack`, and all if the row is settled by that margin.

    `scratch.shortfalls` holds 1 + score − own score for each rival, and is kept in step. Returns the row's part of the
    duality gap and the largest violation of its optimality conditions.
    """
    rivals, dual, shortfalls, top_k = examples.rivals[i], examples.dual[i], scratch.shortfalls, examples.top_k
    count, cost, total = examples.rival_counts[i], examples.cost[i], dual[examples.labels[i]]
    leading = 0.0
    for place in range(min(top_k + NEWCOMERS, count)):
        best = place
        for other in range(place + 1, count):
            if shortfalls[other] > shortfalls[best]:
                best = other
        rivals[place], rivals[best] = rivals[best], rivals[place]
        shortfalls[place], shortfalls[best] = shortfalls[best], shortfalls[place]
        leading += shortfalls[place] / top_k if place < top_k else 0.0
    kept, earned, level = 0, 0.0, shortfalls[top_k - 1] - max(slack + min(leading, 0.0), 0.0)
    for place in range(count):
        earned -= dual[rivals[place]] * shortfalls[place]
        if shortfalls[place] >= level or dual[rivals[place]] != 0.0:
            rivals[kept], shortfalls[kept] = rivals[place], shortfalls[place]
            kept += 1
    is_capped = total >= cost * (1 - 1e-12)
    is_settled = (total == 0.0 and leading < -slack) or (is_capped and kept == top_k and leading > slack)
    examples.rival_counts[i] = 0 if is_settled else kept
    violation = max(leading, 0.0) - (earned / total if total > 0.0 else leading if is_capped else 0.0)
    return cost * max(leading, 0.0) - earned, violation if is_capped else max(violation, leading)


@kernel(**HOT)
def choose_rivals(examples: Examples, scores: np.ndarray, scratch: Scratch, slack: float) -> None:
    """Start again from all wrong classes, given the scores of all rows."""
    classes = scores.shape[1]
    for i, label in enumerate(examples.labels):
        for place in range(classes - 1):
            rival = place + (place >= label)
            examples.rivals[i, place] = rival
            scratch.shortfalls[place] = 1.0 + scores[i, rival] - scores[i, label]
        examples.rival_counts[i] = classes - 1
        _review(examples, i, scratch, slack)


@kernel(forceinline=True, **HOT)
def _score(rows: Rows, i: int, k: int, weights: Weights, intercepts: Intercepts, examples: Examples) -> float:
    score = row_dot(rows, i, weights.coef[k]) + intercepts.multiplier[k] + intercepts.penalty * intercepts.imbalance[k]
    return score + examples.offset[i, k] if len(examples.offset) else score


@kernel(**HOT)
def _update(rows: Rows, i: int, weights: Weights, intercepts: Intercepts, examples: Examples, scratch: Scratch) -> None:
    """Maximise a quadratic bound on the dual over the masses of row i's rivals."""
    rivals, dual, label, count = examples.rivals[i], examples.dual[i], examples.labels[i], 0
    for place in range(examples.rival_counts[i]):
        if place < examples.top_k + NEWCOMERS or dual[rivals[place]] != 0.0:
            scratch.masses[count] = scratch.shortfalls[place] / examples.stiffness[i] - dual[rivals[place]]
            rivals[count], rivals[place] = rivals[place], rivals[count]
            count += 1
    masses = scratch.masses[: count + 1]
    project_top_k(masses, count, examples.top_k, examples.cost[i], scratch.order, 1.0, dual[label])
    total = 0.0
    for place in range(count + 1):
        k, new = (rivals[place], -masses[place]) if place < count else (label, total)
        total -= new
        change, dual[k] = new - dual[k], new
        if abs(change) > 1e-15 * abs(new):
            intercepts.imbalance[k] += change
            _add_row(rows, i, change, weights, k)


@kernel(**HOT)
def sweep(
    rows: Rows,
    weights: Weights,
    intercepts: Intercepts,
    examples: Examples,
    scratch: Scratch,
    order: np.ndarray,
    slack: float,
) -> tuple[int, float, float]:
    """Visit the rows in `order`. Returns the scores computed, the gap that the rows showed and the worst violation."""
    work, gap, worst = 0, 0.0, 0.0
    for place, i in enumerate(order):
        if place + 2 < order.size:
            ahead = order[place + 2]
            prefetch(examples.dual[ahead], examples.labels[ahead])
            prefetch(examples.rivals[ahead], 0)
            start = np.int64(rows.starts[ahead])
            for p in range(start, min(np.int64(rows.starts[ahead + 1]), start + 256), 8):
                prefetch(rows.values, p)
        own = _score(rows, i, examples.labels[i], weights, intercepts, examples)
        for rank in range(examples.rival_counts[i]):
            scratch.shortfalls[rank] = (
                1.0 + _score(rows, i, examples.rivals[i, rank], weights, intercepts, examples) - own
            )
        work += examples.rival_counts[i] + 1
        row_gap, violation = _review(examples, i, scratch, slack)
        if violation > 1e-14:
            gap, worst = gap + row_gap, max(worst, violation)
            _update(rows, i, weights, intercepts, examples, scratch)
    for k in range(intercepts.multiplier.size):
        intercepts.multiplier[k] += intercepts.penalty * intercepts.imbalance[k]
    return work, gap, worst


@kernel(**HOT)
def map_weights(weights: Weights) -> None:
    """Bring all of `coef` into line with `pull`."""
    for k in range(weights.coef.shape[0]):
        for j in range(weights.coef.shape[1]):
            _follow(weights, np.uint64(k), np.uint64(j), 0.0)
