"""Tajima's Frank-Wolfe method on the dual (Algorithm 1), for the hinge loss.

The dual rises at every step but the primal does not fall at every step, so it returns the best weights seen.
"""

import numpy as np

from signfit.linear.problem import Problem
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.solvers.papers.hinge_subgradient import HingeSubgradient, Proposals
from signfit.linear.solvers.papers.line_search import best_step, sweep_pieces
from signfit.linear.solvers.papers.passes import first_dual, run_passes


def solve(problem: Problem, settings: Settings) -> Iterate:
    vertex, method = begin(problem, settings)
    return run_passes(problem, settings, vertex.follow(method))


def begin(problem: Problem, settings: Settings) -> tuple[HingeSubgradient, Proposals]:
    dual = first_dual(problem, settings)
    unprojected = problem.combine(dual)
    vertex = HingeSubgradient(problem, problem.penalty.project(unprojected))
    return vertex, _proposals(vertex, dual, unprojected)


def _proposals(vertex: HingeSubgradient, dual: np.ndarray, unprojected: np.ndarray) -> Proposals:
    problem = vertex.problem
    pieces = np.empty((3, problem.d + 1))
    while True:
        towards, direction = vertex.dual - dual, vertex.combined - unprojected
        count = sweep_pieces(unprojected, direction, problem.penalty.signs, pieces)
        step = best_step(pieces, count, float(problem.y @ towards), 0.0)
        dual += step * towards
        unprojected += step * direction
        yield problem.penalty.project(unprojected), dual
