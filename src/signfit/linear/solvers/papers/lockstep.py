"""Projected gradient or Frank-Wolfe at several values of C at once. Reading X is what costs, so a pass serves all."""

from collections.abc import Iterator, Sequence

import numpy as np

from signfit.jit import kernel
from signfit.lanes import WIDTH, aligned_zeros, load, multiply_add, spread, store
from signfit.linear.rows import Rows
from signfit.linear.solvers.papers.hinge_subgradient import HingeSubgradient, Proposals

# A pass for all lanes costs about as much as this many plain ones.
_FEWEST_TOGETHER = 2


def follow_together(pulls: Sequence[HingeSubgradient], methods: Sequence[Proposals]) -> Iterator[list[np.ndarray]]:
    """`HingeSubgradient.follow` for problems that differ only in their costs. Yields their duals after each pass."""
    groups = [_Group(pulls[start : start + WIDTH]) for start in range(0, len(pulls), WIDTH)]
    for steps in zip(*methods, strict=False):
        for number, group in enumerate(groups):
            group.move_to([coef for coef, _ in steps[number * WIDTH : (number + 1) * WIDTH]])
        yield [dual for _, dual in steps]


class _Group:
    """Up to WIDTH problems, each in a lane of its own."""

    def __init__(self, pulls: Sequence[HingeSubgradient]) -> None:
        self.pulls, self.first = pulls, pulls[0].problem
        self.coefs, self.changes = aligned_zeros((2, self.first.d, WIDTH))
        self.vertices = np.array([pull.problem.y * pull.problem.cost for pull in pulls])
        self.duals = np.array([pull.dual for pull in pulls])
        self.scores = np.empty(self.duals.shape)

    def move_to(self, coefs: list[np.ndarray]) -> None:
        if self.first.rows.is_dense or len(coefs) < _FEWEST_TOGETHER:
            # Dense rows fill the SIMD registers without help.
            for pull, coef in zip(self.pulls, coefs, strict=True):
                pull.move_to(coef)
            return
        self.coefs[:, : len(coefs)], self.changes[:] = np.transpose(coefs), 0.0
        _sweep(self.first.rows, self.first.y, self.vertices, self.coefs, self.scores, self.duals, self.changes)
        for lane, (pull, coef) in enumerate(zip(self.pulls, coefs, strict=True)):
            pull.offer(coef, self.scores[lane])
            pull.dual, pull.combined = self.duals[lane], pull.combined + self.changes[:, lane]


@kernel
def _sweep(
    rows: Rows,
    y: np.ndarray,
    vertices: np.ndarray,
    coefs: np.ndarray,
    scores: np.ndarray,
    duals: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Fill `scores`, set `duals` to `vertices` where the margin is below 1, and add Xᵀ (their change) to `changes`."""
    values, columns, starts, _ = rows
    one, two, own = np.uint64(1), np.uint64(2), np.zeros(WIDTH)
    for i in range(y.size):
        p, stop, even, odd = starts[i], starts[i + 1], spread(0.0), spread(0.0)
        while p + one < stop:
            even = multiply_add(spread(values[p]), load(coefs, WIDTH * np.int64(columns[p])), even)
            odd = multiply_add(spread(values[p + one]), load(coefs, WIDTH * np.int64(columns[p + one])), odd)
            p += two
        if p < stop:
            even = multiply_add(spread(values[p]), load(coefs, WIDTH * np.int64(columns[p])), even)
        store(own, 0, multiply_add(spread(1.0), even, odd))
        crossed = False
        for lane in range(len(scores)):
            dual = vertices[lane, i] * (y[i] * own[lane] < 1)
            scores[lane, i], own[lane], duals[lane, i] = own[lane], dual - duals[lane, i], dual
            crossed |= own[lane] != 0
        if crossed:
            change = load(own, 0)
            for entry in range(starts[i], stop):
                place = WIDTH * np.int64(columns[entry])
                store(changes, place, multiply_add(spread(values[entry]), change, load(changes, place)))
