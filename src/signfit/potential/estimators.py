"""The Potential Support Vector Machine, for regression and classification."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets

from signfit.potential.base import BasePotentialSVM


class PotentialSVR(RegressorMixin, BasePotentialSVM):
    """Potential SVM regression from any kernel or any rectangular matrix of similarities.

    Minimises ½‖y − mean(y) − Kα‖² + ε‖α‖₁ subject to |α| ≤ C, where K is the kernel or dyadic matrix with each
    column centred and scaled to unit norm. It is also a feature selector: `transform` keeps the columns with α ≠ 0.

    Parameters
    ----------
    kernel : {"rbf", "linear", "poly", "sigmoid", "precomputed"}, callable or None, default="rbf"
        With None, X is itself the (samples, columns) matrix. "precomputed" is the same for a square matrix of
        similarities to the training samples, whose columns cross-validation then splits too. A callable maps
        (A, B) to a (len(A), len(B)) matrix. No kernel need be positive definite or symmetric.
    gamma : {"scale", "auto"} or float, default="scale"
    degree : int, default=3
    coef0 : float, default=0.0
        The kernel's parameters, as in `sklearn.svm.SVR`.
    C : float, default=inf
        The bound on each |α|.
    epsilon : float, default=0.1
        The weight of ‖α‖₁, in the units of y. A larger one selects fewer columns.
    solver : {"auto", "smo"}, default="auto"
        "auto" is a working-set method. "smo" is the algorithm of Knebel, Hochreiter and Obermayer (2008).
    tol : float, default=1e-6
        The relative duality gap at which to stop.
    max_iter : int, default=10000
        The most passes over the data. For "smo", a pass is as many steps as there are samples.
    dual_steps, block_steps, annealing : bool, default=True
        For "smo": move two multipliers a step rather than one; optimise all free ones together from time to time;
        approach `epsilon` from above.
    memory_limit : float, default=8.0
        GiB. A larger matrix is refused before it is allocated. 8 admits the kernel matrix of 32,768 samples.

    Attributes
    ----------
    support_ : ndarray of shape (n_support,)
        The selected columns. With a kernel, these are indices of training samples.
    support_vectors_ : array of shape (n_support, n_features)
        Those samples. Only with a kernel.
    dual_coef_ : ndarray of shape (n_models, n_support)
        α, the weights of the normalised columns. There is one model, or one a class for more than two classes.
    support_coef_ : ndarray of shape (n_models, n_support)
    intercept_ : ndarray of shape (n_models,)
        The scores are `transform(X) @ support_coef_.T + intercept_`.
    coef_ : ndarray of shape (n_features,)
        The weights of the columns of X. Only in dyadic mode and with the linear kernel.
    objective_ : float
        The value reached, summed over the models.
    duality_gap_ : float
        An upper bound on the relative suboptimality of every model.
    n_iter_ : int
        Passes over the data.
    n_q_rows_ : int
        The rows of Q = KᵀK that were computed. Only for "smo".
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to samples, or to a dyadic matrix with one row a sample."""
        X, y = self._validate_training_data(X, y)
        self._fit_targets(X, check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")[None, :])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)[:, 0]

    @property
    def coef_(self) -> np.ndarray:
        return self._input_weights()[0]


class PotentialSVC(ClassifierMixin, BasePotentialSVM):
    """Potential SVM classification: `PotentialSVR` on the labels −1 and +1, with +1 for `classes_[1]`.

    More than two classes are fitted one against the rest, on one shared matrix. The parameters and attributes are
    those of `PotentialSVR`, with `classes_`, and with `coef_` of shape (n_models, n_features).
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to samples, or to a dyadic matrix with one row a sample."""
        X, y = self._validate_training_data(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y holds only one class ({self.classes_[0]}); classification needs at least two.")
        positives = np.arange(len(self.classes_)) if len(self.classes_) > 2 else np.array([1])
        self._fit_targets(X, np.where(codes == positives[:, None], 1.0, -1.0))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Shape (samples,) for two classes, where positive means `classes_[1]`; else (samples, classes)."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    @property
    def coef_(self) -> np.ndarray:
        return self._input_weights()
