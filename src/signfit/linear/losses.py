"""The nine losses by name, and the six that take one score, with their conjugates.

A loss is φ(z; y) for a score z, and y = ±1 in classification. `conjugate` is φ*(−a), where a = α / cost is a dual
variable for unit cost, so φ(z) + φ*(−a) + a z ≥ 0 with equality at a = −φ′(z). Kernels take the loss as an integer.
"""

import math

import numpy as np

from signfit.jit import kernel

HINGE, SMOOTHED_HINGE, SQUARED_HINGE, LOGISTIC, SQUARED_ERROR, ABSOLUTE_ERROR, SOFTMAX, MAX_HINGE, TOP_K_HINGE = range(
    9
)

BINARY_LOSSES = {"hinge": HINGE, "smoothed_hinge": SMOOTHED_HINGE, "squared_hinge": SQUARED_HINGE, "logistic": LOGISTIC}
REGRESSION_LOSSES = {"squared_error": SQUARED_ERROR, "absolute_error": ABSOLUTE_ERROR}
MULTICLASS_LOSSES = {"softmax": SOFTMAX, "max_hinge": MAX_HINGE, "top_k_hinge": TOP_K_HINGE}
LOSS_CODES = BINARY_LOSSES | REGRESSION_LOSSES | MULTICLASS_LOSSES


@kernel(forceinline=True)
def value(code: int, z: float, y: float, smoothing: float) -> float:
    """φ(z; y)."""
    if code == SQUARED_ERROR:
        return 0.5 * (z - y) * (z - y)
    if code == ABSOLUTE_ERROR:
        return abs(z - y)
    if code == LOGISTIC:
        return max(-y * z, 0.0) + math.log1p(math.exp(-abs(z)))
    shortfall = max(1.0 - y * z, 0.0)
    if code == HINGE:
        return shortfall
    if code == SQUARED_HINGE:
        return shortfall * shortfall
    return shortfall - 0.5 * smoothing if shortfall >= smoothing else 0.5 * shortfall * shortfall / smoothing


@kernel(forceinline=True)
def dual_interval(code: int, y: float) -> tuple[float, float]:
    """The values of a at which φ*(−a) is finite."""
    if code == SQUARED_ERROR:
        return -np.inf, np.inf
    if code == ABSOLUTE_ERROR:
        return -1.0, 1.0
    reach = y * (np.inf if code == SQUARED_HINGE else 1.0)
    return min(reach, 0.0), max(reach, 0.0)


@kernel(forceinline=True)
def dual_curvature(code: int, smoothing: float) -> float:
    """γ: φ* is γ-strongly convex, and φ′ is (1/γ)-Lipschitz. 0 for a loss with a kink."""
    if code == SMOOTHED_HINGE:
        return smoothing
    if code == SQUARED_HINGE:
        return 0.5
    if code == LOGISTIC:
        return 4.0
    return 1.0 if code == SQUARED_ERROR else 0.0


@kernel(forceinline=True)
def conjugate(code: int, a: float, y: float, smoothing: float) -> float:
    """φ*(−a) for a within `dual_interval`. It is γa²/2 − a y for every loss but the logistic."""
    if code == LOGISTIC:
        p = a * y
        return p * math.log(p) + (1.0 - p) * math.log1p(-p) if 0.0 < p < 1.0 else 0.0
    return a * (0.5 * dual_curvature(code, smoothing) * a - y)


@kernel(forceinline=True)
def derivative(code: int, z: float, y: float, smoothing: float) -> float:
    """φ′(z; y), and 0 at a kink."""
    if code == LOGISTIC:
        return -y / (1.0 + math.exp(y * z))
    if z == y:
        return 0.0
    low, high = dual_interval(code, y)
    return -min(max((y - z) / dual_curvature(code, smoothing), low), high)


@kernel
def total_loss(code: int, scores: np.ndarray, y: np.ndarray, cost: np.ndarray, smoothing: float) -> float:
    """Σ costᵢ φ(scoresᵢ; yᵢ)."""
    total = 0.0
    for i in range(y.size):
        total += cost[i] * value(code, scores[i], y[i], smoothing)
    return total


@kernel
def total_conjugate(code: int, dual: np.ndarray, y: np.ndarray, cost: np.ndarray, smoothing: float) -> float:
    """Σ costᵢ φ*(−dualᵢ / costᵢ), for a feasible `dual`."""
    total = 0.0
    for i in range(y.size):
        total += cost[i] * conjugate(code, dual[i] / cost[i], y[i], smoothing)
    return total
