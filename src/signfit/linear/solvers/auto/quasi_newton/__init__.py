"""Quasi-Newton steps for a smooth loss with a ridge penalty and bounds. Each step reads X once.

The dual that answers the scores closes the loss's part of the duality gap, so the gradient alone tells the gap.
"""

import math
from typing import Protocol

import numpy as np

from signfit.linear.penalty import Terms
from signfit.linear.problem import Problem
from signfit.linear.solvers.auto.costs import passes_needed
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.auto.quasi_newton.gradient import Derivatives
from signfit.linear.solvers.interface import Iterate

OVERSHOOT = 0.7
"""A step is kept if the slope at its end is below this share of the first slope's size."""
MAX_TRIALS = 12
INNER_ACCURACY = 1e-4
"""A step's quadratic model is solved until its gap is this share of the present one."""
LEAST_GAMMA = 0.5
"""A loss whose curvature can exceed 1 over this is better treated as having a kink."""


class Model(Protocol):
    """A guess at the Hessian. Vectors hold the weights and then the intercept; a pull is minus the loss's gradient."""

    def propose(
        self, point: np.ndarray, pull: np.ndarray, curvature: np.ndarray, gap: float, allowed: float
    ) -> np.ndarray:
        """A better point within the bounds. `gap` is the present duality gap, and the step may leave `allowed`."""
        ...

    def learn(self, step: np.ndarray, pull_change: np.ndarray) -> None: ...

    def forget(self) -> bool:
        """Drop what was learnt. Returns whether there was anything."""
        ...


def supports(problem: Problem) -> bool:
    loss, penalty = problem.loss, problem.penalty
    is_gentle = loss.is_smooth and not 0 < loss.gamma < LEAST_GAMMA
    return not problem.multiclass and is_gentle and penalty.is_strongly_convex and not penalty.has_l1


class QuasiNewton:
    def __init__(self, best: Incumbent, start: Iterate) -> None:
        self.best, self.problem = best, best.problem
        reach, (_, l2, low, high) = np.inf if self.problem.fit_intercept else 0.0, self.problem.penalty.terms
        self.terms = Terms(np.zeros(l2.size + 1), np.append(l2, 0.0), np.append(low, -reach), np.append(high, reach))
        self.point, self.derivatives = np.append(start.coef, start.intercept), Derivatives(self.problem)
        self.pull, self._caution = self.derivatives.pull_at(self.point), 1.0

    def _expected_gap(self) -> float:
        """The absolute duality gap; with an intercept, roughly."""
        problem, coef, pull, imbalance = self.problem, self.point[:-1], self.pull[:-1], 0.0
        if problem.fit_intercept:
            pull = pull - self.pull[-1] * problem.columns.mean
            imbalance = self.pull[-1] ** 2 / self.derivatives.curvature.sum()
        return problem.penalty.fenchel_gap(coef, pull) + imbalance

    def _offer(self, gap: float) -> None:
        best, coef = self.best, self.point[:-1]
        best.offer_model(coef, float(self.point[-1]), self.derivatives.scores)
        if self._caution * gap <= best.target * best.objective:
            best.offer_dual(self.derivatives.dual, None if self.problem.fit_intercept else self.pull[:-1])
            self._caution *= 3

    def _step(self, model: Model, gap: float) -> bool:
        """Returns whether it moved."""
        allowed = max(INNER_ACCURACY * gap, 0.1 * self.best.target * self.best.objective / self._caution)
        if self.problem.loss.gamma == 1:
            allowed = min(allowed, 0.1 * self.best.target * self.best.objective)  # one step may be enough
        target = model.propose(self.point, self.pull, self.derivatives.curvature, gap, allowed)
        for _ in range(MAX_TRIALS):
            step = target - self.point
            first_slope = float(step @ (self.terms.l2 * self.point - self.pull))
            if not first_slope < 0:
                break
            pull = self.derivatives.pull_at(target)
            self.best.count(1)
            slope = float(step @ (self.terms.l2 * target - pull))
            if slope <= -OVERSHOOT * first_slope:
                model.learn(step, pull - self.pull)
                self.point, self.pull = target, pull
                return True
            length = max(first_slope / (first_slope - slope), 0.1) if slope == slope else 0.1
            target = np.clip(self.point + length * step, self.terms.low, self.terms.high)
        self.pull = self.derivatives.pull_at(self.point)
        return False

    def run(self, model: Model, budget: float) -> None:
        """Step while the tolerance seems within `budget` further steps."""
        best, least = self.best, math.inf
        history: list[tuple[float, float]] = []
        while not best.finished:
            gap, steps = self._expected_gap(), len(history)
            if self._caution * gap <= best.target * best.objective:
                self._offer(gap)
            least = min(least, gap)
            history.append((steps, least))
            if best.finished or steps >= 3 * budget:
                break
            needed = passes_needed(history[steps // 2], history[steps], best.target * best.objective)
            if steps >= max(min(budget / 4, 50), 3) and needed > budget:
                break
            if not (self._step(model, gap) or model.forget()):
                break
        if not best.finished:
            self._offer(0.0 if best.passes >= best.settings.max_iter else math.inf)
        elif best.gap > best.target:
            self._offer(0.0)
