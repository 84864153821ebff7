"""Test errors against the radius κ of the uncertainty set, on synthetic kernels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from signfit.data.dataset import Dataset
from signfit.robust.prediction import ERRORS
from signfit.robust.solvers.newton import solve_newton
from signfit.studies.base import Row, Tables
from signfit.studies.robust.fits import Fit, Split, synthetic_trials
from signfit.studies.robust.kappa.parameters import KappaParameters

_METHODS = ("robust", "mean_kernel", "nominal")


def run(data: Dataset, params: KappaParameters, repeats: range) -> Tables:
    rows = []
    for trial in synthetic_trials(params, repeats, kappa=1.0):
        for fold, test in enumerate(trial.folds):
            place = trial.columns | {"split": fold, "test_items": len(test)}
            rows += [place | row for row in _along_kappa(Split(trial.items, test), trial.draws, params)]
    return {"scores": pd.DataFrame(rows)}


def _along_kappa(split: Split, unit_draws: np.ndarray, params: KappaParameters) -> Iterator[Row]:
    radii = sorted(params.kappa)
    fitted = [(method, kappa, fit) for method in _METHODS for kappa, fit in _fits(split, method, radii, params)]
    if 0 in radii:
        # At κ = 0 the three methods above are one problem for one solver, so libsvm stands beside them.
        libsvm = SVC(kernel="precomputed", C=params.C).fit(split.kernels.nominal, split.labels)
        coef = np.zeros(len(split.labels))
        coef[libsvm.support_] = libsvm.dual_coef_[0]
        fitted.append(("libsvm", 0.0, Fit(coef, libsvm.intercept_[0], fitted[-1][2].weights, is_unperturbed=True)))
    _, kappas, fits = zip(*fitted, strict=True)
    all_errors = split.predict(fits).mistakes(unit_draws, kappas).mean(axis=1)
    for (method, kappa, fit), errors in zip(fitted, all_errors, strict=True):
        yield {"method": method, "kappa": kappa, "duality_gap": fit.gap, **dict(zip(ERRORS, errors, strict=True))}


def _fits(split: Split, method: str, radii: list[float], params: KappaParameters) -> Iterator[tuple[float, Fit]]:
    model = None
    for kappa in radii:
        if model is None or method != "nominal":
            problem, fixed = split.problem(method, params.C, kappa, params.p)
            model, _ = solve_newton(problem, params.tol, start=model)
            fit = Fit.of(model, model.eta if fixed is None else fixed, method)
        yield kappa, fit
