"""The second stage of `auto`: Newton's method within the signs, on a loss that the method of multipliers smooths."""

import math

import numpy as np

from signfit.linear.incumbent import Incumbent
from signfit.linear.interface import Iterate
from signfit.linear.losses import ABSOLUTE_ERROR, LOGISTIC, SOFTMAX, SQUARED_ERROR
from signfit.linear.newton.envelope import Envelope
from signfit.linear.newton.multiclass_envelope import MulticlassEnvelope
from signfit.linear.newton.step import newton_step
from signfit.linear.problem import Problem

PATIENCE = 60
"""Rounds without progress after which rounding is taken to have won. A round that barely moves counts for several."""


class _Newton:
    """The state of the inner problem. `point` holds the weights, with the intercept as a last column."""

    def __init__(self, problem: Problem, start: Iterate) -> None:
        self.problem = problem
        self.envelope = MulticlassEnvelope(problem) if problem.multiclass else Envelope(problem)
        shape = (*problem.signs.shape[:-1], problem.d + 1)
        self.point, self.signs, self.diagonal = np.zeros(shape), np.zeros(shape), np.ones(shape)
        self.point[..., :-1], self.point[..., -1], self.signs[..., :-1] = start.coef, start.intercept, problem.signs
        self.coef = self.point[..., :-1]
        # The intercept has no curvature of its own. This little keeps the Hessian definite and barely slows it.
        self.diagonal[..., -1] = 1e-4 / max(problem.squared_norms.sum() / problem.n, 1 / problem.cost[0])
        self.damping = 1.0
        self.gradient = np.zeros(shape)
        self.scores = problem.scores(self.coef, self.point[..., -1])
        self.held: np.ndarray | None = None
        self.predicted: np.ndarray | None = None
        # Among correlated columns, which weights stay at 0 cannot be told from the gradient alone.
        self.all_columns = problem.n < 5 * problem.d or problem.d <= 1000

    def recentre(self, centre: np.ndarray, width: float) -> None:
        self.envelope.recentre(centre, width)
        self.dual = self.envelope.evaluate(self.scores)
        self.unprojected = self.problem.combine(self.dual)

    def _columns(self, point: np.ndarray, gradient: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights that this step may move, and a guess at those that it will leave at 0."""
        movable = (point != 0) | (gradient * signs < 0) | (signs == 0)
        if self.held is None:
            self.held = ~movable
        if self.all_columns:
            movable[:] = True
        else:
            self.held &= point != 0
        movable[self.problem.d :: self.problem.d + 1] = self.problem.fit_intercept
        return movable.nonzero()[0], self.held

    def step(self, predict: bool) -> tuple[float, float]:
        """Take one step. Returns its length and about the fall in the objective that was to be had."""
        problem, point, signs = self.problem, self.point.ravel(), self.signs.ravel()
        self.gradient[..., :-1] = self.coef - self.unprojected
        if problem.fit_intercept:
            self.gradient[..., -1] = -self.dual.sum(axis=0)
        columns, held = self._columns(point, self.gradient.ravel(), signs)
        self.predicted = None
        if columns.size == 0:
            return 1.0, 0.0
        hessian = self.envelope.hessian(columns, self.diagonal.ravel()[columns] * self.damping)
        here, gradient, signs = point[columns], self.gradient.ravel()[columns], signs[columns]
        move = newton_step(hessian, gradient, here, signs, held[columns])
        slope = float(gradient @ move)
        if not slope < 0:
            held[:] = False
            return 1.0, 0.0
        held[columns] = (here + move == 0) & (signs != 0)
        step = np.zeros(self.point.shape)
        step.ravel()[columns] = move
        weights = step[..., :-1]
        change = problem.scores(weights, step[..., -1])
        length = self.envelope.line_search(change, slope, float(np.vdot(weights, weights)))
        if predict and length > 0.8 and isinstance(self.envelope, Envelope):
            self.predicted = self.envelope.predicted_dual(change)

        point[columns] = here + length * move
        change *= length
        self.scores += change
        previous, self.dual = self.dual, self.envelope.evaluate(self.scores)
        self.unprojected += problem.combine(np.subtract(self.dual, previous, out=change))
        fall = -slope * math.sqrt(self.damping)
        # Levenberg's remedy: a direction that no undecided row bends would otherwise cut every step short.
        if length < 0.3:
            self.damping /= max(length, 1e-8)
        elif length > 0.8:
            self.damping = max(self.damping / 10, 1.0)
        return length, fall

    def unsolved(self) -> float:
        """About the part of the duality gap that comes from not having solved the inner problem."""
        residual = self.coef - self.problem.project(self.unprojected)
        imbalance = float(np.abs(self.dual.sum(axis=0)).sum()) if self.problem.fit_intercept else 0.0
        return 0.5 * float(np.vdot(residual, residual)) + imbalance

    def solve_inner(self, best: Incumbent, centre: np.ndarray, width: float) -> tuple[int, float]:
        """Step until moving the centre would gain more than another step. Returns the steps and the last fall."""
        for steps in range(1, 51):  # noqa: B007
            length, fall = self.step(predict=width == 0 and not best.small)
            best.count(1)
            pull = 0.0
            if width:
                moved = (self.dual - centre).T
                pull = 0.5 * width * float(np.vdot(moved / self.problem.cost, moved))
            enough = max(pull, 1e-15 * best.objective) if width else 3 * math.sqrt(best.target + 1e-16) * best.objective
            if fall <= enough or length == 0 or best.finished:
                break
            if self.unsolved() <= max(pull, 0.1 * best.target * best.objective):
                break
        return steps, fall

    def offer(self, best: Incumbent) -> None:
        problem, intercept = self.problem, self.point[..., -1]
        self.scores = problem.scores(self.coef, intercept)
        objective = best.offer_model(self.coef, intercept, self.scores)
        if self.predicted is not None:
            best.offer_dual(self.predicted)
        # A bound from an unsolved inner problem is not worth its pass over the data.
        if best.passes >= best.settings.max_iter or (not best.finished and self.unsolved() < objective):
            best.offer_dual(self.dual)
        if self.envelope.gamma == 0 and np.vdot(self.coef, self.coef) > best.lower_bound > 0:
            best.offer_stretched(self.coef, intercept, self.scores, objective)


def _widths(best: Incumbent) -> tuple[float, float]:
    """The envelope's first and narrowest widths."""
    problem = best.problem
    if problem.code in (LOGISTIC, SOFTMAX, SQUARED_ERROR):
        return 0.0, 0.0
    # Margins are of order 1; residuals have the scale of the target.
    scale = best.objective / float(problem.cost.sum()) if problem.code == ABSOLUTE_ERROR else 1.0
    narrowest = 1e-7 * min(scale, problem.stiffness or scale)
    if best.gap < 0.1:
        return scale * max(3 * math.sqrt(best.gap), 0.01), narrowest
    # From afar, start no stiffer than Newton's method can take. Many rows for each weight let it take more.
    return max(problem.stiffness / (100 if problem.n < 20 * problem.d else 1e4), scale), narrowest


def refine(best: Incumbent, start: Iterate, max_steps: float = math.inf) -> None:
    """Improve `best` from `start` until it is finished, stops improving or has had `max_steps`."""
    newton, centre, last_pass = _Newton(best.problem, start), start.dual, best.passes + max_steps
    width, narrowest = _widths(best)
    idle, record = 0, math.inf
    while not best.finished and idle < PATIENCE and best.passes < last_pass:
        if width <= 2 * newton.envelope.gamma:
            width = 0.0
        newton.recentre(centre, width)
        steps, fall = newton.solve_inner(best, centre, width)
        newton.offer(best)
        remaining, centre = best.objective - best.lower_bound, newton.dual
        if remaining < 0.9 * record:
            idle, record = 0, remaining
        elif fall > 1e-9 * best.objective:
            idle += 1
        else:
            idle += PATIENCE // 3 if best.gap <= best.settings.tol else 3
        if width:
            width = max(width / (9 if steps == 1 else 3 if steps <= 8 else 1.5), narrowest)
