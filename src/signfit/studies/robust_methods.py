"""Accuracy and training time of the robust SVM and its baselines, on synthetic kernels."""

from itertools import product

import pandas as pd

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.robust.prediction import sample_weights
from signfit.studies.base import Params, Tables, generator
from signfit.studies.robust_fits import Items, draw_problem, stratified_folds
from signfit.studies.robust_selection import nested_scores


def run(data: Dataset, params: Params, repeats: range) -> Tables:
    if params["folds"] > params["per_class"]:
        raise InputError(f"folds is {params['folds']}, and must not exceed per_class ({params['per_class']}).")
    rows = []
    for noise, repeat in product(params["noise"], repeats):
        kernels, labels, dimension = draw_problem(params, noise, repeat, params["per_class"], params["n_kernels"])
        rng = generator(params["seed"], repeat)
        folds = stratified_folds(labels, params["folds"], rng)
        draws = sample_weights(kernels.n_base, params["kappa"], float(params["p"]), params["n_draws"], rng)
        solvers = params["solvers"] if repeat < params["solver_repeats"] else []
        place = {"task": noise, "repeat": repeat, "dimension": dimension}
        rows += [place | row for row in nested_scores(Items(kernels, labels), folds, draws, params, solvers)]
    return {"scores": pd.DataFrame(rows)}
