"""Proximal Newton steps on a set of columns, while the other weights stay at 0.

The objective is divided by C here. Scores, dual and Hessian then carry over unchanged from one C to the next.

Under L1, the gap at the dual α = −φ′(scores) is of first order in the error of the weights. The dual that a step's
quadratic model predicts meets the conditions on Xᵀα exactly, even if the Hessian is stale, so its gap is of second
order. With it, one step is enough at most points of a path.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from signfit.linear.losses import SingleScoreLoss, SquaredError
from signfit.linear.problem import Problem
from signfit.linear.solvers.auto.coordinate_descent.design import make_design
from signfit.linear.solvers.auto.coordinate_descent.hessian import HessianStore
from signfit.linear.solvers.auto.coordinate_descent.quadratic import Subproblem
from signfit.linear.solvers.auto.coordinate_descent.sweeps import minimise_on_columns
from signfit.linear.solvers.auto.coordinate_descent.violation import judge, penalty_at

MAX_STEPS = 100
PATIENCE = 8
"""Stop after this many steps that neither halve the violation nor lower the objective by the accuracy sought."""
MOST_REDUCTION = 2e-4
"""One step's model is solved until this share of the violation is left, at the least."""
STEP_OVERHEAD = 1e5
"""The nanoseconds that Python adds to a step."""


class Step(NamedTuple):
    length: float
    positions: np.ndarray
    """Of the weights that took part."""
    model: Subproblem
    dual: np.ndarray
    """The one that the model predicts at its solution."""


