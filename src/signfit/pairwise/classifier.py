"""SVM-pairwise as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from signfit.linear.classifier import SignConstrainedClassifier
from signfit.linear.losses import MULTICLASS_LOSSES

_RESULTS = ("classes_", "coef_", "intercept_", "dual_coef_", "multipliers_", "objective_", "duality_gap_", "n_iter_")


class PairwiseClassifier(ClassifierMixin, BaseEstimator):
    """A linear classifier whose features are the similarities to the training items.

    `fit` takes the square matrix among the training items, and `predict` one row of similarities to them for each new
    item. Given the matrix among all items, scikit-learn's cross-validation cuts out both.

    Parameters
    ----------
    constrained : bool
        Let resemblance to an item count only for that item's class: its weight is ≥ 0 there and ≤ 0 for other classes.
    C, loss, fit_intercept, solver, tol, max_iter, class_weight, top_k, n_jobs, random_state
        As in `SignConstrainedClassifier`, which also describes the fitted attributes.
    """

    classes_: np.ndarray

    def __init__(
        self,
        constrained: bool = True,
        *,
        C: float = 1.0,
        loss: str = "hinge",
        fit_intercept: bool = False,
        solver: str = "auto",
        tol: float = 1e-4,
        max_iter: int | None = None,
        class_weight: Any = None,
        top_k: int = 2,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.constrained = constrained
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.top_k = top_k
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if not isinstance(self.constrained, bool | np.bool_):
            raise ValueError(f"constrained must be True or False; got {self.constrained!r}.")
        _check_order(X)
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        if X.shape[0] != X.shape[1]:
            raise ValueError(f"X must be the square matrix of similarities among the training items; got {X.shape}.")
        signs = np.where(np.unique(y)[:, None] == y, 1, -1)
        if len(signs) == 2 and self.loss not in MULTICLASS_LOSSES:
            signs = signs[1]
        options = {name: value for name, value in self.get_params().items() if name != "constrained"}
        self._model = SignConstrainedClassifier(signs if self.constrained else None, **options).fit(X, y, sample_weight)
        for name in _RESULTS:
            setattr(self, name, getattr(self._model, name))
        return self

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False)

    def decision_function(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self._model.decision_function(rows)

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self._model.predict(rows)


def _check_order(X: Any) -> None:
    """A column takes its sign from the row in the same position."""
    if hasattr(X, "columns") and hasattr(X, "index"):
        rows, columns = list(X.index), list(X.columns)
        if rows != columns and set(rows) == set(columns):
            raise ValueError(
                "X lists the items in one order in its rows and in another in its columns: use X[X.index]."
            )
