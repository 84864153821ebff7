"""How uncertain the weights are.

The penalty is read as a normal prior, and the loss as a log-likelihood that is quadratic around the fit. The signs are
ignored: they only take errors away, and a bootstrap would fail for a weight on its bound. Beside this Bayesian
covariance stands a sandwich estimate, which notices unequal noise and rows that are alike within their groups.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from signfit.linear.losses import PiecewiseQuadratic
from signfit.linear.losses.piecewise import SquaredError

ENTRIES_AT_ONCE = 2**21


def curvatures(loss: Any, scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """φ″ for each row. For a loss with straight parts, its mean over a window that the residuals' spread sets."""
    if not isinstance(loss, PiecewiseQuadratic) or isinstance(loss, SquaredError):
        return loss.derivatives(scores, y)[1]
    # A fit passes through some rows, which say nothing of the density of the residuals.
    sizes = np.abs(y - scores)
    is_off = sizes > 1e-4 * np.average(sizes, weights=weights)
    if not is_off.any():
        return np.ones(y.size)
    scores, y, weights = scores[is_off], y[is_off], weights[is_off]
    share = min(1.0, weights.sum() ** -0.2)
    window = 1.000001 * np.quantile(sizes[is_off], share, weights=weights, method="inverted_cdf")
    change = loss.derivatives(scores - window, y)[0] - loss.derivatives(scores + window, y)[0]
    return np.full(sizes.size, np.average(change, weights=weights) / (2 * window))


@dataclass(frozen=True, eq=False)
class Posterior:
    """The covariance is diag(prior) + axes · core · axesᵀ, with either core."""

    prior: np.ndarray
    axes: np.ndarray
    cores: tuple[np.ndarray, np.ndarray]

    def covariances(self, block: slice, table: np.ndarray) -> list[np.ndarray]:
        """The Bayesian and the sandwich covariance of table · weights[block]."""
        along = table @ self.axes[block]
        return [(table * self.prior[block]) @ table.T + along @ core @ along.T for core in self.cores]


def approximate_posterior(
    features: np.ndarray,
    scores: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    loss: Any,
    penalties: np.ndarray,
) -> Posterior:
    """For the objective Σ weightsᵢ φᵢ + ½ Σ penaltiesⱼ wⱼ², with a free intercept. `groups` are codes from 0."""
    slopes, curvature = loss.derivatives(scores, y)[0], weights * curvatures(loss, scores, y, weights)
    centre, scale = curvature @ features / curvature.sum(), 1 / np.sqrt(penalties)
    # With fewer rows than features, the data speak only of the directions that the rows span.
    is_wide = len(features) < scale.size
    span = np.linalg.qr(((features - centre) * scale).T)[0] if is_wide else np.eye(scale.size)
    axes = scale[:, None] * span

    def gram(combinations: Any) -> np.ndarray:
        """Of the centred rows, combined by each row of a sparse matrix."""
        total, step = np.zeros((span.shape[1],) * 2), max(ENTRIES_AT_ONCE // scale.size, 1)
        for first in range(0, combinations.shape[0], step):
            part = combinations[first : first + step]
            rows = part @ features - np.outer(part.sum(axis=1), centre)
            rows = rows @ axes if is_wide else rows * scale
            total += rows.T @ rows
        return total

    rows, identity = np.arange(y.size), np.eye(span.shape[1])
    information = gram(sparse.csr_array((np.sqrt(curvature), (rows, rows))))
    ridge = 1 + 1e-14 * information.trace()
    inverse = linalg.cho_solve(linalg.cho_factor(information + ridge * identity, check_finite=False), identity)
    degrees = 1 + len(inverse) - inverse.trace()
    # Residuals of the training rows are smaller than the noise.
    inflation = weights.sum() / max(weights.sum() - degrees, 1.0)
    dispersion = 1.0 if loss.is_margin else inflation * float(weights @ slopes**2 / curvature.sum())
    n_groups = groups.max() + 1
    pulls = slopes * (np.sqrt(weights) if n_groups == y.size else weights)
    spread = inflation * gram(sparse.csr_array((pulls, (groups, rows))))
    if 1 < n_groups < y.size:
        spread *= n_groups / (n_groups - 1)
    # Cross-validation answers noisier rows with a heavier penalty, which says nothing of the prior's width.
    prior_scale = max(dispersion, spread.trace() / (information.trace() or np.inf))
    sandwich = inverse @ (spread + prior_scale * identity) @ inverse
    unseen = dispersion * is_wide
    return Posterior(unseen * scale**2, axes, (dispersion * inverse - unseen * identity, sandwich - unseen * identity))
