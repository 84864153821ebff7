"""The best model and the best bound so far, shared by the stages of `auto`."""

from typing import Any

import numpy as np

from signfit.linear.certificate import dual_objective, feasible_dual, loss_at, relative_gap
from signfit.linear.interface import Iterate, Settings
from signfit.linear.problem import Problem

SMALL = 5000
"""A problem with at most this many rows times weights is solved to `PRECISION`, whatever the tolerance."""
PRECISION = 1e-13


class Incumbent:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        self.small = problem.n * problem.signs.size <= SMALL
        # The margin covers the rounding in which the final certificate may differ.
        self.target = 0.99 * min(settings.tol, PRECISION) if self.small else 0.99 * settings.tol
        self.coef = np.zeros(problem.signs.shape)
        self.intercept: Any = np.zeros(len(problem.signs)) if problem.multiclass else 0.0
        self.dual = np.zeros(problem.dual_shape)
        self.objective, self.lower_bound = np.inf, 0.0
        self.passes = 0.0

    @property
    def gap(self) -> float:
        return relative_gap(self.objective, self.lower_bound)

    @property
    def finished(self) -> bool:
        return self.gap <= self.target or self.passes >= self.settings.max_iter

    def offer_model(self, coef: np.ndarray, intercept: Any, scores: np.ndarray) -> float:
        """Keep the model if it is the best so far. Returns its objective."""
        objective = 0.5 * float(np.vdot(coef, coef)) + loss_at(self.problem, scores)
        # Of two that differ by rounding, the later is nearer the optimum.
        if objective <= self.objective * (1 + 1e-14):
            self.coef, self.intercept, self.objective = coef.copy(), intercept + 0.0, objective
        return objective

    def offer_dual(self, dual: np.ndarray, unprojected: np.ndarray | None = None) -> None:
        """Keep the bound if it is the best so far. Pass `unprojected` only with a feasible `dual`."""
        dual = feasible_dual(self.problem, dual)
        if unprojected is None:
            unprojected = self.problem.combine(dual)
        bound = dual_objective(self.problem, dual, unprojected)
        if bound >= self.lower_bound * (1 - 1e-14):
            self.dual, self.lower_bound = dual, bound

    def offer_stretched(self, coef: np.ndarray, intercept: Any, scores: np.ndarray, objective: float) -> None:
        """Offer longer copies of a model: at large C, margins a hair short of 1 outweigh the regulariser."""
        stretch = min((objective - self.lower_bound) / objective, 1.0) / 2
        best = np.inf
        while stretch > self.target / 20 and not self.gap <= self.target:
            value = self.offer_model(coef * (1 + stretch), intercept * (1 + stretch), scores * (1 + stretch))
            if value >= best:
                break
            best, stretch = value, stretch / 4

    def count(self, passes: float) -> None:
        self.passes += passes
        if self.settings.callback is not None:
            self.settings.callback(self.result())

    def result(self) -> Iterate:
        n_iter = min(max(int(np.ceil(self.passes)), 1), self.settings.max_iter)
        return Iterate(self.coef, self.intercept, self.dual, n_iter, self.gap)
