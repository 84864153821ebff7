"""Test errors against the radius κ of the uncertainty set, on synthetic kernels."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.robust.prediction import ERRORS, sample_weights
from signfit.robust.solvers.newton import solve_newton
from signfit.studies.base import Params, Tables, generator
from signfit.studies.robust_fits import Fit, Items, Split, draw_problem, stratified_folds


def run(data: Dataset, params: Params, repeats: range) -> Tables:
    if params["folds"] > params["per_class"]:
        raise InputError(f"folds is {params['folds']}, and must not exceed per_class ({params['per_class']}).")
    rows = []
    for noise, repeat in product(params["noise"], repeats):
        kernels, labels, dimension = draw_problem(params, noise, repeat, params["per_class"], params["n_kernels"])
        rng = generator(params["seed"], repeat)
        folds = stratified_folds(labels, params["folds"], rng)
        unit_draws = sample_weights(kernels.n_base, 1.0, float(params["p"]), params["n_draws"], rng)
        for fold, test in enumerate(folds):
            place = {"task": noise, "repeat": repeat, "dimension": dimension, "split": fold, "test_items": len(test)}
            rows += [place | row for row in _along_kappa(Split(Items(kernels, labels), test), unit_draws, params)]
    return {"scores": pd.DataFrame(rows)}


def _along_kappa(split: Split, unit_draws: np.ndarray, params: Params) -> Iterator[dict[str, Any]]:
    radii = sorted(map(float, params["kappa"]))
    for method in ("robust", "mean_kernel", "nominal"):
        model, fits = None, []
        for kappa in radii:
            if model is None or method != "nominal":
                problem, fixed = split.problem(method, float(params["C"]), kappa, float(params["p"]))
                model, _ = solve_newton(problem, params["tol"], start=model)
                fit = Fit.of(model, model.eta if fixed is None else fixed)
            fits.append(fit)
        all_errors = split.mistakes(method, fits, unit_draws, radii).mean(axis=1)
        for kappa, fit, errors in zip(radii, fits, all_errors, strict=True):
            yield {"method": method, "kappa": kappa, "duality_gap": fit.gap, **dict(zip(ERRORS, errors, strict=True))}
