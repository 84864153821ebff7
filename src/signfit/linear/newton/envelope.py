"""The smooth stand-in for a loss with one score.

Subtracting width (a − centre)² / 2 in the dual turns a kink into a parabola `width` wide (a Moreau envelope). Moving
the centre to the latest dual point is the method of multipliers, whose fixed point solves the true problem.
"""

import numpy as np

from signfit.jit import kernel
from signfit.linear.losses import LOGISTIC, derivative, dual_curvature, dual_interval
from signfit.linear.newton.factor import MAX_DENSE
from signfit.linear.newton.gram import RunningGram, block, dense_block, is_sparse
from signfit.linear.newton.hessians import WOODBURY_LIMIT, ExplicitHessian, Hessian, ImplicitHessian, WideHessian
from signfit.linear.problem import Problem

FLAT = 0.01
"""A line search ends when the slope is within this share of its first value."""
LEEWAY = 0.7
"""A row's curvature may change by this share before the Hessian follows."""


@kernel(forceinline=True)
def _unit_dual(code: int, z: float, y: float, target: float, steepness: float) -> tuple[float, float]:
    """Minus the envelope's first derivative, and its second."""
    if code == LOGISTIC:
        a = -derivative(code, z, y, 0.0)
        return a, abs(a) * (1.0 - abs(a))
    low, high = dual_interval(code, y)
    a = (target - z) * steepness
    return min(max(a, low), high), steepness * ((a > low) & (a < high))


@kernel
def _evaluate(
    code: int,
    scores: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    target: np.ndarray,
    steepness: float,
    dual: np.ndarray,
    curvature: np.ndarray,
) -> None:
    for i in range(y.size):
        a, h = _unit_dual(code, scores[i], y[i], target[i], steepness)
        dual[i], curvature[i] = cost[i] * a, cost[i] * h


@kernel
def _line_search(
    code: int,
    scores: np.ndarray,
    change: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    target: np.ndarray,
    steepness: float,
    dual: np.ndarray,
    first_slope: float,
    stiffness: float,
    moving: np.ndarray,
) -> float:
    """Safeguarded Newton on the slope, over the rows whose dual differs between the ends of the step."""
    count = 0
    for i in range(y.size):
        moving[count] = i
        count += (
            code == LOGISTIC
            or cost[i] * _unit_dual(code, scores[i] + change[i], y[i], target[i], steepness)[0] != dual[i]
        )
    low, high, length = 0.0, 1.0, 1.0
    for _ in range(200):
        slope, bend = first_slope + length * stiffness, stiffness
        for place in range(count):
            i = moving[place]
            a, h = _unit_dual(code, scores[i] + length * change[i], y[i], target[i], steepness)
            slope -= (cost[i] * a - dual[i]) * change[i]
            bend += cost[i] * h * change[i] * change[i]
        if slope > -FLAT * first_slope:
            high = length
        elif slope < FLAT * first_slope and length < 1.0:
            low = length
        else:
            return length
        length -= slope / bend
        if not low < length < high:
            length = 0.5 * (low + high)
    return low


class Envelope:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.gamma = dual_curvature(problem.code, problem.smoothing)
        self.curvature = np.empty(problem.n)
        self._moving = np.empty(problem.n, np.uint32)
        self._gram, self._steepness = RunningGram(problem), 1.0

    def recentre(self, dual: np.ndarray, width: float) -> None:
        self._target = self.problem.y + width * dual / self.problem.cost
        self._gram.rescale(1 / (self.gamma + width) / self._steepness)
        self._steepness = 1 / (self.gamma + width)

    def evaluate(self, scores: np.ndarray) -> np.ndarray:
        """The dual point that answers these scores. `hessian` and `line_search` then work from here."""
        problem, self._scores, self._dual = self.problem, scores, np.empty(scores.size)
        _evaluate(
            problem.code, scores, problem.y, problem.cost, self._target, self._steepness, self._dual, self.curvature
        )
        return self._dual

    def hessian(self, columns: np.ndarray, diagonal: np.ndarray) -> Hessian:
        problem, size, self._used = self.problem, columns.size, self.curvature
        rows = (self.curvature > 0).nonzero()[0]
        if problem.n * size <= 20_000 and size <= 100:
            root = dense_block(problem, rows, np.sqrt(self.curvature[rows]), columns)
            return ExplicitHessian(root.T @ root, diagonal)
        thin = is_sparse(problem, rows)
        fragile = size <= MAX_DENSE / 2 and self.curvature @ problem.squared_norms > WOODBURY_LIMIT
        if size <= 300 or fragile or size <= min(rows.size, 1500 if thin else MAX_DENSE):
            matrix = self._gram.update(self.curvature, columns, LEEWAY)
            self._used = self._gram.weights
            return ExplicitHessian(matrix, diagonal)
        scale = np.sqrt(self.curvature[rows])
        if thin or rows.size > MAX_DENSE:
            return ImplicitHessian(block(problem, rows, scale, columns), diagonal)
        return WideHessian(dense_block(problem, rows, scale, columns), diagonal)

    def predicted_dual(self, change: np.ndarray) -> np.ndarray:
        """The dual point that the Newton equations foresee. At large C it bounds far better than the step's own."""
        return self._dual - self._used * change

    def line_search(self, change: np.ndarray, first_slope: float, stiffness: float) -> float:
        """The best length in [0, 1] for a step that moves the scores by `change` and has squared norm `stiffness`."""
        problem = self.problem
        return _line_search(
            problem.code,
            self._scores,
            change,
            problem.y,
            problem.cost,
            self._target,
            self._steepness,
            self._dual,
            first_slope,
            stiffness,
            self._moving,
        )
