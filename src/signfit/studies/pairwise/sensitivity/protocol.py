"""The gain from the signs in SVM-pairwise, under variations that the papers' text leaves open."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.fit import solve
from signfit.linear.penalty import make_penalty
from signfit.linear.problem import make_problem
from signfit.pairwise.grid import GridFits, fit_signed_grid
from signfit.studies.base import Row, Tables
from signfit.studies.metrics import roc_auc
from signfit.studies.pairwise.fits import Learner
from signfit.studies.pairwise.sensitivity.parameters import LEAK, PairwiseSensitivityParameters, Variant
from signfit.studies.pairwise.splits import Split, splits
from signfit.studies.pairwise.svm_pairwise.parameters import PairwiseParameters

MAX_ITEMS = 10_000
# Beside rows of unit length, a constant feature of this size is an intercept with a hundredth of the usual penalty.
_CONSTANT = 10.0
_ALL_COLUMNS = ("all_columns", LEAK)
# Log scores in unit rows are almost alike. From this λn on, their objective barely depends on the ranking.
_FLAT_VARIANTS, _FLAT_FROM = ("log_unit", "log_unit_centred"), 1.0


def run(data: Dataset, params: PairwiseSensitivityParameters, repeats: range) -> Tables:
    if data.target_kind != "binary" or data.roles is not None or len(data.targets) > MAX_ITEMS:
        raise InputError(
            f"datasets.{data.name}: the study pairwise_sensitivity needs a yes or no for each item and task, at most "
            f"{MAX_ITEMS:,} items, and no predefined splits."
        )
    main = PairwiseParameters(seed=params.seed, splits=params.splits)
    # The two variants with all columns share their matrix, and so its decomposition.
    groups = [[name] for name in params.variants if name not in _ALL_COLUMNS]
    groups += [shared] if (shared := [name for name in params.variants if name in _ALL_COLUMNS]) else []
    rows = [
        row
        for split in splits(data, main, repeats)
        for group in groups
        for row in _score(data, main, split, group, params)
    ]
    return {"scores": pd.DataFrame(rows)}


def _score(
    data: Dataset,
    main: PairwiseParameters,
    split: Split,
    variants: list[Variant],
    params: PairwiseSensitivityParameters,
) -> list[Row]:
    representation = {"log": "log", "raw": "identity"}.get(variants[0].partition("_")[0], "normalised")
    learner = Learner(data, main, representation, split.tasks)
    X, X_test = features(learner, split, variants[0])
    labels, test_labels = learner.labels(split.train), learner.labels(split.test)
    signs = [np.zeros((len(labels), X.shape[1]))]
    for variant in variants:
        known = np.hstack([labels, test_labels]) if variant == LEAK else labels
        signs.append(np.pad(known, [(0, 0), (0, X.shape[1] - known.shape[1])]))
    fits = _fit(X, np.tile(labels, (len(signs), 1)), np.vstack(signs), variants[0], params)
    areas = roc_auc(np.tile(test_labels, (len(signs), 1))[:, None], fits.weights @ X_test.T)
    areas, gaps = (values.reshape(len(signs), len(labels), -1) for values in (areas, fits.gaps))
    return [
        {"task": data.task_names[split.tasks[task]], "split": split.number, "variant": variant, "method": method}
        | {"lambda_times_n": value, "roc_auc": areas[fit, task, step], "duality_gap": gaps[fit, task, step]}
        for position, variant in enumerate(variants, 1)
        for method, fit in (("conventional", 0), ("sign_constrained", position))
        for task in range(len(labels))
        for step, value in enumerate(params.lambda_times_n)
    ]


def features(learner: Learner, split: Split, variant: str) -> tuple[np.ndarray, np.ndarray]:
    """Those of the training items and those of the test items. Means come from the training items alone."""
    columns = np.concatenate([split.train, split.test]) if variant in _ALL_COLUMNS else split.train
    X, X_test = (learner.features(items, columns) for items in (split.train, split.test))
    if "unit" in variant:
        X, X_test = normalize(X), normalize(X_test)
    if "centred" in variant:
        X, X_test = X - X.mean(axis=0), X_test - X.mean(axis=0)
    if "intercept" in variant:
        X, X_test = (np.pad(rows, [(0, 0), (0, 1)], constant_values=_CONSTANT) for rows in (X, X_test))
    return X, X_test


def _fit(
    X: np.ndarray, labels: np.ndarray, signs: np.ndarray, variant: Variant, params: PairwiseSensitivityParameters
) -> GridFits:
    Cs = [1 / value for value in params.lambda_times_n]
    if "stopped" in variant:
        return _stopped_early(X, labels, signs, Cs, params)
    fits = fit_signed_grid(X, labels, signs, Cs, params.tol)
    for step, value in enumerate(params.lambda_times_n):
        if variant in _FLAT_VARIANTS and value >= _FLAT_FROM and params.flat_tol < params.tol:
            closer = fit_signed_grid(X, labels, signs, [Cs[step]], params.flat_tol)
            fits.weights[:, step], fits.gaps[:, step] = closer.weights[:, 0], closer.gaps[:, 0]
    return fits


def _stopped_early(
    X: np.ndarray, labels: np.ndarray, signs: np.ndarray, Cs: list[float], params: PairwiseSensitivityParameters
) -> GridFits:
    # Single precision halves the time of a pass, and its rounding is far below the gaps that remain.
    template = make_problem(X.astype(np.float32), labels[0], fit_intercept=False)
    fits = GridFits(np.empty((len(labels), len(Cs), template.d)), np.empty((len(labels), len(Cs))))
    for row, step in np.ndindex(fits.gaps.shape):
        problem = replace(template, y=labels[row], penalty=make_penalty((template.d,), signs[row])).with_C(Cs[step])
        solution = solve(problem, "frank_wolfe", tol=0, max_iter=params.iterations)
        fits.weights[row, step], fits.gaps[row, step] = solution.coef, solution.gap
    return fits
