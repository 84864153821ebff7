"""When do signs help? Their gain against the sample size, the regularisation and the share of wrong signs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.fit import solve
from signfit.linear.problem import make_problem
from signfit.studies.base import Row, Tables, generator
from signfit.studies.linear.small_draws import SmallDraws
from signfit.studies.linear.tasks import Standardiser, target_of
from signfit.studies.linear.when_signs_help.parameters import WhenSignsHelpParameters
from signfit.studies.metrics import roc_auc

_TOL = 1e-6
# Smaller weights are the solver's rounding errors, and would rank rows that the optimum ties.
_NEGLIGIBLE = 1e-9
_SET_ASIDE, _DRAWS, _REVERSALS = range(3)


def run(data: Dataset, params: WhenSignsHelpParameters, repeats: range) -> Tables:
    y = target_of(data, "when_signs_help", ["binary"])
    is_aside = _set_aside(data, y, generator(params.seed, _SET_ASIDE))
    aside, rest = np.flatnonzero(is_aside), np.flatnonzero(~is_aside)
    right = np.sign(_weights(data.features[aside], y[aside], None, 1.0)).astype(np.int8)
    is_declared = data.signs is not None and data.signs.any()
    given = data.signs if data.signs is not None and is_declared else right

    draws = SmallDraws((y[rest] > 0).astype(int), None if data.groups is None else data.groups[rest], params.max_rows)
    sizes = {*draws.fitting([params.size], data.name), *draws.fitting(params.sizes, data.name)}
    rows: list[Row] = []
    for size in sorted(sizes):
        for split in range(params.repeats):
            train, test = (rest[part] for part in draws.draw(size, generator(params.seed, _DRAWS, split, size)))
            X, rng = data.features[train], generator(params.seed, _REVERSALS, split)
            X = X.toarray() if sparse.issparse(X) else X
            settings = list(_settings(size, given, right, params, rng))
            costs = list(dict.fromkeys(C for _, _, C, _ in settings))
            weights = [_weights(X, y[train], None, C) for C in costs]
            weights += [_weights(X, y[train], signs, C) for _, _, C, signs in settings]
            areas = roc_auc(y[test], np.array(weights) @ data.features[test].T)
            rows += [
                {"factor": factor, "value": value, "split": split}
                | {"conventional": areas[costs.index(C)], "sign_constrained": area}
                for (factor, value, C, _), area in zip(settings, areas[len(costs) :], strict=True)
            ]
    design = {"declared": is_declared, "signs": np.count_nonzero(given), "wrong": np.count_nonzero(given * right < 0)}
    return {"scores": pd.DataFrame(rows), "design": pd.DataFrame([design | {"set_aside": len(aside)}])}


def _set_aside(data: Dataset, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Marks a third of the rows, or of the groups. They are never trained or tested on."""
    units = np.arange(len(y)) if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    is_aside = rng.permutation(units.max() + 1)[units] % 3 == 0
    if any(len(np.unique(y[side])) < 2 for side in (is_aside, ~is_aside)):
        raise InputError(f"{data.name}: too few rows or groups of one class to set a third of them aside.")
    return is_aside


def _settings(
    size: int, given: np.ndarray, right: np.ndarray, params: WhenSignsHelpParameters, rng: np.random.Generator
) -> Iterator[tuple[str, float, float, np.ndarray]]:
    """The factor that is varied, its value, and then the C and the signs of the fit."""
    if size in params.sizes:
        yield "size", size, params.C, given
    if size == params.size:
        yield from (("C", C, C, given) for C in params.costs)
        order, rounding = rng.permutation(np.flatnonzero(right)), rng.random()
        for share in params.wrong_shares:
            # Rounding at random keeps the expected share exact, even with five features.
            signs = right.copy()
            signs[order[: int(share * len(order) + rounding)]] *= -1
            yield "wrong_share", share, params.C, signs


def _weights(X: Any, y: np.ndarray, signs: np.ndarray | None, C: float) -> np.ndarray:
    """For the unscaled features."""
    columns = Standardiser.of(X)
    coef = solve(make_problem(columns(X), y, signs, loss="logistic", C=C), tol=_TOL).coef
    return np.where(np.abs(coef) < _NEGLIGIBLE, 0.0, coef) / columns.scale
