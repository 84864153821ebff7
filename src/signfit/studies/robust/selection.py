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
    warm_up(items.kernels.packed.dtype, "socp" in solvers)
    costs, epsilons = sorted(params.C, reverse=True), sorted(params.epsilon)
    grids = {
        method: [_Setting(*pair) for pair in product(costs, epsilons if method == "chance" else [np.nan])]
        for method in METHODS
    }
    wrong = {
        method: np.zeros((len(folds), len(readings), len(grid), len(ERRORS)), int) for method, grid in grids.items()
    }
    for first, second in combinations(range(len(folds)), 2):
        split = Split(items, np.concatenate((folds[first], folds[second])))
        for method in METHODS:
            fits = split.fit_grid(method, costs, epsilons, params)
            found = np.array([split.mistakes(method, fits, draws, reading=reading) for reading in readings])
            wrong[method][second] += found[:, :, : len(folds[first])].sum(axis=2)
            wrong[method][first] += found[:, :, len(folds[first]) :].sum(axis=2)

    for fold, test in enumerate(folds):
        split = Split(items, test)
        for method in METHODS:
            fit_at = cache(partial(_final_fit, split, method, params))
            for reading, mistakes in zip(readings, wrong[method][fold], strict=True):
                place: Row = {"split": fold, "test_items": len(test), "reading": reading}
                chosen = dict(zip(ERRORS, (grids[method][index] for index in choose_settings(mistakes)), strict=True))
                rows = {setting: _scored(split, fit_at(setting), draws, reading) for setting in {*chosen.values()}}
                yield from (place | {"tuned_for": measure} | rows[setting] for measure, setting in chosen.items())
                if solvers and reading == readings[0]:
                    for other in _other_solvers(split, method, chosen["robust_error"], solvers, params):
                        yield place | {"tuned_for": "robust_error"} | _scored(split, other, draws, reading)


def choose_settings(wrong: np.ndarray) -> np.ndarray:
    """For each measure, the setting with the fewest mistakes. Ties go by all measures' total, then to the last."""
    totals = wrong.sum(axis=1, keepdims=True)
    return len(wrong) - 1 - (wrong * (totals.max() + 1) + totals)[::-1].argmin(axis=0)


def _final_fit(split: Split, method: str, params: SelectionParameters, setting: _Setting) -> _Outcome:
    started = time.process_time()
    [fit] = split.fit_grid(method, [setting.C], [setting.epsilon], params)
    status = ABOVE_TOL if fit.gap > params.tol or fit.violation > CHANCE_TOL else SOLVED
    return _Outcome(method, setting, status, time.process_time() - started, fit)


def _other_solvers(
    split: Split, method: str, setting: _Setting, solvers: Sequence[str], params: SelectionParameters
) -> Iterator[_Outcome]:
    for solver in solvers if method == "robust" else ():
        result = timed_solve(solver, split.problem("robust", setting.C, params.kappa, params.p)[0], params)
        fit = None if result.model is None else Fit.of(result.model, result.model.eta)
        yield _Outcome(f"robust_{solver}", setting, result.status, result.seconds, fit)
    if method == "chance" and params.chance_starts > 1:
        started, problem = time.process_time(), ChanceProblem(split.statistics, split.labels, *setting)
        found = solve_from_starts(problem, params.chance_starts, generator(params.seed))
        status = ABOVE_TOL if found.violation > CHANCE_TOL else SOLVED
        fit = Fit(found.coef, found.intercept, mean_kernel_weights(split.kernels.n_base))
        yield _Outcome(RESTARTED, setting, status, time.process_time() - started, fit)


def _scored(split: Split, outcome: _Outcome, draws: np.ndarray, reading: Reading) -> Row:
    method, setting, status, seconds, fit = outcome
    errors = (
        split.mistakes(method, [fit], draws, reading=reading)[0].mean(axis=0) if fit else np.full(len(ERRORS), np.nan)
    )
    row = {"method": method, **setting._asdict(), "status": status, "seconds": seconds}
    return row | {"duality_gap": fit.gap if fit else np.nan, **dict(zip(ERRORS, errors.tolist(), strict=True))}
