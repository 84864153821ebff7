"""The SMO algorithm of Knebel, Hochreiter and Obermayer (2008), with block updates and ε-annealing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from signfit.potential.active_set import minimise_block
from signfit.potential.design import add_rows
from signfit.potential.gram import gather
from signfit.potential.memory import check_size
from signfit.potential.problem import Problem, Solution, certify
from signfit.potential.smo_steps import BLOCK_DUE, CONVERGED, PARTNER, RECENT_STEPS, STEPS, take_steps

PAPER_KKT_TOL = 0.05
_ANNEALING_START, _ANNEALING_FACTOR, _ANNEALING_SLACK = 0.1, 0.9, 4.0
# Stands in for a smaller ε, as a share of the largest useful one, so that ε = 0 has a last stage and a tolerance.
_SMALLEST_STAGE = 1e-6


@dataclass(frozen=True)
class Variant:
    dual_steps: bool = True
    block_steps: bool = True
    annealing: bool = True


def solve_smo(
    problem: Problem, variant: Variant, tol: float | None, max_passes: int, kkt_tol: float = PAPER_KKT_TOL
) -> Solution:
    """Run until no KKT violation exceeds `kkt_tol` × ε, and on from there to a gap of `tol` unless that is None.

    A step reads one row of Q, so as many steps as there are samples count as one pass over the data.
    """
    design = problem.design
    state = _State(problem, variant, max_passes * design.n_samples)
    largest = float(np.abs(state.gradient).max())
    scale = max(problem.epsilon, _SMALLEST_STAGE * largest)
    if variant.annealing:
        for epsilon in _stages(_ANNEALING_START * largest, scale):
            state.optimise(epsilon, _ANNEALING_SLACK * kkt_tol * epsilon)

    threshold = kkt_tol * scale
    while True:
        converged = state.optimise(problem.epsilon, threshold)
        certificate = certify(problem, state.alpha)
        floor = problem.noise(state.alpha)
        if tol is None or certificate.gap <= tol or not converged or threshold <= floor:
            break
        threshold = max(threshold / 4, floor)
        # Start again from the true gradient, without the drift of the updates.
        state.gradient = certificate.gradient.copy()
    steps = int(state.counters[STEPS])
    return Solution(state.alpha, certificate, max(1, -(-steps // design.n_samples)), steps, state.n_rows)


def _stages(epsilon: float, final: float) -> Iterator[float]:
    while epsilon > final:
        yield epsilon
        epsilon *= _ANNEALING_FACTOR


class _State:
    """The multipliers, the gradient F, and the rows of Q that have been needed so far."""

    def __init__(self, problem: Problem, variant: Variant, max_steps: int) -> None:
        self.design, self.C, self.variant, self.max_steps = problem.design, problem.C, variant, max_steps
        size = self.design.n_columns
        self.alpha = np.zeros(size)
        self.gradient = -self.design.correlate(problem.target)
        self.rows, self.slots, self.n_rows = np.empty((0, size)), np.full(size, -1), 0
        self.marks, self.counters = np.zeros(size, np.int8), np.zeros(5, np.int64)
        self.counters[PARTNER] = -1

    def optimise(self, epsilon: float, threshold: float) -> bool:
        """Return whether the violations fell to `threshold` before the steps ran out."""
        while (steps := int(self.counters[STEPS])) < self.max_steps:
            # Compiled code does not see Ctrl-C, so it pauses now and then.
            pause = min(self.max_steps, steps + 1 + 10**8 // len(self.alpha))
            outcome = take_steps(
                self.rows,
                self.slots,
                self.alpha,
                self.gradient,
                epsilon,
                self.C,
                threshold,
                bool(self.variant.dual_steps),
                bool(self.variant.block_steps),
                pause,
                self.marks,
                self.counters,
            )
            if outcome == CONVERGED:
                return True
            if outcome == BLOCK_DUE:
                self._update_block(epsilon)
            elif outcome >= 0:
                self._compute_row(outcome)
        return False

    def _compute_row(self, index: int) -> None:
        size, limit = len(self.alpha), self.design.memory_limit
        if self.n_rows == len(self.rows):
            check_size("SMO's rows of Q", self.n_rows + 1, size, limit, "Use solver='auto' or a larger epsilon")
            grown = np.empty((int(min(max(64, 2 * self.n_rows), size, limit * 2**30 / (8 * size))), size))
            grown[: self.n_rows] = self.rows
            self.rows = grown
        self.rows[self.n_rows] = self.design.correlate(self.design.take(np.array([index]))[0])
        self.slots[index] = self.n_rows
        self.n_rows += 1

    def _update_block(self, epsilon: float) -> None:
        """Minimise over all free multipliers at once."""
        self.marks[:] = 0
        self.counters[RECENT_STEPS:] = 0
        free = np.flatnonzero((self.alpha != 0) & (np.abs(self.alpha) < self.C))
        if len(free):
            part, slots = self.alpha[free], self.slots[free]
            block = gather(self.rows, slots, free)
            minimise_block(block, part, self.gradient[free], epsilon, self.C, threshold=np.inf, rounds=1)
            add_rows(self.gradient, self.rows, slots, part - self.alpha[free])
            self.alpha[free] = part
