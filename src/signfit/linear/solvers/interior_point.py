"""The last resort of `auto`: a primal-dual interior-point method for the piecewise quadratic losses with one score.

The unknowns are x = (w, b, α). Each sign and each finite end of α's interval has a slack and a multiplier. The number
of steps barely depends on C or on the conditioning, but each step factorises a matrix on all rows or all columns.
"""

import numpy as np

from signfit.linear.incumbent import Incumbent
from signfit.linear.losses import dual_curvature, dual_interval
from signfit.linear.newton.factor import Solve
from signfit.linear.newton.gram import block
from signfit.linear.newton.hessians import factorise
from signfit.linear.problem import Problem

MAX_STEPS = 150
CORRECTORS = 3

Direction = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Changes of x, the slacks and the multipliers."""


class _Path:
    def __init__(self, problem: Problem, intercept: float) -> None:
        self.problem, d = problem, problem.d
        self.size = d + problem.fit_intercept
        self.softness = dual_curvature(problem.code, problem.smoothing) / problem.cost
        ends = np.where(problem.y[:, None] > 0, dual_interval(problem.code, 1.0), dual_interval(problem.code, -1.0))
        ends *= problem.cost[:, None]
        signed, low, high = (np.flatnonzero(mask) for mask in (problem.signs, *np.isfinite(ends).T))
        self.signed = signed
        self.index = np.concatenate([signed, self.size + low, self.size + high])
        self.side = np.concatenate([problem.signs[signed], np.ones(low.size), -np.ones(high.size)])
        bounds = np.concatenate([np.zeros(signed.size), ends[low, 0], ends[high, 1]])

        self.x = np.zeros(self.size + problem.n)
        self.x[d : self.size] = intercept
        reach = np.clip(ends, -problem.cost[:, None], problem.cost[:, None])
        self.x[self.size :] = 0.5 * reach.sum(axis=1)
        spread = float(np.abs(problem.y - intercept).mean()) or 1.0
        mean_norm = float(problem.squared_norms.mean()) or 1.0
        self.x[signed] = problem.signs[signed] * spread / np.sqrt(mean_norm)
        self.slack = self.side * (self.x[self.index] - bounds)
        self.multiplier = spread * float(problem.cost.mean()) / self.slack
        # As in Newton's method, a little curvature for the intercept; refinement removes its trace.
        self.ridge = np.append(np.ones(d), 0.0)[: self.size]
        self.damping = np.append(np.zeros(d), 1e-6 / max(mean_norm, 1 / problem.cost.mean()))[: self.size]

    def _spread(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.index, values, self.x.size)

    def _forward(self, point: np.ndarray) -> np.ndarray:
        return self.problem.scores(point[: self.problem.d], point[-1] if self.problem.fit_intercept else 0.0)

    def _backward(self, dual: np.ndarray) -> np.ndarray:
        return np.append(self.problem.combine(dual), dual.sum())[: self.size]

    def linearise(self) -> Solve | None:
        """A solver for the Newton equations in x, with the residual set for `direction`."""
        size, point, dual = self.size, self.x[: self.size], self.x[self.size :]
        self.residual = np.concatenate(
            [self._backward(dual) - self.ridge * point, self.problem.y - self._forward(point) - self.softness * dual]
        )
        barrier = self._spread(self.multiplier / self.slack)
        diagonal, curvature = self.ridge + barrier[:size], 1 / (self.softness + barrier[size:])
        root = block(self.problem, np.arange(self.problem.n), np.sqrt(curvature), np.arange(size))
        inverse = factorise(root, diagonal + self.damping)
        if inverse is None:
            return None

        def solve(rhs: np.ndarray) -> np.ndarray:
            move, dual_move = np.zeros(size), curvature * rhs[size:]
            for _ in range(2):
                correction = inverse(rhs[:size] + self._backward(dual_move) - diagonal * move)
                move += correction
                dual_move -= curvature * self._forward(correction)
            return np.concatenate([move, dual_move])

        return solve

    def _direction(self, solve: Solve, products: np.ndarray) -> tuple[Direction, float]:
        """Towards slack ∘ multiplier = products, with the longest step that keeps both positive."""
        move = solve(self.residual + self._spread(self.side * products / self.slack))
        slack = self.side * move[self.index]
        multiplier = (products - self.multiplier * slack) / self.slack - self.multiplier
        steepest = max(np.max(-slack / self.slack), np.max(-multiplier / self.multiplier), 1e-9)
        return (move, slack, multiplier), 1 / steepest

    def _products(self, direction: Direction, length: float) -> np.ndarray:
        return (self.slack + length * direction[1]) * (self.multiplier + length * direction[2])

    def advance(self, solve: Solve) -> None:
        """Mehrotra's predictor and corrector, then Gondzio's correctors while they lengthen the step."""
        mean = self.slack @ self.multiplier / self.slack.size
        direction, length = self._direction(solve, np.zeros(self.slack.size))
        goal = mean * min(self._products(direction, min(length, 1.0)).mean() / mean, 1.0) ** 3
        products = goal - min(2 * length, 1.0) * direction[1] * direction[2]
        direction, length = self._direction(solve, products)
        for _ in range(CORRECTORS if length < 0.9 else 0):
            reached = self._products(direction, min(1.5 * length + 0.1, 1.0))
            products = products + np.maximum(np.clip(reached, 0.1 * goal, 10 * goal) - reached, -10 * goal)
            other, longer = self._direction(solve, products)
            if longer < 1.01 * length:
                break
            direction, length = other, longer
        length = min(0.995 * length, 1.0)
        for values, change in zip((self.x, self.slack, self.multiplier), direction, strict=True):
            values += length * change

    def model(self) -> tuple[np.ndarray, float]:
        """The weights, with those that are heading for 0 set to it, and the intercept."""
        problem, count = self.problem, self.signed.size
        coef = problem.project(self.x[: problem.d])
        coef[self.signed[self.slack[:count] < 0.01 * self.multiplier[:count]]] = 0.0
        return coef, float(self.x[problem.d]) if problem.fit_intercept else 0.0


def follow_path(best: Incumbent) -> None:
    """Improve `best` until it is finished, rounding ends progress, or the matrix proves too large."""
    problem = best.problem
    path = _Path(problem, float(best.intercept))
    for _ in range(MAX_STEPS if path.slack.size else 0):
        if best.finished or not path.slack @ path.multiplier > 1e-14 * best.objective:
            break
        solve = path.linearise()
        if solve is None:
            break
        path.advance(solve)
        del solve  # or two factors would be held at once
        coef, intercept = path.model()
        scores = problem.scores(coef, intercept)
        objective = best.offer_model(coef, intercept, scores)
        best.offer_dual(path.x[path.size :])
        best.offer_stretched(coef, intercept, scores, objective)
        best.count(1)
