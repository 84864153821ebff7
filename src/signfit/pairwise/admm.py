"""ADMM for many hinge problems on one similarity matrix.

It splits on z = Xw and, for a problem with signs, u = w. Whatever the labels and C are, the linear step solves with
XᵀX + (1 + τ)/ρ, so problems that agree in this shift share one inverse, and a step of all is three matrix products.
Arrays hold one problem a row.
"""

from dataclasses import dataclass, fields

import numpy as np

from signfit.batch.inverses import ShiftedInverses
from signfit.jit import kernel
from signfit.pairwise.deflated import Deflated

# These were chosen on the yeast similarities.
RELAXATION = 1.75
SIGN_PENALTY, LEAST_SIGN_PENALTY = 3.0, 1.0
"""The τ of a problem with signs, and how far it may fall in order to share an inverse."""


@dataclass
class Batch:
    """The state of the problems that are still open."""

    labels: np.ndarray
    signs: np.ndarray
    opposed: np.ndarray
    """Rows paired with an identical row of the other class. Their multipliers, which reach C and cancel, are kept
    relative to C."""
    cost: np.ndarray
    wanted_penalty: np.ndarray
    penalty: np.ndarray
    """ρ, the penalty on z − Xw. It is as near to the wanted one as the shared inverses allow."""
    sign_penalty: np.ndarray
    """τ, the penalty on u − w."""
    shift: np.ndarray
    score_state: np.ndarray
    weight_state: np.ndarray
    rest_weights: np.ndarray
    """The last linear step's w without its part along the top direction; `rest_scores` is X times that."""
    rest_scores: np.ndarray

    def keep(self, wanted: np.ndarray) -> "Batch":
        return Batch(*(getattr(self, entry.name)[wanted] for entry in fields(self)))

    def settings(self) -> np.ndarray:
        return np.hstack([self.cost, self.penalty, self.sign_penalty])

    def states(self) -> np.ndarray:
        return np.hstack([self.score_state, self.weight_state])

    def set_states(self, states: np.ndarray) -> None:
        halves = np.hsplit(states, [self.labels.shape[1]])
        self.score_state, self.weight_state = (np.ascontiguousarray(half) for half in halves)

    def dual_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that labels × multipliers can be."""
        return -self.cost * self.opposed, self.cost * ~self.opposed

    def set_penalty(self, wanted: np.ndarray, inverses: ShiftedInverses, slack: np.ndarray | float) -> None:
        """Change ρ and τ, and keep the scores, weights and multipliers."""
        has_signs = self.signs.any(axis=1, keepdims=True)
        self.wanted_penalty = wanted
        self.shift = inverses.nearest(((1 + SIGN_PENALTY * has_signs) / wanted)[:, 0], slack)
        sign_penalty = has_signs * np.clip(wanted * self.shift[:, None] - 1, LEAST_SIGN_PENALTY, SIGN_PENALTY)
        penalty = (1 + sign_penalty) / self.shift[:, None]
        low, high = self.dual_bounds()
        scaled = self.labels * np.clip(1 - self.labels * self.score_state, low / self.penalty, high / self.penalty)
        self.score_state += scaled * (1 - self.penalty / penalty)
        ratio = self.sign_penalty / np.where(has_signs, sign_penalty, 1)
        self.weight_state *= np.where(self.signs * self.weight_state < 0, ratio, 1)
        self.penalty, self.sign_penalty = penalty, sign_penalty


def run_admm(X: Deflated, inverses: ShiftedInverses, batch: Batch, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Take some steps. Return weights that obey the signs and multipliers within their bounds, in float64."""
    dtype, labels, signs = X.rest.dtype, batch.labels, batch.signs
    top, top_right = X.top.astype(dtype), X.top_right.astype(dtype)
    low, high = ((bound / batch.penalty).astype(dtype) for bound in batch.dual_bounds())
    # The linear step's equations are divided by ρ throughout.
    shift, weight_share = batch.shift.astype(dtype), (batch.sign_penalty / batch.penalty)[:, 0].astype(dtype)
    top_curvature = (batch.shift + X.top @ X.top).astype(dtype)
    scaled_dual, scores, score_pull, residual = np.empty((4, *labels.shape), dtype)
    projected, weight_pull, weight_residual = np.empty((3, *signs.shape), dtype)
    for _ in range(steps):
        _step_scores(batch.score_state, labels, low, high, scaled_dual, scores, score_pull)
        _step_weights(batch.weight_state, signs, weight_share, projected, weight_pull)
        top_pull = weight_pull @ top_right
        along_top = (score_pull @ top + top_pull) / top_curvature
        # Solving for the change from the last step lets the inverse's rounding errors shrink with that change.
        score_pull -= batch.rest_scores
        weight_pull += X.rest.times(score_pull)
        _subtract_known(weight_pull, top_pull, top_right, shift, batch.rest_weights)
        batch.rest_weights += inverses.times(weight_pull, batch.shift)
        batch.rest_scores[:] = X.rest.times(batch.rest_weights, transposed=True)
        _relax(batch.score_state, batch.rest_scores, along_top, top, scores, residual)
        _relax(batch.weight_state, batch.rest_weights, along_top, top_right, projected, weight_residual)

    weights = batch.rest_weights + np.outer(along_top - batch.rest_weights @ X.top_right, X.top_right)
    signed = signs.any(axis=1)
    is_free = signs[signed] == 0
    bounds = np.where(is_free, -np.inf, 0.0), np.full(is_free.shape, np.inf)
    weights[signed] = _match_along(
        X.top_right, projected[signed].astype(np.float64), weights[signed], signs[signed] + is_free, *bounds
    )
    dual = batch.penalty * scaled_dual
    return weights, _match_along(X.top_left, dual, dual - batch.penalty * residual, labels, *batch.dual_bounds())


