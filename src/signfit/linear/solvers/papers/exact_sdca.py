"""Nakajima's SDCA for smooth losses (Algorithm 1), whose line search takes the sign projection into account exactly."""

import numpy as np

from signfit.jit import kernel
from signfit.linear.losses.scalar import ScalarLoss, conjugate, derivative
from signfit.linear.problem import Problem
from signfit.linear.rows import VECTORISE, Rows, row_add_projected, row_dot
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.solvers.papers.line_search import best_step, rescan_pieces, sweep_pieces
from signfit.linear.solvers.papers.passes import ROW_OVERHEAD, WORK_PER_CALL, Passes, first_dual, run_passes


def solve(problem: Problem, settings: Settings) -> Iterate:
    return run_passes(problem, settings, passes(problem, settings))


def passes(problem: Problem, settings: Settings) -> Passes:
    return ExactAscent(problem, settings).passes()


class ExactAscent:
    """The solver's state. `pieces` counts the pieces of all line searches so far."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.update = problem, (settings.update == "quadratic", settings.update == "sorted_all")
        self.rng = np.random.default_rng(settings.seed)
        self.dual = first_dual(problem, settings)
        self.unprojected = problem.combine(self.dual)
        self.coef = problem.penalty.project(self.unprojected)
        self.order, self.position, self.pieces = np.empty(0, np.int64), 0, 0
        widest = int(np.diff(problem.rows.starts).max())
        self.scratch = np.empty(widest), np.empty(widest), np.empty(widest, np.int8), np.empty((3, widest + 1))

    def advance(self) -> bool:
        """Work for a fraction of a second at most. Return whether that finished a pass."""
        problem = self.problem
        if self.position == len(self.order):
            self.order, self.position = self.rng.permutation(problem.n), 0
        data = problem.rows, problem.y, problem.cost, problem.penalty.signs, problem.loss.scalar
        state = self.order, self.position, self.dual, self.unprojected, self.coef
        self.position, pieces = _ascend(*data, *self.update, *state, *self.scratch)
        self.pieces += pieces
        return self.position == problem.n

    def passes(self) -> Passes:
        while True:
            if self.advance():
                yield self.coef, self.dual


@kernel(fastmath=VECTORISE)
def _ascend(
    rows: Rows,
    y: np.ndarray,
    cost: np.ndarray,
    signs: np.ndarray,
    loss: ScalarLoss,
    rescan: bool,
    sort_all: bool,
    order: np.ndarray,
    position: int,
    dual: np.ndarray,
    unprojected: np.ndarray,
    coef: np.ndarray,
    row_origin: np.ndarray,
    row_direction: np.ndarray,
    row_signs: np.ndarray,
    pieces: np.ndarray,
) -> tuple[int, int]:
    values, columns, starts, dense = rows
    gamma, work, all_pieces = loss.gamma, 0, 0
    while position < y.size and work < WORK_PER_CALL:
        i = order[position]
        position += 1
        start, size = starts[i], starts[i + 1] - starts[i]
        work += int(np.int64(size)) + ROW_OVERHEAD
        a, u = dual[i] / cost[i], -derivative(loss, row_dot(rows, i, coef), y[i])
        if u == a:
            continue
        reach = cost[i] * (u - a)
        direction = row_direction[:size]
        for p in range(size):
            direction[p] = reach * values[start + p]
        origin, own_signs = unprojected, signs
        if not dense:
            # Weights outside the row stay put, and add only a constant.
            origin, own_signs = row_origin[:size], row_signs[:size]
            for p in range(size):
                origin[p], own_signs[p] = unprojected[columns[start + p]], signs[columns[start + p]]
        if rescan:
            count = rescan_pieces(origin, direction, own_signs, pieces)
            work += count * np.int64(size)
        else:
            count = sweep_pieces(origin, direction, own_signs, pieces, sort_all)
            work += (int(np.int64(size)) if sort_all else count) * ROW_OVERHEAD
        all_pieces += count
        # Eq. 16, times C·n.
        curvature = gamma * reach * (u - a)
        saving = cost[i] * (conjugate(loss, a, y[i]) - conjugate(loss, u, y[i]))
        change = reach * best_step(pieces, count, saving + 0.5 * curvature, curvature)
        dual[i] += change
        row_add_projected(rows, i, change, unprojected, signs, coef)
    return position, all_pieces
