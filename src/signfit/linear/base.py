"""How the sign-constrained classifier and regressor are fitted."""

import math
import warnings
from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import validate_data
from tqdm import tqdm

from signfit.linear.fit import Solution, dual_exponent, solve, warn_if_uncertified
from signfit.linear.fitted import FittedModel
from signfit.linear.limits import check_C
from signfit.linear.problem import Problem
from signfit.linear.rows import as_matrix
from signfit.linear.separation import is_separated
from signfit.linear.solvers.interface import Iterate
from signfit.linear.solvers.registry import check_solver
from signfit.linear.threads import in_worker, map_threads, stop_if_cancelled
from signfit.linear.training_set import TrainingSet


class ZeroWeightsWarning(UserWarning):
    """The signs hold every weight at 0, which usually means that they point the wrong way."""


class PositiveClassWarning(UserWarning):
    """The alphabet chose the class towards which the signs point."""


class SeparationWarning(ConvergenceWarning):
    """Weights without a penalty separate the data, so the data do not determine their size."""


class SignConstrainedModel(FittedModel):
    signs: Any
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
    # Pickles and subclasses from the first release lack these.
    l1_ratio: float = 0.0
    penalty_factor: Any = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _training_set(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> TrainingSet:
        """Check the parameters and the input, and set the attributes that describe the input."""
        raise NotImplementedError

    def _check_input(self, X: Any, y: Any, losses: Collection[str], **options: Any) -> tuple[Any, Any, Any]:
        """Returns X, y and the columns' labels, if any."""
        if not (isinstance(self.loss, str) and self.loss in losses):
            raise ValueError(f"{type(self).__name__} has no loss {self.loss!r}; choose from {', '.join(losses)}.")
        check_C(self.C)
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(f"fit_intercept must be True or False; got {self.fit_intercept!r}.")
        check_solver(self.solver, self.loss, self.fit_intercept)
        if _is_plain(X, y):
            # scikit-learn's checks would take a quarter of the time of a fit on a few thousand rows.
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            return as_matrix(X), y, None
        names = list(X.columns) if hasattr(X, "columns") else None
        # `make_problem` finds NaN in X without a pass of its own.
        layout = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "order": "C", "ensure_all_finite": False}
        X, y = validate_data(self, X, y, **layout, **options)
        return X, y, names

    def _problem_options(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("loss", "C", "l1_ratio", "fit_intercept", *names)}

    def fit(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> Self:
        """`offset` is added to the scores: one number a row, or with several scores one column for each."""
        data = self._training_set(X, y, sample_weight, offset)
        seed = self._draw_seed()
        starts = self._warm_starts(data) if self.warm_start else [None] * len(data.problems)
        solutions = map_threads(
            lambda k: self._solve(data.problems[k], seed, starts[k]), range(len(starts)), self.n_jobs
        )
        self._store(data, solutions)
        self._warn(data, solutions)
        return self

    def _draw_seed(self) -> int:
        return 0 if self.random_state is None else int(check_random_state(self.random_state).randint(2**31 - 1))

    def _warm_starts(self, data: TrainingSet) -> Sequence[Iterate | None]:
        if not hasattr(self, "coef_") or np.atleast_2d(self.coef_).shape != data.constraints.low.shape:
            return [None] * len(data.problems)
        coef, intercept, dual = (
            np.atleast_2d(self.coef_),
            np.atleast_1d(self.intercept_),
            np.atleast_2d(self.dual_coef_),
        )
        if dual.shape[1] != data.weights.size:
            dual = np.zeros((len(dual), data.weights.size))
        parts: list[Any] = [slice(None)] if data.problems[0].multiclass else list(range(len(coef)))
        penalty = sum(problem.penalty.value(coef[part]) for problem, part in zip(data.problems, parts, strict=True))
        new, old = (1.0 if math.isinf(C) else C for C in (self.C, self._fitted_C))
        dual = (new / old) ** dual_exponent(penalty, self.objective_) * dual[:, data.kept]
        return [Iterate(coef[part], intercept[part], np.ascontiguousarray(dual[part].T), 0) for part in parts]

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

    def _store(self, data: TrainingSet, solutions: Sequence[Solution]) -> None:
        """Set the fitted attributes, with one row for each score."""
        self.coef_ = np.vstack([solution.coef for solution in solutions])
        self.intercept_ = np.hstack([solution.intercept + np.zeros(solution.coef.shape[:-1]) for solution in solutions])
        self.dual_coef_ = np.zeros((len(self.coef_), data.weights.size))
        self.dual_coef_[:, data.kept] = np.vstack([solution.dual.T for solution in solutions])
        self.signs_, self.bounds_ = data.constraints.signs, (data.constraints.low, data.constraints.high)
        self.multipliers_ = np.vstack([solution.multipliers for solution in solutions])
        self.objective_ = sum(solution.objective for solution in solutions)
        self.n_iter_ = max(solution.n_iter for solution in solutions)
        self.duality_gap_ = max(solution.gap for solution in solutions)
        self._fitted_C, self._fitted_l1_ratio = data.problems[0].C, data.l1_ratio
        self._factors = 1.0 if self.penalty_factor is None else data.constraints.factor
        self._has_offset = data.problems[0].offset is not None

    def _warn(self, data: TrainingSet, solutions: Sequence[Solution]) -> None:
        """Say what is amiss with the solutions that `_store` was given."""
        worst = None
        for k, (problem, solution) in enumerate(zip(data.problems, solutions, strict=True)):
            if is_separated(problem, solution.coef, solution.intercept, solution.dual):
                self._warn_of_separation(problem, k)
            elif worst is None or solution.gap > worst.gap:
                worst = solution
            if not solution.coef.any() and solution.multipliers.any():
                cause = "signs" if self.bounds is None else "signs and bounds"
                cause += ", with the L1 penalty," * problem.penalty.has_l1
                # At a small C, L1 zeroes every weight whichever way the signs point.
                if not problem.penalty.has_l1 or _is_one_sided(problem, solution):
                    message = f"The {cause} force every weight to zero. {self._meaning_of_signs(k)}"
                    warnings.warn(message, ZeroWeightsWarning, stacklevel=3)
        if worst is not None:
            warn_if_uncertified(worst.gap, worst.n_iter, self.tol, self.solver, self.max_iter, worst.is_exact_fit)

    def _warn_of_separation(self, problem: Problem, k: int) -> None:
        what = "rows whose count is 0" if self.loss == "poisson" else "classes, in all rows or in some"
        remedy = "Use a finite C" if math.isinf(problem.C) else "Give them a penalty_factor above 0"
        warnings.warn(
            f"The data are separable: weights without a penalty separate the {what}{self._which_score(k)}. "
            f"They fit no worse however large they grow, so their size here means nothing. {remedy}, or set bounds.",
            SeparationWarning,
            stacklevel=4,
        )

    def _meaning_of_signs(self, k: int) -> str:
        raise NotImplementedError

    def _which_score(self, k: int) -> str:
        """Words that name problem k, if there are several."""
        raise NotImplementedError


def _is_plain(X: Any, y: Any) -> bool:
    """Whether these are a matrix of floats and a vector of finite numbers, which need no conversion."""
    if not (type(X) in (np.ndarray, sparse.csr_array, sparse.csr_matrix) and type(y) is np.ndarray):
        return False
    is_matrix = X.ndim == 2 and 0 not in X.shape and X.dtype in (np.float64, np.float32)
    return is_matrix and y.shape == X.shape[:1] and y.dtype.kind in "biuf" and bool(np.isfinite(y).all())


def _is_one_sided(problem: Problem, solution: Solution) -> bool:
    """Whether the data push every weight against its bound."""
    pull = problem.combine(solution.dual)
    return not problem.penalty.project(pull).any()
