"""Synthetic tables with known curves: the bands' coverage, the report's error rates, and the cost of a large fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.common import markdown_table
from benchmarks.linear_suite.measure import measure
from signfit import ShapeConstrainedClassifier, ShapeConstrainedRegressor

TRUTHS: dict[str, tuple[Any, Callable[[np.ndarray], np.ndarray]]] = {
    "sigmoid": ("increasing", lambda x: np.tanh(2 * x)),
    "flat": ("increasing", lambda x: 0 * x),
    "jump": ("decreasing", lambda x: -1.0 * (x > 0.3)),
    "saturating": ("increasing concave", lambda x: -np.exp(-0.5 * x)),
    "peak": ({"peak": 0}, lambda x: -0.7 * np.abs(x)),
    "wave": ("free", lambda x: 0.7 * np.sin(2 * x)),
    "wrong": ("increasing", lambda x: -0.5 * x),
}
"""The declared shape and the true curve of each column. All shapes are right but the last."""
SETTINGS = {
    "Normal noise": "squared_error",
    "Noise that grows with a column": "squared_error",
    "Groups of 5 similar rows": "squared_error",
    "Heavy tails, `absolute_error`": "absolute_error",
    "Overdispersed counts, `poisson`": "poisson",
    "Two classes": "logistic",
    "Two classes, `hinge`": "hinge",
}
SIZES = 100, 1000
GROUP_SIZE = 5
LARGE = 100_000, 20


def _draw(setting: str, n: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray, np.ndarray | None]:
    """The columns are normal, with correlations of 0.3."""
    groups = np.arange(n) // GROUP_SIZE if setting.startswith("Groups") else None

    def normal(width: int) -> np.ndarray:
        draws = rng.normal(size=(n, width))
        return draws if groups is None else np.sqrt(0.2) * draws + np.sqrt(0.8) * rng.normal(size=(n, width))[groups]

    X = pd.DataFrame(np.sqrt(0.7) * normal(len(TRUTHS)) + np.sqrt(0.3) * normal(1), columns=list(TRUTHS))
    score = np.sum([truth(X[name].to_numpy()) for name, (_, truth) in TRUTHS.items()], axis=0) + 2
    if setting.startswith("Two classes"):
        return X, rng.random(n) < expit(score), groups
    if SETTINGS[setting] == "poisson":
        return X, rng.poisson(np.exp(score) * rng.gamma(5, 1 / 5, n)), groups
    noise = rng.standard_t(3, n) if setting.startswith("Heavy") else normal(1)[:, 0]
    return X, score + noise * (np.exp(0.5 * X["sigmoid"].to_numpy()) if setting.startswith("Noise") else 1), groups


def simulate(setting: str, n: int, seed: int) -> list[dict[str, Any]]:
    """For each column, the share of its knots at which the band holds the true curve, and the report's verdict."""
    X, y, groups = _draw(setting, n, np.random.default_rng([n, seed]))
    kind = ShapeConstrainedClassifier if y.dtype == bool else ShapeConstrainedRegressor
    model = kind({name: shape for name, (shape, _) in TRUTHS.items()}, loss=SETTINGS[setting]).fit(X, y, groups=groups)
    records = []
    for name, (_, truth) in TRUTHS.items():
        curve = model.curves_[name]
        centred = truth(np.array(curve.knots)) - truth(X[name].to_numpy()).mean()
        covered = np.mean((curve.lower <= centred) & (centred <= curve.upper))
        flagged = float(curve.dispute.contradicted) if curve.dispute else np.nan
        records.append({"column": name, "covered": covered, "flagged": flagged})
    return records


def coverage_table(repeats: int) -> str:
    rows = []
    for setting in SETTINGS:
        for n in SIZES:
            runs = [record for seed in range(repeats) for record in simulate(setting, n, seed)]
            means = pd.DataFrame(runs).groupby("column").mean()
            right = means.drop("wrong")
            worst = f"{right['covered'].min():.0%} ({right['covered'].idxmin()})"
            rates = f"{right['flagged'].mean():.1%}", f"{means.loc['wrong', 'flagged']:.0%}"
            rows.append([setting, f"{n:,}", f"{right['covered'].mean():.0%}", worst, *rates])
    header = ["Data", "Rows", "Coverage", "Worst curve", "Right shapes reported", "Wrong shape reported"]
    return markdown_table(header, rows)


def _fit_large(has_classes: bool, n_rows: int) -> float:
    rng, truths = np.random.default_rng(0), list(TRUTHS.values())[:-1]
    X = rng.normal(size=(n_rows, LARGE[1]))
    shapes, curves = zip(*(truths[j % len(truths)] for j in range(LARGE[1])), strict=True)
    score = np.sum([curve(column) for curve, column in zip(curves, X.T, strict=True)], axis=0)
    y = score - score.mean() + rng.logistic(size=n_rows)
    X[rng.random(X.shape) < 0.02] = np.nan
    if has_classes:
        return ShapeConstrainedClassifier(shapes).fit(X, y > 0).duality_gap_
    return ShapeConstrainedRegressor(shapes).fit(X, y).duality_gap_


def large_table() -> str:
    rows = []
    for name, has_classes in (("Classifier", True), ("Regressor", False)):
        _fit_large(has_classes, 500)  # loads the compiled kernels
        run = measure(lambda: _fit_large(has_classes, LARGE[0]), cap=300)  # noqa: B023
        if run.capped or run.error:
            raise RuntimeError(run.error or "The large fit did not end.")
        rows.append([name, f"{run.seconds:.0f}", f"{run.megabytes:,.0f}", f"{run.result:.0e}"])
    return markdown_table(["Estimator", "CPU seconds", "Memory added, MB", "Duality gap"], rows)
