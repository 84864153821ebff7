"""The three methods of the Potential SVM studies, each fitted under the time cap."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import SVC, SVR

from signfit.errors import InputError
from signfit.potential.design import dyadic_design
from signfit.potential.estimators import PotentialSVC, PotentialSVR
from signfit.potential.kernels import Kernel, kernel_design, make_kernel
from signfit.potential.memory import DEFAULT_LIMIT, most_entries
from signfit.potential.problem import Problem, Solution
from signfit.potential.rbf_design import RbfDesign
from signfit.potential.smo import Variant, solve_smo
from signfit.studies.base import Row
from signfit.studies.cpu_cap import Timed, run_capped
from signfit.studies.potential.parameters import LibsvmParameters, PotentialParameters
from signfit.studies.potential.task import Task

TIMING_RUNS = 25
# Of the target's standard deviation.
_DEFAULT_EPSILON_SHARE = 0.1
# The time cap ends a slow run, not a count of steps.
UNLIMITED_PASSES = 10**9
# From this many features on, libsvm spends most of its time on kernel values, which it computes one by one.
_MANY_FEATURES = 50
_LARGEST_PRECOMPUTED_GIB = 0.75
# BLAS on all entries beats a sparse product from about this share of non-zeros.
_DENSE_PRODUCT_ABOVE = 0.05
_NO_FIGURES = dict.fromkeys(["seconds", "support", "q_rows", "steps", "duality_gap"], np.nan)


def _epsilon(setting: float | None, task: Task) -> float:
    return _DEFAULT_EPSILON_SHARE * float(task.target.std()) if setting is None else setting


def build_problem(task: Task, params: PotentialParameters) -> Problem:
    if params.kernel == "dyadic":
        design = dyadic_design(task.features, params.memory_limit)
    else:
        kernel = make_kernel(params.kernel, params.gamma or "scale", params.degree, params.coef0, task.features)
        design = kernel_design(kernel, task.features, params.memory_limit, params.whole_kernel)
    return Problem(design, task.target, _epsilon(params.epsilon, task), params.C or np.inf)


def fit_smo(task: Task, params: PotentialParameters) -> Solution:
    """The paper's best variant, with its own stopping rule."""
    return solve_smo(build_problem(task, params), Variant(), None, UNLIMITED_PASSES, params.kkt_tol, params.blocks)


def fit_potential(task: Task, params: PotentialParameters) -> PotentialSVC | PotentialSVR:
    return (PotentialSVC if task.is_classification else PotentialSVR)(
        None if params.kernel == "dyadic" else params.kernel,
        C=params.C or np.inf,
        epsilon=_epsilon(params.epsilon, task),
        tol=params.tol,
        memory_limit=params.memory_limit,
        gamma=params.gamma or "scale",
        degree=params.degree,
        coef0=params.coef0,
    ).fit(task.features, task.target)


def _libsvm(task: Task, params: LibsvmParameters, kernel: str) -> SVC | SVR:
    options = {
        "gamma": params.gamma or "scale",
        "degree": params.degree,
        "coef0": params.coef0,
        "kernel": kernel,
        "cache_size": params.libsvm_cache_mb,
    }
    if task.is_classification:
        return SVC(C=params.libsvm_C or 1.0, **options)
    C = params.libsvm_C or float(task.target.std()) or 1.0
    return SVR(C=C, epsilon=_epsilon(params.libsvm_epsilon, task), **options)


def _libsvm_kernel(params: LibsvmParameters) -> str:
    return "linear" if params.kernel == "dyadic" else params.kernel


def fit_libsvm(task: Task, params: LibsvmParameters) -> SVC | SVR:
    return _libsvm(task, params, _libsvm_kernel(params)).fit(task.features, task.target)


@dataclass(frozen=True)
class _PrecomputedLibsvm:
    model: SVC | SVR
    kernel: Kernel
    training: Any

    @property
    def support_(self) -> np.ndarray:
        return self.model.support_

    def predict(self, features: Any) -> np.ndarray:
        return self.model.predict(self.kernel.matrix(self.training, _for_products(features)).T)


