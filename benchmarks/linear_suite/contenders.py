"""Each solver as a function of a task. `set_up` does the untimed conversion and returns the call that is timed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np
from glum import GeneralizedLinearRegressor
from rehline import ReHLine
from scipy import optimize, sparse, special
from sklearn.svm import LinearSVC

from benchmarks.linear_suite.datasets import Task
from signfit.linear.classifier import SignConstrainedClassifier
from signfit.linear.regressor import SignConstrainedRegressor

Fit = Callable[[float, int], np.ndarray]
"""(tolerance, limit on iterations) to weights."""
UNLIMITED = 10**8


def signfit(task: Task, **options: Any) -> Any:
    kind = SignConstrainedRegressor if task.loss == "squared_error" else SignConstrainedClassifier
    return kind(task.signs, loss=task.loss, C=task.C, **{"fit_intercept": False, **options}).fit(task.X, task.y)


def _bounds(task: Task) -> tuple[np.ndarray, np.ndarray]:
    return np.where(task.signs > 0, 0.0, -np.inf), np.where(task.signs < 0, 0.0, np.inf)


def _rehline(task: Task, goal: float) -> Fit:
    signed = np.flatnonzero(task.signs)
    A = sparse.diags_array(task.signs.astype(float), format="csr")[signed]
    ones, y = np.ones((1, task.y.size)), task.y[None]
    if task.loss == "hinge":
        pieces = {"U": -y, "V": ones}
    else:
        pieces = {"S": -np.sqrt(2) * y, "T": np.sqrt(2) * ones, "Tau": np.inf * ones}

    def fit(tol: float, limit: int) -> np.ndarray:
        model = ReHLine(C=task.C, A=A, b=np.zeros(signed.size), tol=tol, max_iter=limit, **pieces)
        model.fit(task.X)
        return model.coef_

    return fit


def _clarabel(task: Task, goal: float) -> Fit:
    def fit(tol: float, limit: int) -> np.ndarray:
        coef, signed = cp.Variable(task.signs.size), np.flatnonzero(task.signs)
        shortfall = cp.pos(1 - cp.multiply(task.y, task.X @ coef))
        loss = cp.sum(shortfall) if task.loss == "hinge" else cp.sum_squares(shortfall)
        # Divided by C, which keeps Clarabel from calling the problem infeasible at large C.
        program = cp.Problem(
            cp.Minimize(cp.sum_squares(coef) / (2 * task.C) + loss),
            [cp.multiply(task.signs[signed], coef[signed]) >= 0],
        )
        program.solve(cp.CLARABEL, tol_gap_rel=tol, tol_feas=tol, max_iter=min(limit, 1000), max_threads=1)
        return np.zeros(task.signs.size) if coef.value is None else np.asarray(coef.value)

    return fit


def _liblinear(task: Task, goal: float) -> Fit:
    def fit(tol: float, limit: int) -> np.ndarray:
        model = LinearSVC(loss="hinge", C=task.C, fit_intercept=False, tol=tol, max_iter=limit, random_state=0)
        return model.fit(task.X, task.y).coef_[0]

    return fit


def _glum(task: Task, goal: float) -> Fit:
    X = sparse.csc_matrix(task.X) if sparse.issparse(task.X) else np.asfortranarray(task.X)
    family, y = ("binomial", (task.y + 1) / 2) if task.loss == "logistic" else ("normal", task.y)
    lower, upper = _bounds(task)

    def fit(tol: float, limit: int) -> np.ndarray:
        model = GeneralizedLinearRegressor(
            family=family,
            alpha=1 / (task.C * y.size),
            l1_ratio=0,
            fit_intercept=False,
            lower_bounds=lower,
            upper_bounds=upper,
            gradient_tol=tol,
            max_iter=min(limit, 10_000),
        )
        return model.fit(X, y).coef_

    return fit


def _lbfgsb(task: Task, goal: float) -> Fit:
    """Is told the goal and stops on reaching it, which no choice of tolerance could beat."""
    scale = task.C * task.y.size

    def objective(coef: np.ndarray) -> tuple[float, np.ndarray]:
        margins = task.y * (task.X @ coef)
        if task.loss == "logistic":
            loss, pull = -special.log_expit(margins).sum(), special.expit(-margins)
        else:
            loss, pull = (1 - margins) @ (1 - margins) / 2, 1 - margins
        return (coef @ coef / 2 + task.C * loss) / scale, (coef - task.C * ((task.y * pull) @ task.X)) / scale

    def stop_at_goal(intermediate_result: Any) -> None:
        if intermediate_result.fun * scale <= goal:
            raise StopIteration

    def fit(tol: float, limit: int) -> np.ndarray:
        return optimize.minimize(
            objective,
            np.zeros(task.signs.size),
            jac=True,
            method="L-BFGS-B",
            bounds=optimize.Bounds(*_bounds(task)),
            callback=stop_at_goal,
            options={"ftol": tol, "gtol": tol, "maxiter": limit, "maxfun": UNLIMITED},
        ).x

    return fit


@dataclass(frozen=True)
class Peer:
    set_up: Callable[[Task, float], Fit]
    tolerances: tuple[float, ...]
    """From the loosest."""
    probe: int = 0
    """Iterations with which to find its faster layout. 0 if it converts to a sparse form anyway."""


def _decades(first: int, last: int) -> tuple[float, ...]:
    return tuple(10.0**power for power in range(first, last - 1, -1))


PEERS = {
    "ReHLine": Peer(_rehline, _decades(-2, -8), probe=5),
    "Clarabel": Peer(_clarabel, _decades(-3, -9)),
    "LIBLINEAR": Peer(_liblinear, _decades(0, -7)),
    "L-BFGS-B": Peer(_lbfgsb, (0.0,), probe=5),
    "glum": Peer(_glum, _decades(-3, -12), probe=1),
}
RIVALS = {
    "hinge": ("ReHLine", "Clarabel"),
    "squared_hinge": ("ReHLine", "Clarabel"),
    "logistic": ("L-BFGS-B", "glum"),
    "squared_error": ("L-BFGS-B", "glum"),
}
