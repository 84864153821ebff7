"""The P-SVM's penalty, its minimum along one variable, and the KKT violations (eq. 25 of Knebel et al.)."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel


class Penalty(NamedTuple):
    """ε‖α‖₁, with every |α| at most C."""

    epsilon: float
    C: float


class Block(NamedTuple):
    """Some of the variables: their block of Q, and their values and gradient, which solvers update in place."""

    gram: np.ndarray
    alpha: np.ndarray
    gradient: np.ndarray


def is_free(alpha: np.ndarray, C: float) -> np.ndarray:
    """Which variables are neither 0 nor at a bound."""
    return (alpha != 0) & (np.abs(alpha) < C)


@kernel(inline="always")
def soft_threshold(unpenalised: float, penalty: Penalty) -> float:
    """The best value of one variable, given its best value without the penalty. Columns have unit norm."""
    return np.sign(unpenalised) * min(max(abs(unpenalised) - penalty.epsilon, 0.0), penalty.C)


@kernel(inline="always")
def violation(value: float, gradient: float, penalty: Penalty) -> float:
    """The steepest feasible descent rate of one variable."""
    epsilon, C = penalty
    upwards = -gradient - (epsilon if value >= 0 else -epsilon)
    downwards = gradient - (epsilon if value <= 0 else -epsilon)
    return max(upwards if value < C else 0.0, downwards if value > -C else 0.0, 0.0)


@kernel
def violations(alpha: np.ndarray, gradient: np.ndarray, penalty: Penalty, out: np.ndarray) -> int:
    """Fill `out` with each variable's violation; return the index of the largest."""
    for j in range(len(alpha)):
        out[j] = violation(alpha[j], gradient[j], penalty)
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
