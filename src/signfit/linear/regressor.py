"""Linear regression with sign constraints."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from signfit.linear.base import SignConstrainedModel
from signfit.linear.losses import REGRESSION_LOSSES
from signfit.linear.signs import sign_vector


class SignConstrainedRegressor(RegressorMixin, SignConstrainedModel):
    """Minimises ½‖w‖² + C Σ sᵢ φ(xᵢ·w + b − yᵢ), where chosen weights keep a given sign, and certifies the result.

    `loss` is "squared_error" (½ r², so Ridge's alpha is 1 / C) or "absolute_error". A positive sign means that the
    prediction rises with the feature. The other parameters and the attributes are those of
    `SignConstrainedClassifier`, but `coef_`, `dual_coef_`, `signs_` and `multipliers_` are vectors.
    """

    def __init__(
        self,
        signs: Any = None,
        *,
        loss: str = "squared_error",
        C: float = 1.0,
        fit_intercept: bool = True,
        solver: str = "auto",
        tol: float = 1e-4,
        max_iter: int | None = None,
        batch_size: int = 1,
        update: str = "sorted",
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.signs = signs
        self.loss = loss
        self.C = C
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.update = update
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weights, names = self._check_input(X, y, sample_weight, REGRESSION_LOSSES)
        self._fit(X, [y], [sign_vector(self.signs, X.shape[1], names)], weights)
        self._warn_if_all_zero(0, "A positive sign means that the prediction rises with the feature.")
        self.coef_, self.intercept_, self.dual_coef_ = self.coef_[0], float(self.intercept_[0]), self.dual_coef_[0]
        self.signs_, self.multipliers_ = self.signs_[0], self.multipliers_[0]
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)
