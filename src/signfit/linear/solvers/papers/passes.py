"""The outer loop that the papers' five solvers share."""

from collections.abc import Iterator

import numpy as np

from signfit.jit import kernel
from signfit.linear.certificate import certify, feasible_dual
from signfit.linear.prefetch import prefetch
from signfit.linear.problem import Problem
from signfit.linear.rows import Rows
from signfit.linear.solvers.interface import Iterate, Settings

Passes = Iterator[tuple[np.ndarray, np.ndarray]]
"""A solver proper: after each pass over the data it yields the weights that it would return, and its dual."""

WORK_PER_CALL = 20_000_000
"""A kernel returns to Python after touching about this many entries, so that Ctrl-C is heard."""

ROW_OVERHEAD = 50
"""The fixed cost of a step, in entries."""

# A row is fetched this many steps before its turn, and its position in memory twice as early.
_AHEAD = 6
_ENTRIES_A_CACHE_LINE, _MOST_FETCHED = 8, 64


@kernel(forceinline=True)
def fetch_ahead(rows: Rows, order: np.ndarray, place: int, y: np.ndarray, cost: np.ndarray) -> int:
    """In a shuffled order, waiting for memory takes most of a step. Returns the row that is being fetched."""
    near, far = order[min(place + _AHEAD, order.size - 1)], order[min(place + 2 * _AHEAD, order.size - 1)]
    prefetch(rows.starts, far)
    prefetch(y, near)
    prefetch(cost, near)
    start = np.int64(rows.starts[near])
    stop = min(np.int64(rows.starts[near + 1]) + _ENTRIES_A_CACHE_LINE - 1, start + _MOST_FETCHED)
    for p in range(start, stop, _ENTRIES_A_CACHE_LINE):
        prefetch(rows.values, p)
        prefetch(rows.columns, p)
    return near


def run_passes(problem: Problem, settings: Settings, passes: Passes) -> Iterate:
    """Take passes until the certificate reaches `tol`, or `max_iter` are done."""
    gap, next_check = None, 1
    for n_iter, (coef, dual) in enumerate(passes, 1):
        if settings.tol > 0 and n_iter >= next_check:
            gap = certify(problem, coef, 0.0, dual).gap
            # A check costs a pass or two, so checks thin out: a fit runs an eighth too long at most.
            next_check = n_iter + 1 + n_iter // 8
        iterate = Iterate(coef, 0.0, dual, n_iter, gap)
        if settings.callback is not None:
            settings.callback(iterate)
        if n_iter >= settings.max_iter or (gap is not None and gap <= settings.tol):
            break
    return iterate


def first_coef(problem: Problem, settings: Settings) -> np.ndarray:
    return np.zeros(problem.coef_shape) if settings.start is None else problem.penalty.project(settings.start.coef)


def first_dual(problem: Problem, settings: Settings) -> np.ndarray:
    return np.zeros(problem.dual_shape) if settings.start is None else feasible_dual(problem, settings.start.dual)
