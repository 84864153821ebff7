"""The SMO algorithm of Knebel, Hochreiter and Obermayer (2008), with block updates and ε-annealing."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from signfit.potential.active_set import run_active_set
from signfit.potential.design import add_rows
from signfit.potential.gram import gather
from signfit.potential.memory import check_size, most_entries
from signfit.potential.optimality import Block, Penalty, is_free
from signfit.potential.problem import Problem, Solution, certify
from signfit.potential.smo_steps import (
    BLOCK_DUE,
    CONVERGED,
    PARTNER,
    RECENT_BOXED,
    RECENT_STEPS,
    STEPS,
    SmoArrays,
    Variant,
    take_steps,
)

Blocks = Literal["free", "changed"]
"""A block update takes all free multipliers, or, as in the paper, only those that changed since the last one."""

PAPER_KKT_TOL = 0.05
# Annealing starts at this share of the largest useful ε, and multiplies ε by the factor at each stage.
_ANNEALING_START, _ANNEALING_FACTOR = 0.1, 0.9
# A stage of annealing is solved this many times more loosely than the final problem.
_ANNEALING_SLACK = 4.0
# Stands in for a smaller ε, as a share of the largest useful one, so that ε = 0 has a last stage and a tolerance.
_SMALLEST_STAGE = 1e-6
# While the gap is above `tol`, the bound on the KKT violations is divided by this.
_TIGHTENING = 4
# Compiled code does not see Ctrl-C, so it returns after about this many multiplications.
_WORK_PER_CALL = 10**8
_FIRST_ROWS = 64


def solve_smo(
    problem: Problem,
    variant: Variant,
    tol: float | None,
    max_passes: int,
    kkt_tol: float = PAPER_KKT_TOL,
    blocks: Blocks = "free",
) -> Solution:
    """Run until no KKT violation exceeds `kkt_tol` × ε, and on from there to a gap of `tol` unless that is None.

    A step reads one row of Q, so as many steps as there are samples count as one pass over the data.
    """
    design = problem.design
    state = _State(problem, variant, blocks, max_passes * design.n_samples)
    alpha, gradient = state.arrays.alpha, state.arrays.gradient
    largest = float(np.abs(gradient).max())
    scale = max(problem.epsilon, _SMALLEST_STAGE * largest)
    if variant.annealing:
        for epsilon in _stages(_ANNEALING_START * largest, scale):
            state.optimise(epsilon, _ANNEALING_SLACK * kkt_tol * epsilon)

    threshold = kkt_tol * scale
    while True:
        converged = state.optimise(problem.epsilon, threshold)
        certificate = certify(problem, alpha)
        floor = problem.gradient_noise(alpha)
        if tol is None or certificate.gap <= tol or not converged or threshold <= floor:
            break
        threshold = max(threshold / _TIGHTENING, floor)
        # Start again from the true gradient, without the drift of the updates.
        gradient[:] = certificate.gradient
    steps = int(state.arrays.counters[STEPS])
    return Solution(alpha, certificate, max(1, -(-steps // design.n_samples)), steps, state.n_rows)


def _stages(epsilon: float, final: float) -> Iterator[float]:
    while epsilon > final:
        yield epsilon
        epsilon *= _ANNEALING_FACTOR


class _State:
    """The multipliers, the gradient F, and the rows of Q that have been needed so far."""

    def __init__(self, problem: Problem, variant: Variant, blocks: Blocks, max_steps: int) -> None:
        self.changed_only = blocks == "changed"
        self.design, self.C, self.max_steps = problem.design, problem.C, max_steps
        self.variant = tuple(map(bool, variant))
        size = self.design.n_columns
        self.n_rows = 0
        self.arrays = SmoArrays(
            rows=np.empty((0, size)),
            slots=np.full(size, -1),
            alpha=np.zeros(size),
            gradient=-self.design.correlate(problem.target),
            marks=np.zeros(size, np.int8),
            counters=np.zeros(RECENT_BOXED + 1, np.int64),
        )
        self.arrays.counters[PARTNER] = -1

    def optimise(self, epsilon: float, threshold: float) -> bool:
        """Return whether the violations fell to `threshold` before the steps ran out."""
        while (steps := int(self.arrays.counters[STEPS])) < self.max_steps:
            pause = min(self.max_steps, steps + 1 + _WORK_PER_CALL // self.design.n_columns)
            outcome = take_steps(
                tuple(self.arrays), (epsilon, self.C), self.variant, self.changed_only, threshold, pause
            )
            if outcome == CONVERGED:
                return True
            if outcome == BLOCK_DUE:
                self._update_block(Penalty(epsilon, self.C))
            elif outcome >= 0:
                self._compute_row(outcome)
        return False

    def _compute_row(self, index: int) -> None:
        size, limit = self.design.n_columns, self.design.memory_limit
        if self.n_rows == len(self.arrays.rows):
            check_size("SMO's rows of Q", self.n_rows + 1, size, limit, "Use solver='auto' or a larger epsilon")
            capacity = min(max(_FIRST_ROWS, 2 * self.n_rows), size, most_entries(limit) / size)
            grown = np.empty((int(capacity), size))
            grown[: self.n_rows] = self.arrays.rows
            self.arrays = self.arrays._replace(rows=grown)
        self.arrays.rows[self.n_rows] = self.design.gram_row(index)
        self.arrays.slots[index] = self.n_rows
        self.n_rows += 1

    def _update_block(self, penalty: Penalty) -> None:
        """Minimise over all free multipliers at once."""
        rows, slots, alpha, gradient, marks, counters = self.arrays
        free = np.flatnonzero(is_free(alpha, penalty.C))
        marks[:] = 0
        counters[RECENT_STEPS:] = 0
        if len(free):
            own_rows = slots[free]
            block = Block(gather(rows, own_rows, free), alpha[free], gradient[free])
            run_active_set(block, penalty, threshold=np.inf, rounds=1)
            add_rows(gradient, rows, own_rows, block.alpha - alpha[free])
            alpha[free] = block.alpha
