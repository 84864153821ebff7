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


def run(data: Dataset, params: KappaParameters, repeats: range) -> Tables:
    rows = []
    for trial in synthetic_trials(params, repeats, kappa=1.0):
        for fold, test in enumerate(trial.folds):
            place = trial.columns | {"split": fold, "test_items": len(test)}
            rows += [place | row for row in _along_kappa(Split(trial.items, test), trial.draws, params)]
    return {"scores": pd.DataFrame(rows)}


def _along_kappa(split: Split, unit_draws: np.ndarray, params: KappaParameters) -> Iterator[Row]:
    radii = sorted(params.kappa)
    for method in ("robust", "mean_kernel", "nominal"):
        model, fits = None, []
        for kappa in radii:
            if model is None or method != "nominal":
                problem, fixed = split.problem(method, params.C, kappa, params.p)
                model, _ = solve_newton(problem, params.tol, start=model)
                fit = Fit.of(model, model.eta if fixed is None else fixed)
            fits.append(fit)
        all_errors = split.mistakes(method, fits, unit_draws, radii).mean(axis=1)
        for kappa, fit, errors in zip(radii, fits, all_errors, strict=True):
            yield {"method": method, "kappa": kappa, "duality_gap": fit.gap, **dict(zip(ERRORS, errors, strict=True))}
    if 0 in radii:
        # At κ = 0 the three methods above are one problem for one solver, so libsvm stands beside them.
        libsvm = SVC(kernel="precomputed", C=params.C).fit(split.kernels.nominal, split.labels)
        coef = np.zeros(len(split.labels))
        coef[libsvm.support_] = libsvm.dual_coef_[0]
        [wrong] = split.mistakes("nominal", [Fit(coef, libsvm.intercept_[0], fit.weights)], unit_draws, [0.0])
        yield {"method": "libsvm", "kappa": 0.0, **dict(zip(ERRORS, wrong.mean(axis=0), strict=True))}
