"""Tajima's Figures 3 and 4: projected gradient and Frank-Wolfe, iteration by iteration.

Objectives are in the paper's scale, λ/2 ‖w‖² plus the mean hinge loss, which is λ times the library's.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.certificate import certify
from signfit.linear.fit import Solution, solve
from signfit.linear.problem import Problem, make_problem
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.solvers.papers import frank_wolfe, projected_gradient
from signfit.linear.solvers.papers.hinge_subgradient import HingeSubgradient
from signfit.linear.solvers.papers.lockstep import follow_together
from signfit.studies.base import Row, Tables
from signfit.studies.linear.convergence.parameters import ConvergenceParameters
from signfit.studies.linear.tasks import rescale, signs_of, target_of

_BEGIN = {"projected_gradient": projected_gradient.begin, "frank_wolfe": frank_wolfe.begin}


class _Setting(NamedTuple):
    grid: str
    grid_value: float
    lam: float


def checkpoints(iterations: int) -> list[int]:
    """100 points on a logarithmic scale, rounded up. For 100 iterations these are the paper's 55."""
    return np.unique(np.ceil(np.geomspace(1, iterations, 100)).astype(int)).tolist()


def run(data: Dataset, params: ConvergenceParameters, repeats: range) -> Tables:
    y = target_of(data, "convergence", ["binary"])
    X = rescale(data.features, "rows")
    signs, source = signs_of(data, X, y)
    grid = [_Setting("over_n", value, value / len(y)) for value in params.lambdas_over_n]
    grid += [_Setting("plain", value, value) for value in params.lambdas]
    if not grid:
        raise InputError("The study convergence needs a value in `lambdas_over_n` or in `lambdas`.")

    marks = checkpoints(params.iterations)
    lengths = {"projected_gradient": marks[-1], "frank_wolfe": max(marks[-1], params.reference_iterations)}
    grid.sort(key=lambda setting: -setting.lam)
    problems = [make_problem(X, y, signs, C=1 / (setting.lam * len(y)), fit_intercept=False) for setting in grid]
    runs = {method: _trace(problems, grid, method, length, marks) for method, length in lengths.items()}
    scores, traces, start = [], [], None
    for place, ((kind, value, lam), problem) in enumerate(zip(grid, problems, strict=True)):
        where = {"grid": kind, "grid_value": value, "lambda": lam}
        solutions = {}
        for method, outcomes in runs.items():
            solutions[method], points = outcomes[place]
            traces += [where | point for point in points]
        solutions["auto"] = solve(problem, tol=params.tol, max_iter=params.max_iter, start=start)
        start = solutions["auto"].as_start()
        scores += [
            where
            | {
                "method": method,
                "signs": source,
                "iterations": solution.n_iter,
                "objective": lam * solution.objective,
                "lower_bound": lam * solution.lower_bound,
                "duality_gap": solution.gap,
            }
            for method, solution in solutions.items()
        ]
    return {"scores": pd.DataFrame(scores), "traces": pd.DataFrame(traces)}


def _trace(
    problems: list[Problem], grid: list[_Setting], method: str, length: int, marks: list[int]
) -> list[tuple[Solution, list[Row]]]:
    """For each λ, the outcome of `length` iterations and the points on the way."""
    pulls, proposals = zip(*(_BEGIN[method](problem, Settings()) for problem in problems), strict=True)
    points: list[list[Row]] = [[] for _ in problems]
    for iteration, duals in enumerate(islice(follow_together(pulls, proposals), length), 1):
        if iteration in marks:
            for own, pull, dual, setting in zip(points, pulls, duals, grid, strict=True):
                # Projected gradient has no dual of its own, and the paper plots no gap for it.
                lower_bound = _lower_bound(pull, dual) if method == "frank_wolfe" else np.nan
                values = {"objective": setting.lam * pull.best_objective, "lower_bound": setting.lam * lower_bound}
                own.append({"method": method, "iteration": iteration, **values})
    solutions = []
    for problem, pull, dual in zip(problems, pulls, duals, strict=True):
        proof = certify(problem, pull.best_coef, 0.0, dual, tol=0)
        solutions.append(Solution.of(problem, Iterate(pull.best_coef, 0.0, dual, length), proof))
    return list(zip(solutions, points, strict=True))


def _lower_bound(pull: HingeSubgradient, dual: np.ndarray) -> float:
    return certify(pull.problem, pull.best_coef, 0.0, dual).lower_bound
