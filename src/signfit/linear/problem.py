"""One training problem: minimise ½‖w‖² + Σ costᵢ φ(xᵢ·w + b; yᵢ) subject to signs ∘ w ≥ 0."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from signfit.linear.losses import BINARY_LOSSES, LOSS_CODES, MULTICLASS_LOSSES
from signfit.linear.rows import Rows, add_combination, as_matrix, as_rows, fill_products, fill_squared_norms

MAX_MAGNITUDE = 1e100
"""The limit on costs, targets and the length of a row. Their products must fit in float64."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Build one with `make_problem`.

    With one score a row, coef is (d,), the intercept a float, and scores and dual are (n,). With a multiclass loss they
    are (classes, d), (classes,) and (n, classes). At the optimum coef = project(combine(dual)).
    """

    X: Any
    rows: Rows
    y: np.ndarray
    """float64: ±1 or a regression target. For a multiclass loss, int64 class indices."""
    cost: np.ndarray
    """C times the sample weight; positive."""
    signs: np.ndarray
    """int8, in the shape of coef."""
    loss: str
    fit_intercept: bool
    smoothing: float
    top_k: int
    """1 for every loss but `top_k_hinge`."""
    squared_norms: np.ndarray

    @cached_property
    def code(self) -> int:
        return LOSS_CODES[self.loss]

    @property
    def multiclass(self) -> bool:
        return self.signs.ndim == 2

    @property
    def n(self) -> int:
        return self.y.size

    @property
    def d(self) -> int:
        return self.signs.shape[-1]

    @property
    def dual_shape(self) -> tuple[int, ...]:
        return (self.n, *self.signs.shape[:-1])

    @cached_property
    def stiffness(self) -> float:
        """The mean of costᵢ ‖xᵢ‖²: how far a row can move its own score. Dual ascent slows in step with it."""
        return float(self.cost @ self.squared_norms) / self.n

    def project(self, coef: np.ndarray) -> np.ndarray:
        """The nearest weights that obey the signs."""
        return np.where(coef * self.signs < 0, 0.0, coef)

    def scores(self, coef: np.ndarray, intercept: Any = 0.0) -> np.ndarray:
        """X coefᵀ + intercept, in float64."""
        if not self.multiclass:
            scores = np.empty(self.n)
            fill_products(self.rows, np.ascontiguousarray(coef), float(intercept), scores)
            return scores
        if self.X.dtype == np.float64:
            return np.ascontiguousarray(self.X @ coef.T + intercept)
        by_class = np.empty((len(coef), self.n))
        for weights, out in zip(np.ascontiguousarray(coef), by_class, strict=True):
            fill_products(self.rows, weights, 0.0, out)
        return np.ascontiguousarray(by_class.T + intercept)

    def combine(self, dual: np.ndarray) -> np.ndarray:
        """Σ dualᵢ xᵢ in the shape of coef, in float64."""
        if self.multiclass and self.X.dtype == np.float64:
            return np.ascontiguousarray(dual.T @ self.X)
        combination = np.zeros(self.signs.shape)
        if self.multiclass:
            for weights, out in zip(np.ascontiguousarray(dual.T), combination, strict=True):
                add_combination(self.rows, weights, out)
        else:
            add_combination(self.rows, dual, combination)
        return combination


def check_positive(name: str, number: Any) -> float:
    if isinstance(number, bool) or not isinstance(number, int | float | np.number) or not 0 < number < math.inf:
        raise ValueError(f"{name} must be a positive, finite number; got {number!r}.")
    return float(number)


def make_problem(
    X: Any,
    y: Any,
    signs: Any = None,
    *,
    loss: str = "hinge",
    C: float = 1.0,
    sample_weight: Any = None,
    fit_intercept: bool = True,
    smoothing: float = 1.0,
    top_k: int = 2,
) -> Problem:
    """Check the arguments cheaply and bundle them.

    `y` holds ±1 for a binary loss and 0, 1, ... for a multiclass one. `signs` is None or an array of −1, 0 and 1,
    with one row a class for a multiclass loss. Sample weights are positive.
    """
    if loss not in LOSS_CODES:
        raise ValueError(f"Unknown loss {loss!r}; choose from {', '.join(LOSS_CODES)}.")
    X = as_matrix(X)
    y = np.array(y, np.float64)
    if X.ndim != 2 or 0 in X.shape or y.shape != X.shape[:1]:
        raise ValueError(f"X must be a non-empty matrix with one row for each y; got shapes {X.shape} and {y.shape}.")
    cost = np.full(y.size, check_positive("C", C))
    if sample_weight is not None:
        if np.shape(sample_weight) != y.shape:
            raise ValueError(f"sample_weight has shape {np.shape(sample_weight)}; expected {y.shape}.")
        cost *= sample_weight
    if not (cost.min() > 1 / MAX_MAGNITUDE and cost.max() < MAX_MAGNITUDE):
        raise ValueError(f"C times each sample weight must lie between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}.")

    shape: tuple[int, ...] = X.shape[1:]
    if loss in MULTICLASS_LOSSES:
        classes = np.unique(y)
        if classes.size < 2 or not np.array_equal(classes, np.arange(classes.size)):
            raise ValueError(f"For loss={loss!r}, y must hold each of 0, 1, ... and at least two classes.")
        y, shape = y.astype(np.int64), (classes.size, *shape)
        if loss == "top_k_hinge" and not (isinstance(top_k, int | np.integer) and 1 <= top_k < classes.size):
            raise ValueError(
                f"top_k must be an integer from 1 to {classes.size - 1} for {classes.size} classes; got {top_k!r}."
            )
    elif loss in BINARY_LOSSES:
        if np.count_nonzero(np.abs(y) != 1):
            raise ValueError(f"For loss={loss!r}, y must hold only -1 and +1.")
        if fit_intercept and abs(y.sum()) == y.size:
            raise ValueError("y holds one class; an intercept needs both.")
    elif not np.abs(y).max() < MAX_MAGNITUDE:
        raise ValueError(f"y contains NaN, infinity or a value beyond {MAX_MAGNITUDE:g}.")

    signs = np.zeros(shape, np.int8) if signs is None else np.asarray(signs)
    if signs.shape != shape:
        raise ValueError(f"signs has shape {signs.shape}; expected {shape}.")
    if signs.dtype.kind not in "iuf" or np.count_nonzero(np.sign(signs) != signs):
        raise ValueError("signs must hold only -1, 0 and +1.")

    rows = as_rows(X)
    squared_norms = np.empty(y.size)
    fill_squared_norms(rows, squared_norms)
    if not squared_norms.max() < MAX_MAGNITUDE**2:
        row = np.flatnonzero(~(squared_norms < MAX_MAGNITUDE**2))[0]
        raise ValueError(f"Row {row} of X contains NaN, infinity or a value beyond {MAX_MAGNITUDE:g}.")
    return Problem(
        X=X,
        rows=rows,
        y=y,
        cost=cost,
        signs=np.array(signs, np.int8, order="C"),
        loss=loss,
        fit_intercept=bool(fit_intercept),
        smoothing=check_positive("smoothing", smoothing),
        top_k=int(top_k) if loss == "top_k_hinge" else 1,
        squared_norms=squared_norms,
    )
