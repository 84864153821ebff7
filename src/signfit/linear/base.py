"""What the sign-constrained classifier and regressor share."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm import tqdm

from signfit.linear.fit import Solution, solve, warn_if_uncertified
from signfit.linear.interface import Iterate
from signfit.linear.problem import Problem, check_positive, make_problem
from signfit.linear.registry import find_solver
from signfit.linear.threads import in_worker, map_threads, stop_if_cancelled


class ZeroWeightsWarning(UserWarning):
    """The signs hold every weight at 0, which usually means that they point the wrong way."""


class SignConstrainedModel(BaseEstimator):
    signs: Any
    loss: str
    C: float
    fit_intercept: bool
    solver: str
    tol: float
    max_iter: int | None
    batch_size: int
    update: str
    warm_start: bool
    n_jobs: int | None
    verbose: bool
    random_state: Any
    coef_: np.ndarray
    intercept_: Any
    dual_coef_: np.ndarray
    signs_: np.ndarray
    multipliers_: np.ndarray

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _check_input(self, X: Any, y: Any, sample_weight: Any, losses: Collection[str]) -> tuple[Any, Any, Any, Any]:
        """Returns X, y, the sample weights and the columns' labels, if any."""
        if not (isinstance(self.loss, str) and self.loss in losses):
            raise ValueError(f"{type(self).__name__} has no loss {self.loss!r}; choose from {', '.join(losses)}.")
        check_positive("C", self.C)
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(f"fit_intercept must be True or False; got {self.fit_intercept!r}.")
        find_solver(self.solver, self.loss, self.fit_intercept)
        names = list(X.columns) if hasattr(X, "columns") else None
        # `make_problem` finds NaN in X without a pass of its own.
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32], order="C", ensure_all_finite=False
        )
        if sample_weight is None:
            return X, y, np.ones(len(y)), names
        if np.isscalar(sample_weight):
            sample_weight = np.full(len(y), sample_weight)
        weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
        if weights.shape != y.shape:
            raise ValueError(f"sample_weight has shape {weights.shape}; expected {y.shape}.")
        if weights.min() < 0 or weights.max() == 0:
            raise ValueError("Sample weights must not be negative, and not all weights may be zero.")
        return X, y, weights, names

    def _fit(
        self, X: Any, targets: Sequence[np.ndarray], signs: Sequence[np.ndarray], weights: np.ndarray, **options: Any
    ) -> None:
        """Solve one problem for each target, and store the results with one row for each score."""
        kept: Any = slice(None)
        if weights.min() == 0:
            kept = np.flatnonzero(weights)
            check_array(X[weights == 0], accept_sparse=True, input_name="X")
            X = X[kept]
        first = make_problem(
            X,
            targets[0][kept],
            signs[0],
            loss=self.loss,
            C=self.C,
            sample_weight=weights[kept],
            fit_intercept=self.fit_intercept,
            **options,
        )
        seed = 0 if self.random_state is None else int(check_random_state(self.random_state).randint(2**31 - 1))
        n_scores = len(signs[0]) if first.multiclass else len(signs)
        warm = self.warm_start and hasattr(self, "coef_") and np.atleast_2d(self.coef_).shape == (n_scores, first.d)

        def solve_one(k: int) -> Solution:
            problem = replace(first, y=targets[k][kept], signs=signs[k]) if k else first
            start = self._start(slice(None) if first.multiclass else k, weights.size, kept) if warm else None
            return self._solve(problem, seed, start)

        solutions = map_threads(solve_one, range(len(targets)), self.n_jobs)
        self.coef_ = np.vstack([solution.coef for solution in solutions])
        self.intercept_ = np.hstack([solution.intercept + np.zeros(solution.coef.shape[:-1]) for solution in solutions])
        self.dual_coef_ = np.zeros((n_scores, weights.size))
        self.dual_coef_[:, kept] = np.vstack([solution.dual.T for solution in solutions])
        self.signs_ = np.vstack(signs)
        self.multipliers_ = np.vstack([solution.multipliers for solution in solutions])
        self.objective_ = sum(solution.objective for solution in solutions)
        self.n_iter_ = max(solution.n_iter for solution in solutions)
        worst = max(solutions, key=lambda solution: solution.gap)
        self.duality_gap_ = worst.gap
        self._fitted_C = self.C
        warn_if_uncertified(worst.gap, worst.n_iter, self.tol, self.solver, self.max_iter)

    def _start(self, which: Any, n_rows: int, kept: Any) -> Iterate:
        dual = np.atleast_2d(self.dual_coef_)
        if dual.shape[1] != n_rows:
            dual = np.zeros((len(dual), n_rows))
        # The dual grows in step with C where the loss makes up the objective, and not at all on separable data.
        loss_share = 1 - 0.5 * np.vdot(self.coef_, self.coef_) / self.objective_ if self.objective_ else 0.0
        growth = (self.C / self._fitted_C) ** min(2 * loss_share, 1.0)
        coef, intercept = np.atleast_2d(self.coef_)[which], np.atleast_1d(self.intercept_)[which]
        return Iterate(coef, intercept, np.ascontiguousarray(growth * dual[:, kept][which].T), 0)

    def _solve(self, problem: Problem, seed: int, start: Iterate | None) -> Solution:
        bar = tqdm(desc=f"{self.solver}, C={self.C:g}", unit=" passes") if self.verbose else None

        def watch(iterate: Iterate) -> None:
            stop_if_cancelled()
            if bar is not None:
                if iterate.gap is not None:
                    bar.set_postfix_str(f"gap {iterate.gap:.1e}", refresh=False)
                bar.update(iterate.n_iter - bar.n)

        try:
            solution = solve(
                problem,
                self.solver,
                tol=self.tol,
                max_iter=self.max_iter,
                seed=seed,
                batch_size=self.batch_size,
                update=self.update,
                start=start,
                callback=watch if self.verbose or in_worker() else None,
            )
            watch(Iterate(solution.coef, solution.intercept, solution.dual, solution.n_iter, solution.gap))
        finally:
            if bar is not None:
                bar.close()
        return solution

    def _warn_if_all_zero(self, rows: Any, meaning: str) -> None:
        if not self.coef_[rows].any() and self.multipliers_[rows].any():
            warnings.warn(f"The signs force every weight to zero. {meaning}", ZeroWeightsWarning, stacklevel=3)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=False)
        return np.asarray(X @ self.coef_.T + self.intercept_)

    def constraint_report(self) -> pd.DataFrame:
        """One row for each constrained weight, with those that the data oppose most at the top.

        `multiplier` is the rate at which the objective would fall if the weight could cross 0. It is in the feature's
        units, so compare multipliers on standardised features.
        """
        check_is_fitted(self, "coef_")
        signs, coef, multipliers = map(np.atleast_2d, (self.signs_, self.coef_, self.multipliers_))
        rows, columns = np.nonzero(signs)
        names = getattr(self, "feature_names_in_", np.arange(signs.shape[1]))
        report = pd.DataFrame(
            {
                "feature": names[columns],
                "sign": signs[rows, columns],
                "coef": coef[rows, columns],
                "binding": multipliers[rows, columns] > 0,
                "multiplier": multipliers[rows, columns],
            }
        )
        self._label_report(report, rows)
        return report.sort_values("multiplier", ascending=False, kind="stable", ignore_index=True)

    def _label_report(self, report: pd.DataFrame, rows: np.ndarray) -> None:
        """Say, in place, which class each row of the report is about."""