@kernel(fastmath=True)
def _step_scores(
    state: np.ndarray,
    labels: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    scaled_dual: np.ndarray,
    scores: np.ndarray,
    pull: np.ndarray,
) -> None:
    """The hinge loss's proximal step, written to the last three."""
    for row in range(len(state)):
        for i in range(state.shape[1]):
            label = labels[row, i]
            move = label * min(max(np.float32(1) - label * state[row, i], low[row, i]), high[row, i])
            scaled_dual[row, i], scores[row, i], pull[row, i] = move, state[row, i] + move, state[row, i] + move + move


@kernel(fastmath=True)
def _step_weights(
    state: np.ndarray, signs: np.ndarray, share: np.ndarray, projected: np.ndarray, pull: np.ndarray
) -> None:
    """The projection onto the signs, written to the last two."""
    for row in range(len(state)):
        for j in range(state.shape[1]):
            value = state[row, j] if signs[row, j] * state[row, j] >= 0 else np.float32(0)
            projected[row, j], pull[row, j] = value, share[row] * (value + value - state[row, j])


@kernel(fastmath=True)
def _subtract_known(
    pull: np.ndarray, top_pull: np.ndarray, top_right: np.ndarray, shift: np.ndarray, weights: np.ndarray
) -> None:
    for row in range(len(pull)):
        for j in range(pull.shape[1]):
            pull[row, j] -= top_pull[row] * top_right[j] + shift[row] * weights[row, j]


@kernel(fastmath=True)
def _relax(
    state: np.ndarray, rest: np.ndarray, along: np.ndarray, top: np.ndarray, split: np.ndarray, residual: np.ndarray
) -> None:
    """Move `state` by the difference between the linear step's result and the `split` variable."""
    for row in range(len(state)):
        for i in range(state.shape[1]):
            residual[row, i] = rest[row, i] + along[row] * top[i] - split[row, i]
            state[row, i] += np.float32(RELAXATION) * residual[row, i]


@kernel(fastmath={"reassoc", "contract"})
def _match_along(
    direction: np.ndarray, feasible: np.ndarray, exact: np.ndarray, signs: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Move the free entries of `feasible` until it agrees with the linear step's `exact` along `direction`.

    X magnifies an error along its top singular vector thousands of times, and it would swamp the duality gap.
    """
    matched, free = feasible.copy(), np.empty(len(direction))
    for row in range(len(matched)):
        for _ in range(2):
            error = room = 0.0
            for i in range(len(direction)):
                size = signs[row, i] * matched[row, i]
                free[i] = direction[i] * ((size > low[row, i] * (1 - 1e-6)) & (size < high[row, i] * (1 - 1e-6)))
                error += (exact[row, i] - matched[row, i]) * direction[i]
                room += free[i] * free[i]
            shift = error / max(room, 1e-300)
            for i in range(len(direction)):
                size = signs[row, i] * (matched[row, i] + shift * free[i])
                matched[row, i] = signs[row, i] * min(max(size, low[row, i]), high[row, i])
    return matched
