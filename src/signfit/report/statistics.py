"""Summaries and tests over repeated splits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

ALPHA = 0.05
"""The level at which a difference counts as significant."""


def mean_sd(values: ArrayLike, places: int = 3) -> str:
    """`0.731 (0.009)`: the mean and the sample standard deviation, or the value alone if there is one."""
    sample = np.asarray(values, dtype=float)
    mean = f"{sample.mean():.{places}f}"
    return f"{mean} ({sample.std(ddof=1):.{places}f})" if sample.size > 1 else mean


def paired_t(differences: ArrayLike) -> float:
    """The two-sided p-value for a mean difference of 0. NaN for fewer than two differences."""
    return nadeau_bengio(differences, 0.0)


def nadeau_bengio(differences: ArrayLike, test_over_train: float) -> float:
    """The paired t-test with its variance widened for overlapping splits, given the ratio of test to training items."""
    sample = np.asarray(differences, dtype=float)
    if sample.size < 2:
        return float("nan")
    variance = sample.var(ddof=1) * (1 / sample.size + test_over_train)
    if variance == 0:
        return float(sample.mean() == 0)
    return float(2 * stdtr(sample.size - 1, -abs(sample.mean()) / np.sqrt(variance)))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment. NaN stays NaN and is no member of the family."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(raw.shape, np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def confidence_band(values: ArrayLike) -> tuple[Any, Any, Any]:
    """The mean along the first axis, and the lower and upper end of its 95% t-interval."""
    sample = np.asarray(values, dtype=float)
    mean = sample.mean(axis=0)
    if len(sample) < 2:
        return mean, mean, mean
    half = t_quantile(len(sample) - 1) * sample.std(axis=0, ddof=1) / np.sqrt(len(sample))
    return mean, mean - half, mean + half


def t_quantile(degrees_of_freedom: int) -> float:
    """How many standard errors a 95% interval reaches to either side."""
    return float(stdtrit(degrees_of_freedom, 1 - ALPHA / 2))


def is_clearly_positive(values: ArrayLike) -> bool:
    """Whether the 95% interval of the mean lies above 0. A single value shows nothing of its noise, and never is."""
    return np.size(values) > 1 and bool(confidence_band(values)[1] > 0)
