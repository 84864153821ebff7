"""Do the signs help when there are few training rows? Kato's Figure 1, Nakajima's Figure 2, or a user's table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.fit import solve
from signfit.linear.penalty import make_penalty
from signfit.linear.problem import make_problem
from signfit.saved_models.table import TableModel
from signfit.studies.base import Tables, generator
from signfit.studies.linear.small_draws import SmallDraws, TableDraws
from signfit.studies.linear.small_sample.parameters import SmallSampleParameters
from signfit.studies.linear.small_sample.quick_fit import quick_fit
from signfit.studies.linear.small_sample.sign_check import check_signs
from signfit.studies.linear.tasks import LOSSES_FOR, Standardiser, check_choices, target_of
from signfit.studies.metrics import prbep, roc_auc

# Each takes the targets (rows,) and the scores (fits, rows).
_METRICS: dict[str, dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]] = {
    "binary": {
        "roc_auc": roc_auc,
        "accuracy": lambda y, scores: 0.5 + 0.5 * np.sign(scores) @ y / len(y),
        "prbep": prbep,
    },
    "number": {
        "rmse": lambda y, scores: np.sqrt(((scores - y) ** 2).mean(axis=-1)),
        "mae": lambda y, scores: abs(scores - y).mean(axis=-1),
    },
}
_DEFAULT_LOSS = {"binary": "logistic", "number": "squared_error"}
_TOL = 1e-6
# Smaller weights are the solver's rounding errors. They are set to 0, or they would rank rows that the optimum ties.
_NEGLIGIBLE = 1e-6


def run(data: Dataset, params: SmallSampleParameters, repeats: range) -> Tables:
    y, signs, losses = _task(data, params)
    binary, known = data.target_kind == "binary", _METRICS[data.target_kind]
    metrics = params.metrics or list(known)[:2]
    check_choices(data, "metrics", metrics, list(known))
    strata = (binary & (y > 0)).astype(int)
    if params.rows_per_class and not (binary and data.groups is None):
        raise InputError(f"{data.name}: `rows_per_class` needs a target with two classes, and no `groups`.")
    draws = (
        TableDraws(strata, params.rows_per_class)
        if params.rows_per_class
        else SmallDraws(strata, data.groups, params.max_rows)
    )
    fits = [(loss, method) for loss in losses for method in ("conventional", "sign_constrained")]
    rows = []
    for size in draws.fitting(params.sizes, data.name):
        for split in repeats:
            train, test = draws.draw(size, generator(params.seed, split, size))
            weights, offsets, gaps = _fit_all(data.features[train], y[train], signs, losses, binary, params)
            # On short rows, `take` is several times faster than indexing.
            held_out = data.features[test] if sparse.issparse(data.features) else data.features.take(test, axis=0)
            scores = np.ascontiguousarray(weights @ held_out.T)
            scores += offsets[:, None]
            values = [known[name](y[test], scores) for name in metrics]
            rows += [(split, size, *fit, *rest) for fit, *rest in zip(fits, gaps, *values, strict=True)]
    frame = pd.DataFrame(rows, columns=["split", "size", "loss", "method", "duality_gap", *metrics])
    frame.insert(0, "task", data.task_names[0])
    if repeats.start:
        return {"scores": frame}
    groups = 0 if data.groups is None else len(np.unique(data.groups))
    design = {"towards": data.class_names[1] if binary else f"a larger {data.task_names[0]}", "groups": groups}
    return {"scores": frame, "design": pd.DataFrame([design]), "signs": check_signs(data, y, signs, params)}


def _task(data: Dataset, params: SmallSampleParameters) -> tuple[np.ndarray, np.ndarray, Sequence[str]]:
    y = target_of(data, "small_sample", list(_METRICS))
    if data.signs is None or not data.signs.any():
        raise InputError(f"{data.name} declares no `signs`, so the study small_sample has nothing to compare.")
    losses: Sequence[str] = params.losses or [_DEFAULT_LOSS[data.target_kind]]
    check_choices(data, "losses", losses, list(LOSSES_FOR[data.target_kind]))
    return y, data.signs, losses


def _target_scale(y: np.ndarray, binary: bool) -> Standardiser:
    """A numeric target is standardised too, so that C means the same in any unit."""
    return Standardiser(np.zeros(()), np.ones(())) if binary else Standardiser.of(y)


def _fit_all(
    X: Any, y: np.ndarray, signs: np.ndarray, losses: Sequence[str], binary: bool, params: SmallSampleParameters
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """For each loss, free and then signed: the weights and offset for unscaled features, and the duality gap."""
    columns, target = Standardiser.of(X), _target_scale(y, binary)
    X, y, free = columns(X), target(y), params.intercept == "free"
    if not free:
        ones, signs = np.ones((len(y), 1)), np.append(signs, 0)
        X = sparse.hstack([X, ones], "csr") if sparse.issparse(X) else np.hstack([X, ones])
    models, gaps, signed = [], [], make_penalty(signs.shape, signs)
    for loss in losses:
        problem = make_problem(X, y, loss=loss, C=params.cost_of(loss), smoothing=params.smoothing, fit_intercept=free)
        unbound = bound = quick_fit(problem, _TOL)
        # Signs can only raise the optimum, so a free fit that obeys them keeps its certificate.
        if not signed.contains(unbound.model.coef):
            bound = quick_fit(replace(problem, penalty=signed), _TOL, unbound.model)
        for fitted, gap in unbound, bound:
            models.append(np.append(fitted.coef, fitted.intercept) if free else fitted.coef)
            gaps.append(gap)
    model = np.where(np.abs(models) < _NEGLIGIBLE, 0.0, models) * target.scale
    weights = model[:, :-1] / columns.scale
    return weights, model[:, -1] + target.centre - weights @ columns.centre, gaps


def finalise(data: Dataset, params: SmallSampleParameters) -> tuple[Tables, TableModel]:
    """The sign-constrained model of all labelled rows, with the first loss, the given C and a free intercept."""
    y, signs, (loss, *_) = _task(data, params)
    binary = data.target_kind == "binary"
    columns, target, C = Standardiser.of(data.features), _target_scale(y, binary), params.cost_of(loss)
    problem = make_problem(columns(data.features), target(y), signs, loss=loss, C=C, smoothing=params.smoothing)
    solution = solve(problem, tol=_TOL)
    info = {"loss": loss, "C": C, "rows": len(y), "duality_gap": solution.gap}
    if data.target_log_offset is not None:
        info["target_log_offset"] = data.target_log_offset
    model = TableModel(
        tasks=data.task_names[:1],
        feature_names=data.feature_names,
        coef=solution.coef[None] * target.scale,
        intercept=np.array([solution.intercept * target.scale + target.centre]),
        centre=columns.centre,
        scale=columns.scale,
        recipe=data.recipe,
        ranges=None if sparse.issparse(data.features) else np.array([data.features.min(0), data.features.max(0)]),
        target_log_offset=data.target_log_offset,
        info=info | {"signs": signs.tolist(), "class_names": data.class_names},
    )
    weights = {"feature": data.feature_names, "sign": signs, "weight": model.coef[0], "binds": solution.multipliers > 0}
    tables = {
        "final_fit": pd.DataFrame([info | {"intercept": model.intercept[0]}]),
        "weights": pd.DataFrame(weights | {"centre": columns.centre, "scale": columns.scale}),
    }
    if data.predict_features is not None:
        tables["predictions"] = _predictions(data, model.decision_function(data.predict_features)[:, 0], loss)
    return tables, model


def _predictions(data: Dataset, scores: np.ndarray, loss: str) -> pd.DataFrame:
    frame = pd.DataFrame({"id": data.predict_ids, "score": scores})
    if data.target_kind == "binary":
        frame["predicted"] = np.where(scores > 0, data.class_names[1], data.class_names[0])
    if loss == "logistic":
        frame["probability"] = expit(scores)
    frame.insert(0, "rank", frame["score"].rank(method="min", ascending=False).astype(int))
    return frame.sort_values("rank", kind="stable")