class ProximalNewton:
    """Lee, Sun and Saunders, "Proximal Newton-type methods for minimizing composite functions" (2014)."""

    def __init__(self, problem: Problem, count: Callable[[float], None]) -> None:
        assert isinstance(problem.loss, SingleScoreLoss)
        self.problem, self.loss, self.design, self._count = problem, problem.loss, make_design(problem), count
        self.is_quadratic = isinstance(problem.loss, SquaredError)
        self.store = HessianStore(self.design, self.is_quadratic)
        self._weights, self._damping = problem.cost / problem.C, 1e-8
        self._curvatures = self._weights

    def total(self, scores: np.ndarray) -> float:
        return self.loss.total(scores, self.problem.y, self._weights)

    def move_to(self, scores: np.ndarray, total: float) -> None:
        self.scores, self.total_loss = scores, total
        self.dual, curvatures = self.loss.derivatives(scores, self.problem.y)
        self.dual *= self._weights
        if not self.is_quadratic:
            curvatures += self._damping
            self._curvatures = np.multiply(curvatures, self._weights, out=curvatures)

    def _refresh_pull(self, columns: np.ndarray, state: Subproblem, positions: np.ndarray) -> None:
        state.pull[positions] = self.design.combine(columns[positions - 1], self.dual)
        state.pull[0] = self.dual.sum() if self.problem.fit_intercept else 0.0

    def _step(self, columns: np.ndarray, state: Subproblem, is_wanted: np.ndarray, violation: float) -> Step:
        """Solve the quadratic model, and move as far towards its solution as pays."""
        is_wanted[0] = True
        positions, curvatures = is_wanted.nonzero()[0], self._curvatures
        wanted = columns[positions[1:] - 1]
        if (hessian := self.store.provide(wanted, columns, curvatures)) is not None:
            positions, curvatures = np.append(0, columns.searchsorted(hessian.columns) + 1), hessian.curvatures
        model = state.take(positions)
        model.allowed[:] *= 0.7 if self.is_quadratic else max(0.7, MOST_REDUCTION * violation)
        if hessian is None:
            self._count(1 + minimise_on_columns(self.design, wanted, curvatures, self.dual, model))
        else:
            hessian.minimise(model)
            self._count(1)
        target = state.coef.copy()
        target[positions] = model.coef
        change = self.design.products(columns, target[1:] - state.coef[1:], target[0] - state.coef[0])
        return self._line_search(state, target, change, Step(1.0, positions, model, self.dual - curvatures * change))

    def _line_search(self, state: Subproblem, target: np.ndarray, change: np.ndarray, step: Step) -> Step:
        coef, pull, _, terms = state
        direction, penalty, length = target - coef, penalty_at(terms, coef), 1.0
        promised = min(penalty_at(terms, target) - penalty - pull @ direction, 0.0)
        while length > 1e-12:
            scores = self.scores + change
            total = self.total(scores)
            if (
                total + penalty_at(terms, target)
                <= (self.total_loss + penalty) * (1 + 1e-14) + 0.01 * length * promised
            ):
                coef[:] = target
                self.scores, self.total_loss = scores, total
                return step._replace(length=length)
            length, change = 0.3 * length, 0.3 * change
            target = np.clip(coef + length * direction, terms.low, terms.high)
        return step._replace(length=0.0)

    def _predicted_pull(self, columns: np.ndarray, step: Step, dual: np.ndarray) -> np.ndarray:
        """Xᵀ dual, for a `dual` that differs from the step's in few rows."""
        pull = np.full(columns.size + 1, np.nan)
        pull[step.positions] = step.model.pull
        if dual is not step.dual and (clipped := dual - step.dual).any():
            pull[1:] += self.problem.combine(clipped)[columns] - self.design.shift[columns] * clipped.sum()
        unknown = np.isnan(pull[1:]).nonzero()[0]
        pull[unknown + 1] = self.design.combine(columns[unknown], dual)
        pull[0] = dual.sum() if self.problem.fit_intercept else 0.0
        return pull

    def minimise(
        self, columns: np.ndarray, state: Subproblem, norms: np.ndarray, accuracy: float, is_likely: np.ndarray
    ) -> bool:
        """Improve `state` until its relative gap with `dual` should be `accuracy`. Returns False if it stalls.

        The sorted `columns` include those of the Hessian, and the other arrays hold the intercept before them. Where
        the pull is NaN it is computed. A weight can leave 0 in the first step only if it `is_likely` to.
        """
        is_wanted, idle, least, least_objective = np.empty(norms.size, bool), 0, np.inf, np.inf
        self._refresh_pull(columns, state, np.isnan(state.pull[1:]).nonzero()[0] + 1)
        for number in range(MAX_STEPS):
            objective = self.total_loss + penalty_at(state.terms, state.coef)
            curvature, gap = self._curvatures.sum() / self.problem.n, accuracy * objective
            violation = judge(state, norms, gap, self.total_loss, curvature, is_wanted)
            if violation <= 1:
                return True
            if violation < least / 2 or objective < least_objective * (1 - max(accuracy, 1e-9)):
                least, least_objective, idle = min(violation, least), objective, 0
            if (idle := idle + 1) > PATIENCE or not np.isfinite(violation):
                return False
            if number == 0:
                is_wanted &= is_likely | (state.coef != 0) | (state.terms.l1 == 0)
            else:
                self.store.charge(2 * self.design.pass_cost(columns) + 15 * self.problem.n + STEP_OVERHEAD)
            step = self._step(columns, state, is_wanted, violation)
            if step.length == 1 and self.is_quadratic:
                self.dual, state.pull[:] = step.dual, self._predicted_pull(columns, step, step.dual)
                continue
            if step.length == 1:
                self._damping = max(self._damping / 10, 1e-12)
                self.dual = self.loss.clipped_dual(step.dual, self.problem.y, self._weights)
                conjugate = self.loss.total_conjugate(self.dual, self.problem.y, self._weights)
                if (mismatch := self.total_loss + conjugate + self.dual @ self.scores) < 0.8 * gap:
                    state.pull[:] = self._predicted_pull(columns, step, self.dual)
                    if judge(state, norms, gap - mismatch, self.total_loss, curvature, is_wanted) <= 1:
                        return True
            elif step.length < 0.2:
                # The model promised far too much, as it does where a loss is flat or linear on most rows.
                self.store.hessian, self._damping = None, min(100 * self._damping, 1.0)
            self.move_to(self.scores, self.total_loss)
            self._refresh_pull(columns, state, np.arange(1, columns.size + 1))
        return False
