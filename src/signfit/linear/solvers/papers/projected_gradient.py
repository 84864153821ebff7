"""Tajima's projected gradient method (§4), for the hinge loss. It returns the best iterate, as Theorem 4.1 does."""

import math
from itertools import count

import numpy as np

from signfit.linear.problem import Problem
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.solvers.papers.hinge_subgradient import HingeSubgradient, Proposals
from signfit.linear.solvers.papers.passes import first_coef, run_passes


def solve(problem: Problem, settings: Settings) -> Iterate:
    pull, method = begin(problem, settings)
    return run_passes(problem, settings, pull.follow(method))


def begin(problem: Problem, settings: Settings) -> tuple[HingeSubgradient, Proposals]:
    coef = first_coef(problem, settings)
    pull = HingeSubgradient(problem, coef)
    return pull, _proposals(pull, coef)


def _proposals(pull: HingeSubgradient, coef: np.ndarray) -> Proposals:
    problem = pull.problem
    radius = math.sqrt(2 * problem.cost.sum())
    dual = np.zeros(problem.n)
    for t in count(1):
        coef = problem.penalty.project(coef + (pull.combined - coef) / t)
        coef *= radius / max(radius, float(np.linalg.norm(coef)))
        # The method has no dual. Its subgradients, averaged with weight t, give a loose one.
        dual += 2 / (t + 1) * (pull.dual - dual)
        yield coef, dual
