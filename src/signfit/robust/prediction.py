"""The prediction rules and error measures of §6.

They start from `responses`, of shape (..., items, 1 + L): each kernel's rows times a model's coefficients.
"""

import numpy as np
from scipy.special import gammaln

RULES = ("effective", "nominal", "majority")
ERRORS = ("effective_error", "nominal_error", "majority_error", "robust_error")


def sample_weights(n_base: int, kappa: float, p: float, n_draws: int, rng: np.random.Generator) -> np.ndarray:
    """(n_draws, n_base): uniform draws from {η ≥ 0, ‖η‖_p ≤ κ}."""
    uniform = rng.random((n_draws, n_base))
    if p == np.inf:
        return kappa * uniform
    # Gamma(1/p) = Gamma(1 + 1/p) U^p; kept apart, its p-th root does not underflow at large p.
    roots = rng.gamma(1 + 1 / p, size=(n_draws, n_base)) ** (1 / p) * uniform
    total = (roots**p).sum(axis=1) + rng.exponential(size=n_draws)
    return kappa * roots / total[:, None] ** (1 / p)


def mean_weight(n_base: int, kappa: float, p: float) -> float:
    """E[η_l] under `sample_weights`."""
    if p == np.inf:
        return kappa / 2
    logarithm = gammaln(2 / p) - gammaln(1 / p) + gammaln(n_base / p + 1) - gammaln((n_base + 1) / p + 1)
    return kappa * float(np.exp(logarithm))


def positive_share(responses: np.ndarray, intercept: np.ndarray | float, draws: np.ndarray) -> np.ndarray:
    """The share of the drawn kernels under which each item is called positive."""
    # One product for all leading axes; a stack of small ones would be several times slower.
    perturbations = responses[..., 1:].reshape(responses[..., 0].size, draws.shape[1]) @ draws.T
    thresholds = -(responses[..., 0] + intercept)
    votes = (perturbations > thresholds.reshape(-1, 1)).sum(axis=1, dtype=np.int32)
    return votes.reshape(thresholds.shape) / len(draws)


def mistakes(effective: np.ndarray, nominal: np.ndarray, share: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Boolean (..., items, 4), in the order of ERRORS, from two rules' scores and `positive_share`."""
    positive = labels > 0
    wrong = ((effective > 0) != positive, (nominal > 0) != positive, (share > 0.5) != positive, share != positive)
    return np.stack(wrong, axis=-1)
