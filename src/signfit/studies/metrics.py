"""Ranking metrics. Items run along the last axis, leading axes broadcast, and tied scores count as a random order."""

from typing import Any

import numpy as np


def roc_auc(labels: np.ndarray, scores: np.ndarray) -> Any:
    """The area under the ROC curve; labels above 0 are positive. NaN where a class is absent or a score is NaN."""
    positive, scores = np.broadcast_arrays(np.asarray(labels) > 0, scores)
    areas = np.full(scores.shape[:-1], np.nan)
    for index in np.ndindex(areas.shape):
        positives, negatives = np.sort(scores[index][positive[index]]), np.sort(scores[index][~positive[index]])
        if positives.size and negatives.size and not np.isnan([positives[-1], negatives[-1]]).any():
            beaten = negatives.searchsorted(positives, "left").sum() + negatives.searchsorted(positives, "right").sum()
            areas[index] = beaten / (2 * positives.size * negatives.size)
    return areas[()]


def prbep(labels: np.ndarray, scores: np.ndarray) -> Any:
    """The precision-recall break-even point: the precision of the top k, with k the number of positives."""
    positive, scores = np.broadcast_arrays(np.asarray(labels) > 0, scores)
    k = positive.sum(axis=-1)
    cut = np.take_along_axis(np.sort(scores, axis=-1), np.asarray(-k)[..., None], axis=-1)
    above, tied = scores > cut, scores == cut
    share_of_tie = (k - above.sum(axis=-1)) / tied.sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return ((above & positive).sum(axis=-1) + share_of_tie * (tied & positive).sum(axis=-1)) / k


def roc50(labels: np.ndarray, scores: np.ndarray, false_positives: int = 50) -> float:
    """For one ranking, the area up to the 50th false positive (or the last, if fewer), scaled so that 1 is perfect."""
    false, true = roc_counts(labels, scores)
    limit = min(false_positives, false[-1])
    if limit == 0 or true[-1] == 0:
        return float("nan")
    inside = np.count_nonzero(false < limit)
    at_limit = np.interp(limit, false[inside - 1 : inside + 1], true[inside - 1 : inside + 1])
    area = np.trapezoid(np.append(true[:inside], at_limit), np.append(false[:inside], limit))
    return float(area / (limit * true[-1]))


def roc_counts(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For one ranking, the false and true positives above each distinct threshold, starting at (0, 0)."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    true = np.cumsum(np.asarray(labels)[order] > 0)[ends]
    return np.append(0, ends + 1 - true), np.append(0, true)
