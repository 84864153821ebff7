"""Which of the declared signs do the data contradict?"""

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.data.tables.categories import category_contrasts
from signfit.linear.fit import solve
from signfit.linear.problem import Problem, make_problem
from signfit.studies.base import generator
from signfit.studies.linear.small_sample.parameters import SmallSampleParameters
from signfit.studies.linear.small_sample.quick_fit import quick_fit
from signfit.studies.linear.tasks import Standardiser

_TOL = 1e-8
# An end of an interval that is nearer to 0 than this counts as 0.
_NEGLIGIBLE = 1e-6


def check_signs(data: Dataset, y: np.ndarray, signs: np.ndarray, params: SmallSampleParameters) -> pd.DataFrame:
    """Fit all rows with and without the signs, and bootstrap the fit without. The loss is always the smooth one."""
    rng, binary = generator(params.seed), data.target_kind == "binary"
    rows = np.arange(len(y))
    if len(y) > params.max_rows:
        # The first row of each class stays in, however rare the class.
        firsts = np.unique(y > y.min(), return_index=True)[1]
        rows = np.union1d(firsts, rng.choice(len(y), params.max_rows, replace=False))
    X, y = data.features[rows], y[rows]
    columns = Standardiser.of(X)
    X, standard_y = columns(X), Standardiser.of(y)(y)
    y, loss = (y, "logistic") if binary else (standard_y, "squared_error")

    def problem(used: np.ndarray | None, counts: np.ndarray) -> Problem:
        kept = np.flatnonzero(counts)
        return make_problem(X[kept], y[kept], used, loss=loss, C=params.C, sample_weight=counts[kept])

    free, bound = (solve(problem(used, np.ones(len(y))), tol=_TOL) for used in (None, signs))
    units = np.unique(rows if data.groups is None else data.groups[rows], return_inverse=True)[1]
    count, resampled = units.max() + 1, list[np.ndarray]()
    while len(resampled) < params.bootstraps:
        counts = np.bincount(rng.integers(count, size=count), minlength=count)[units]
        if not binary or np.ptp(y[counts > 0]):
            resampled.append(quick_fit(problem(None, counts), _TOL, free.as_start()).model.coef)
    weights = category_contrasts(data.recipe, signs, np.array([free.coef, *resampled]), columns.scale)
    low, high = np.quantile(weights[1:], [0.025, 0.975], axis=0)
    direction = signs * ((low > _NEGLIGIBLE).astype(int) - (high < -_NEGLIGIBLE))
    return pd.DataFrame(
        {
            "feature": data.feature_names,
            "sign": signs,
            "verdict": np.select(
                [signs == 0, direction > 0, direction < 0], ["free", "supported", "contradicted"], "open"
            ),
            "correlation": standard_y @ X / len(y),
            "free_weight": weights[0],
            "low": low,
            "high": high,
            "constrained_weight": bound.coef,
            "multiplier": bound.multipliers / (params.C * len(y)),
        }
    )
