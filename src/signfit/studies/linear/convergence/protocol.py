"""Tajima's Figures 3 and 4: projected gradient and Frank-Wolfe, iteration by iteration.

Objectives are in the paper's scale, λ/2 ‖w‖² plus the mean hinge loss, which is λ times the library's.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.certificate import certify, primal_objective
from signfit.linear.fit import Solution, solve
from signfit.linear.problem import Problem, make_problem
from signfit.linear.solvers.interface import Iterate
from signfit.studies.base import Row, Tables
from signfit.studies.linear.convergence.parameters import ConvergenceParameters
from signfit.studies.linear.tasks import rescale, signs_of, target_of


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
    scores, traces, start = [], [], None
    for kind, value, lam in sorted(grid, key=lambda setting: -setting.lam):
        problem = make_problem(X, y, signs, C=1 / (lam * len(y)), fit_intercept=False)
        where = {"grid": kind, "grid_value": value, "lambda": lam}
        solutions = {}
        for method, length in lengths.items():
            solutions[method], points = _trace(problem, lam, method, length, marks)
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


def _trace(problem: Problem, lam: float, method: str, length: int, marks: list[int]) -> tuple[Solution, list[Row]]:
    points: list[Row] = []

    def record(step: Iterate) -> None:
        if step.n_iter not in marks:
            return
        if method == "frank_wolfe":
            certificate = certify(problem, step.coef, 0.0, step.dual)
            objective, lower_bound = certificate.objective, certificate.lower_bound
        else:
            # Projected gradient has no dual of its own, and the paper plots no gap for it.
            objective, lower_bound = primal_objective(problem, step.coef), np.nan
        values = {"objective": lam * objective, "lower_bound": lam * lower_bound}
        points.append({"method": method, "iteration": step.n_iter, **values})

    return solve(problem, method, tol=0, max_iter=length, callback=record), points
