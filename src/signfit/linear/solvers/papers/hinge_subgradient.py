"""The pass over the data that projected gradient and Frank-Wolfe have in common."""

from collections.abc import Iterator

import numpy as np

from signfit.linear.problem import Problem
from signfit.linear.solvers.papers.passes import Passes

Proposals = Iterator[tuple[np.ndarray, np.ndarray]]
"""A method's next weights and its dual. Before it goes on, its `HingeSubgradient` must be moved to those weights."""


class HingeSubgradient:
    """The pull of the rows whose margin is below 1, and the best weights seen so far.

    `dual` is y·cost on those rows and 0 elsewhere: minus a subgradient of the loss, and also the vertex of Tajima's
    eq. 14. `combined` is Xᵀ dual.
    """

    def __init__(self, problem: Problem, coef: np.ndarray) -> None:
        self.problem = problem
        self.dual, self.combined = np.zeros(problem.n), np.zeros(problem.d)
        self.best_coef, self.best_objective = coef, np.inf
        self.move_to(coef)

    def follow(self, method: Proposals) -> Passes:
        for coef, dual in method:
            self.move_to(coef)
            yield self.best_coef, dual

    def offer(self, coef: np.ndarray, scores: np.ndarray) -> None:
        objective = self.problem.objective(coef, scores)
        if objective < self.best_objective:
            self.best_coef, self.best_objective = coef, objective

    def move_to(self, coef: np.ndarray) -> None:
        problem = self.problem
        scores = problem.scores(coef)
        self.offer(coef, scores)
        dual = problem.y * problem.cost * (problem.y * scores < 1)
        change = dual - self.dual
        # Late in a run few rows cross the margin, and `combine` skips the others.
        if np.count_nonzero(change) < np.count_nonzero(dual):
            self.combined = self.combined + problem.combine(change)
        else:
            self.combined = problem.combine(dual)
        self.dual = dual
