"""Turning raw similarity scores into features."""

import numpy as np
from numpy.typing import ArrayLike

REPRESENTATIONS = ("identity", "log", "normalised")


def represent(
    name: str, scores: ArrayLike, row_self_scores: ArrayLike | None = None, column_self_scores: ArrayLike | None = None
) -> np.ndarray:
    """`identity`: S. `log`: ln max(S, 1). `normalised`: S_ij / √(S_ii S_jj), which needs the self-scores.

    Each entry depends on its own pair alone, so no test item can influence a training item's features.
    """
    if name == "identity":
        return np.asarray(scores, dtype=np.float64)
    matrix = np.array(scores, dtype=np.float64)
    if name == "log":
        return np.log(np.maximum(matrix, 1.0, out=matrix), out=matrix)
    if name != "normalised":
        raise ValueError(f"Unknown representation {name!r}. Choose from {', '.join(REPRESENTATIONS)}.")
    if row_self_scores is None or column_self_scores is None:
        raise ValueError("The normalised representation needs the score of each item against itself.")
    rows, columns = np.asarray(row_self_scores, dtype=np.float64), np.asarray(column_self_scores, dtype=np.float64)
    if not ((rows > 0).all() and (columns > 0).all()):
        raise ValueError("The normalised representation needs each item's score against itself to be above 0.")
    matrix /= np.sqrt(rows)[:, None]
    matrix /= np.sqrt(columns)
    return matrix
