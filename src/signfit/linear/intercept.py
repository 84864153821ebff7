"""The best intercept for fixed weights, where it has a closed form."""

import math
from typing import Any

import numpy as np

from signfit.linear import losses
from signfit.linear.problem import Problem


def central_intercept(problem: Problem, scores: np.ndarray) -> float:
    """For the hinge and the absolute error, whose best intercepts can form an interval: its middle."""
    kinks = problem.y - scores
    order = kinks.argsort()
    risen = problem.cost[order].cumsum()
    level = problem.cost @ (problem.y > 0) if problem.code == losses.HINGE else risen[-1] / 2
    low, high = risen.searchsorted((level * (1 - 1e-12), level * (1 + 1e-12)))
    return 0.5 * float(kinks[order[low]] + kinks[order[min(high, problem.n - 1)]])


def null_intercept(problem: Problem) -> Any:
    """The best intercept when every weight is 0; for the multiclass hinges, only a starting point."""
    code, y, cost = problem.code, problem.y, problem.cost
    if problem.multiclass:
        if code != losses.SOFTMAX or not problem.fit_intercept:
            return np.zeros(len(problem.signs))
        logs = np.log(np.bincount(y, cost))
        return logs - logs.mean()
    if not problem.fit_intercept:
        return 0.0
    if code == losses.ABSOLUTE_ERROR:
        return central_intercept(problem, np.zeros(problem.n))
    if code == losses.SQUARED_ERROR:
        # Exact for a constant target, where any rounding would be the whole objective.
        return float(y[0] + cost @ (y - y[0]) / cost.sum())
    positive, negative = float(cost @ (y > 0)), float(cost @ (y < 0))
    if code == losses.LOGISTIC:
        return math.log(positive / negative)
    mean = (positive - negative) / (positive + negative)
    if code == losses.SQUARED_HINGE or mean == 0:
        return mean
    width = problem.smoothing if code == losses.SMOOTHED_HINGE else 0.0
    return math.copysign(max(1 - width * min(positive, negative) / max(positive, negative), abs(mean)), mean)
