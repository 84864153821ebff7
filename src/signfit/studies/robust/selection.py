"""Nested cross-validation of the robust SVM and its baselines.

For each test fold, C and ε are chosen by cross-validation over the other folds. Leaving out folds a and b serves both:
the errors on b count towards the choice for a, and those on a towards the choice for b.
"""

import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from signfit.robust.prediction import ERRORS
from signfit.robust.problem import Problem
from signfit.robust.solvers.chance import CHANCE_TOL, ChanceProblem, mean_kernel_weights, solve_from_starts
from signfit.studies.base import ABOVE_TOL, SOLVED, Row, generator
from signfit.studies.robust.fits import Fit, Items, Split
from signfit.studies.robust.parameters import RESTARTED, Reading, SelectionParameters
from signfit.studies.robust.timing import timed_solve, warm_up

METHODS = ("robust", "chance", "mean_kernel", "nominal")


class _Setting(NamedTuple):
    C: float
    epsilon: float
    """NaN for the methods that have none."""


class _Outcome(NamedTuple):
    method: str
    setting: _Setting
    status: str
    seconds: float
    fit: Fit | None


def nested_scores(
    items: Items,
    folds: Sequence[np.ndarray],
    draws: np.ndarray,
    params: SelectionParameters,
    solvers: Sequence[str],
    readings: Sequence[Reading] = ("printed",),
) -> Iterator[Row]:
    """One row for each fold, method, reading of the test kernels, and error measure that it was tuned for.

    `solvers` solve the robust problem again, at the C that was chosen for the robust error under the first reading.
    """
    _warm_up(items.kernels.packed.dtype, "socp" in solvers)
    costs, epsilons = sorted(params.C, reverse=True), sorted(params.epsilon)
    grids = {
        method: [_Setting(*pair) for pair in product(costs, epsilons if method == "chance" else [np.nan])]
        for method in METHODS
    }
    wrong = np.zeros((len(folds), len(readings), sum(map(len, grids.values())), len(ERRORS)), int)
    for first, second in combinations(range(len(folds)), 2):
        split = Split(items, np.concatenate((folds[first], folds[second])))
        predicted = split.predict([fit for name in METHODS for fit in split.fit_grid(name, costs, epsilons, params)])
        found = np.array([predicted.mistakes(draws, reading=reading) for reading in readings])
        wrong[second] += found[:, :, : len(folds[first])].sum(axis=2)
        wrong[first] += found[:, :, len(folds[first]) :].sum(axis=2)

    ends = np.cumsum([len(grid) for grid in grids.values()])
    for fold, test in enumerate(folds):
        split = Split(items, test)
        fit_at, planned = cache(partial(_final_fit, split, params)), []
        for method, by_reading in zip(METHODS, np.split(wrong[fold], ends[:-1], axis=1), strict=True):
            for reading, mistakes in zip(readings, by_reading, strict=True):
                chosen = dict(zip(ERRORS, (grids[method][index] for index in choose_settings(mistakes)), strict=True))
                planned += [(reading, measure, fit_at(method, setting)) for measure, setting in chosen.items()]
                if solvers and reading == readings[0]:
                    others = _other_solvers(split, method, chosen["robust_error"], solvers, params)
                    planned += [(reading, "robust_error", other) for other in others]
        yield from ({"split": fold, "test_items": len(test)} | row for row in _scored(split, planned, draws))


def choose_settings(wrong: np.ndarray) -> np.ndarray:
    """For each measure, the setting with the fewest mistakes. Ties go by all measures' total, then to the last."""
    totals = wrong.sum(axis=1, keepdims=True)
    return len(wrong) - 1 - (wrong * (totals.max() + 1) + totals)[::-1].argmin(axis=0)


@cache
def _warm_up(dtype: np.dtype, with_socp: bool) -> None:
    problem = warm_up(dtype, with_socp)
    split = Split(Items(problem.kernels, problem.labels), np.arange(2))
    for method in METHODS:
        split.fit_grid(method, [1.0], [0.1], SelectionParameters())
    solve_from_starts(ChanceProblem(split.statistics, split.labels, 1.0, 0.1), 1, generator(0))


def _final_fit(split: Split, params: SelectionParameters, method: str, setting: _Setting) -> _Outcome:
    started = time.process_time()
    [fit] = split.fit_grid(method, [setting.C], [setting.epsilon], params)
    status = ABOVE_TOL if fit.gap > params.tol or fit.violation > CHANCE_TOL else SOLVED
    return _Outcome(method, setting, status, time.process_time() - started, fit)


def _other_solvers(
    split: Split, method: str, setting: _Setting, solvers: Sequence[str], params: SelectionParameters
) -> Iterator[_Outcome]:
    for solver in solvers if method == "robust" else ():
        result = timed_solve(
            solver, Problem(split.packed_kernels, split.labels, setting.C, params.kappa, params.p), params
        )
        fit = None if result.model is None else Fit.of(result.model, result.model.eta, method)
        yield _Outcome(f"robust_{solver}", setting, result.status, result.seconds, fit)
    if method == "chance" and params.chance_starts > 1:
        started, problem = time.process_time(), ChanceProblem(split.statistics, split.labels, *setting)
        found = solve_from_starts(problem, params.chance_starts, generator(params.seed))
        status = ABOVE_TOL if found.violation > CHANCE_TOL else SOLVED
        fit = Fit(found.coef, found.intercept, mean_kernel_weights(split.kernels.n_base))
        yield _Outcome(RESTARTED, setting, status, time.process_time() - started, fit)


def _scored(split: Split, planned: Sequence[tuple[Reading, str, _Outcome]], draws: np.ndarray) -> Iterator[Row]:
    """One row for each reading, measure tuned for, and outcome."""
    fits = {id(outcome.fit): outcome.fit for _, _, outcome in planned if outcome.fit}
    predicted = split.predict(list(fits.values()))
    errors = {
        reading: dict(zip(fits, predicted.mistakes(draws, reading=reading).mean(axis=1).tolist(), strict=True))
        for reading in {reading for reading, _, _ in planned}
    }
    for reading, measure, (method, setting, status, seconds, fit) in planned:
        own = errors[reading][id(fit)] if fit else [np.nan] * len(ERRORS)
        row: Row = {"reading": reading, "tuned_for": measure, "method": method, **setting._asdict(), "status": status}
        yield (
            row | {"seconds": seconds, "duality_gap": fit.gap if fit else np.nan} | dict(zip(ERRORS, own, strict=True))
        )