def _for_products(features: Any) -> Any:
    is_full = sparse.issparse(features) and features.nnz > _DENSE_PRODUCT_ABOVE * np.prod(features.shape)
    return features.toarray() if is_full else features


def fit_libsvm_for_scores(task: Task, params: LibsvmParameters) -> SVC | SVR | _PrecomputedLibsvm:
    """The model of `fit_libsvm`, from a kernel matrix where that is quicker. Its time says nothing about libsvm."""
    room = most_entries(min(_LARGEST_PRECOMPUTED_GIB, params.memory_limit))
    if task.features.shape[1] < _MANY_FEATURES or len(task) ** 2 > room:
        return fit_libsvm(task, params)
    features = _for_products(task.features)
    kernel = make_kernel(_libsvm_kernel(params), params.gamma or "scale", params.degree, params.coef0, features)
    model = _libsvm(task, params, "precomputed").fit(kernel.matrix(features, features).T, task.target)
    return _PrecomputedLibsvm(model, kernel, features)


METHODS: dict[str, Callable[[Task, LibsvmParameters], Any]] = {
    "potential": fit_potential,
    "smo": fit_smo,
    "libsvm": fit_libsvm,
}


def time_under_cap(
    call: Callable[[], Any], task: Task, params: PotentialParameters, most_runs: int = TIMING_RUNS
) -> Timed | None:
    try:
        return run_capped(call, params.time_cap, most_runs)
    except ValueError as error:
        raise InputError(f"{task.dataset}: {error}") from error


def fit_columns(fit: Timed | None) -> Row:
    """The columns that every fit has. One that met the cap has no figures at all."""
    if fit is None:
        return {"over_cap": True, **_NO_FIGURES}
    model, row = fit.value, {"over_cap": False, **_NO_FIGURES, "seconds": fit.seconds}
    if isinstance(model, Solution):
        row |= {"support": int(np.count_nonzero(model.alpha)), "duality_gap": model.certificate.gap}
        return row | ({"q_rows": model.q_rows, "steps": model.steps} if model.steps else {})
    return row | {"support": len(model.support_), "duality_gap": getattr(model, "duality_gap_", np.nan)}


def cross_validate(task: Task, params: LibsvmParameters, capped_at: Mapping[str, int] | None = None) -> Iterator[Row]:
    """One row a fold for the P-SVM and libsvm, on the same folds. A method stops at its first fold over the cap.

    `capped_at` has the sizes at which methods are known to be over the cap. They are not run on as many items again.
    """
    methods = {"potential": fit_potential, "libsvm": fit_libsvm_for_scores}
    metric = "accuracy" if task.is_classification else "mse"
    for split, (training, test) in enumerate(task.folds(params)):
        for method, fit_method in list(methods.items()):
            fit = None
            if len(training) < (capped_at or {}).get(method, np.inf):
                fit = time_under_cap(partial(fit_method, training, params), task, params, most_runs=1)
            row = {"task": task.name, "split": split, "method": method, "test_items": len(test), **fit_columns(fit)}
            row |= {"metric": metric, "mse": np.nan, "accuracy": np.nan}
            if fit is None:
                del methods[method]
            else:
                errors = fit.value.predict(test.features) - test.target
                row[metric] = float(np.mean(errors == 0) if task.is_classification else np.mean(errors**2))
            yield row


def warm_up() -> None:
    """Compile or load every solver routine, so that no timing includes that."""
    matrix = np.random.default_rng(0).normal(size=(330, 300))
    target = matrix.sum(axis=1)
    PotentialSVR(None).fit(matrix, target)
    PotentialSVR(None).fit(sparse.csr_array(matrix), target)
    PotentialSVR(None, solver="smo").fit(matrix[:, :30], target)
    halved = RbfDesign(matrix[:40, :2], 1.0, DEFAULT_LIMIT)
    halved.gram_row(0)
    halved.correlate(halved.combine(np.ones(40)))
