"""The KKT violations of the P-SVM problem (eq. 25 of Knebel et al.)."""

import numpy as np

from signfit.jit import kernel


@kernel
def violations(alpha: np.ndarray, gradient: np.ndarray, epsilon: float, C: float, out: np.ndarray) -> int:
    """Fill `out` with the steepest feasible descent rate of each variable; return the index of the largest."""
    for j in range(len(alpha)):
        value = alpha[j]
        upwards = -gradient[j] - (epsilon if value >= 0 else -epsilon)
        downwards = gradient[j] - (epsilon if value <= 0 else -epsilon)
        out[j] = max(upwards if value < C else 0.0, downwards if value > -C else 0.0, 0.0)
    return first_largest(out)


@kernel
def first_largest(values: np.ndarray) -> int:
    """argmax of nonnegative floats. They order as their bit patterns do, and an integer maximum vectorises."""
    bits = values.view(np.int64)
    top = bits[0]
    for j in range(len(bits)):
        top = max(top, bits[j])
    for j in range(len(bits)):
        if bits[j] == top:
            return j
    return 0
