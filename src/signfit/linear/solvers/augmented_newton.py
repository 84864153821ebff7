"""The second stage of `auto`: Newton's method within the signs, on a loss that the method of multipliers smooths."""

import numpy as np

from signfit.linear.incumbent import Incumbent
from signfit.linear.interface import Iterate
from signfit.linear.losses import LOGISTIC, SOFTMAX, SQUARED_ERROR
from signfit.linear.newton.envelope import Envelope
from signfit.linear.newton.multiclass_envelope import MulticlassEnvelope
from signfit.linear.newton.step import newton_step
from signfit.linear.problem import Problem

PATIENCE = 12
"""Rounds without progress after which rounding is taken to have won."""
KAPPA = 1.0
W0 = 1.0
STIFF = 100.0
SHRINK = 3.0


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
        self.held = np.zeros(self.point.size, bool)
        self.gradient = np.zeros(shape)
        self.scores = problem.scores(self.coef, self.point[..., -1])

    def recentre(self, centre: np.ndarray, width: float) -> None:
        self.envelope.recentre(centre, width)
        self.dual = self.envelope.evaluate(self.scores)
        self.unprojected = self.problem.combine(self.dual)

    def step(self) -> tuple[float, float]:
        """Take one step. Returns its length and the fall in the objective that its slope promised."""
        problem, point, signs = self.problem, self.point.ravel(), self.signs.ravel()
        self.gradient[..., :-1] = self.coef - self.unprojected
        if problem.fit_intercept:
            self.gradient[..., -1] = -self.dual.sum(axis=0)
        gradient = self.gradient.ravel()
        movable = (point != 0) | (gradient * signs < 0) | (signs == 0)
        movable[problem.d :: problem.d + 1] = problem.fit_intercept
        columns = movable.nonzero()[0]
        if columns.size == 0:
            return 1.0, 0.0
        hessian = self.envelope.hessian(columns, self.diagonal.ravel()[columns])
        here, slopes, signs = point[columns], gradient[columns], signs[columns]
        move = newton_step(hessian, slopes, here, signs, self.held[columns] & (here != 0))
        slope = float(slopes @ move)
        if not slope < 0:
            return 1.0, 0.0
        self.held[columns] = (here + move == 0) & (signs != 0)
        step = np.zeros(self.point.shape)
        step.ravel()[columns] = move
        weights = step[..., :-1]
        change = problem.scores(weights, step[..., -1])
        length = self.envelope.line_search(change, slope, float(np.vdot(weights, weights)))
        point[columns] = here + length * move
        self.scores = self.scores + length * change
        previous, self.dual = self.dual, self.envelope.evaluate(self.scores)
        self.unprojected += problem.combine(self.dual - previous)
        return length, -slope

    def unsolved(self) -> float:
        """About the part of the duality gap that comes from not having solved the inner problem."""
        residual = self.coef - self.problem.project(self.unprojected)
        imbalance = float(np.abs(self.dual.sum(axis=0)).sum()) if self.problem.fit_intercept else 0.0
        return 0.5 * float(np.vdot(residual, residual)) + imbalance


def _first_width(problem: Problem, gamma: float) -> float:
    if problem.code in (LOGISTIC, SOFTMAX, SQUARED_ERROR):
        return 0.0
    # Start no stiffer than Newton's method can take from afar.
    gentle = float(problem.cost @ problem.squared_norms) / problem.n / STIFF
    return max(gentle, W0)


def refine(best: Incumbent, start: Iterate) -> None:
    """Improve `best` from `start` until it is finished or stops improving."""
    problem = best.problem
    newton = _Newton(problem, start)
    gamma = newton.envelope.gamma
    width, centre = _first_width(problem, gamma), start.dual
    narrowest = 1e-7 * min(1.0, float(problem.cost @ problem.squared_norms) / problem.n or 1.0)
    idle, record = 0, np.inf
    while not best.finished and idle < PATIENCE:
        if width < gamma:
            width = 0.0
        newton.recentre(centre, width)
        steps = 0
        while best.passes < best.settings.max_iter:
            length, fall = newton.step()
            steps += 1
            best.count(1)
            moved = newton.dual - centre
            pull = 0.5 * width * float(np.vdot(moved.T / problem.cost, moved.T))
            if fall <= max(KAPPA * pull, 1e-15 * best.objective) or length == 0 or steps == 50:
                break
            if newton.unsolved() <= max(pull, 0.1 * best.target * best.objective):
                break
            if width == 0 and fall < 0.1 * best.objective:
                break
        intercept = newton.point[..., -1]
        newton.scores = problem.scores(newton.coef, intercept)
        objective = best.offer_model(newton.coef, intercept, newton.scores)
        best.offer_dual(newton.dual)
        if gamma == 0 and not best.finished and np.vdot(newton.coef, newton.coef) > best.lower_bound > 0:
            best.offer_stretched(newton.coef, intercept, newton.scores, objective)
        remaining = best.objective - best.lower_bound
        idle = (
            0
            if remaining < 0.9 * record or fall > 1e-9 * best.objective
            else idle + (4 if best.gap <= best.settings.tol else 1)
        )
        record = min(record, remaining)
        centre = newton.dual
        if width:
            width = max(width / (SHRINK**2 if steps <= 1 else SHRINK if steps <= 8 else 1.5), narrowest)
