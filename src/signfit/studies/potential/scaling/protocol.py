"""The training time of the P-SVM and of libsvm as the training set grows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.fit import solve
from signfit.linear.problem import make_problem
from signfit.studies.base import Row, Tables
from signfit.studies.potential.methods import METHODS, cross_validate, fit_columns, time_under_cap, warm_up
from signfit.studies.potential.scaling.parameters import PotentialScalingParameters
from signfit.studies.potential.task import Task, load_task


def run(data: Dataset, params: PotentialScalingParameters, repeats: range) -> Tables:
    # Nothing is scored on the timed fits, so they may take a predefined test set's rows; cross-validation may not.
    pool, training = load_task(data, params, with_test_rows=True), load_task(data, params)
    sizes = sorted(params.sizes or {max(len(pool) * quarters // 4, 2) for quarters in range(1, 5)})
    cv_size = params.cv_size or min(sizes[-1], len(training))
    for key, size, task in (("sizes", sizes[-1], pool), ("cv_size", cv_size, training)):
        if size > len(task):
            raise InputError(f"{data.name}: `{key}` asks for {size:,} items, but only {len(task):,} can be used.")
    warm_up()
    rows, capped_at = [], dict[str, int]()
    for size in sizes:
        subset = pool.rows(np.arange(size)).scaled(params.scaling)
        for method, fit_method in METHODS.items():
            fit = None if method in capped_at else time_under_cap(partial(fit_method, subset, params), pool, params)
            if fit is None:
                capped_at.setdefault(method, size)
            rows.append({"task": pool.name, "size": size, "method": method, **fit_columns(fit)})

    validated = training.rows(np.arange(cv_size))
    folds = list(cross_validate(validated, params, capped_at))
    if params.kernel == "dyadic" and validated.is_classification:
        folds += _linear_optimum(validated, params)
    return {"scores": pd.DataFrame(rows), "folds": pd.DataFrame(folds).assign(size=cv_size)}


def _linear_optimum(task: Task, params: PotentialScalingParameters) -> Iterator[Row]:
    """libsvm's own problem, solved to a certified gap. On unscaled features, libsvm itself can take hours."""
    for split, (training, test) in enumerate(task.folds(params)):
        model = solve(make_problem(training.features, training.target, C=params.libsvm_C or 1.0))
        accuracy = np.mean((test.features @ model.coef + model.intercept > 0) == (test.target > 0))
        row = {
            "task": task.name,
            "split": split,
            "method": "linear_optimum",
            "test_items": len(test),
            "over_cap": False,
        }
        yield row | {"duality_gap": model.gap, "metric": "accuracy", "accuracy": float(accuracy)}
