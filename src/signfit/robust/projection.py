"""Euclidean projections onto the two feasible sets."""

import numpy as np

from signfit.jit import kernel


def project_zero_sum(point: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The nearest x with lower ≤ x ≤ upper and Σx = 0."""
    return _shift_and_clip(point, lower, upper, np.sort(np.concatenate((lower - point, upper - point))))


@kernel
def _shift_and_clip(point: np.ndarray, lower: np.ndarray, upper: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    # Σ clip(point + shift) rises with the shift and is linear between breakpoints. Each sum is taken afresh, since
    # a running one would lose a solution that is many orders smaller than the box.
    left, right = 0, len(breaks) - 1
    while right - left > 1:
        middle = (left + right) // 2
        total = 0.0
        for i in range(len(point)):
            total += min(max(point[i] + breaks[middle], lower[i]), upper[i])
        if total <= 0:
            left = middle
        else:
            right = middle
    total, free = 0.0, 0
    for i in range(len(point)):
        if lower[i] - point[i] >= breaks[right]:
            total += lower[i]
        elif upper[i] - point[i] <= breaks[left]:
            total += upper[i]
        else:
            total += point[i]
            free += 1
    shift = -total / free if free else breaks[left]
    result = np.empty(len(point))
    for i in range(len(point)):
        result[i] = min(max(point[i] + shift, lower[i]), upper[i])
    return result


@kernel
def norm(values: np.ndarray, p: float) -> float:
    """The p-norm of the positive part, without overflow at large p."""
    largest = 0.0
    for value in values:
        largest = max(largest, value)
    if largest == 0 or p == np.inf:
        return largest
    total = 0.0
    for value in values:
        if value > 0:
            share = value / largest
            total += share * share if p == 2 else share**p
    return largest * total ** (1 / p)


@kernel
def project_unit_ball(point: np.ndarray, p: float) -> np.ndarray:
    """The nearest x ≥ 0 with ‖x‖_p ≤ 1."""
    positive = np.empty(len(point))
    for i in range(len(point)):
        positive[i] = max(point[i], 0.0) if p < np.inf else min(max(point[i], 0.0), 1.0)
    result = positive.copy()
    length = norm(positive, p)
    if length <= 1:
        return result
    if p == 1:
        _shrink_to_simplex(positive, result)
    elif p != 2:
        _shrink_to_sphere(positive, p, result)
    length = norm(result, p)
    for i in range(len(point)):
        result[i] /= length
    return result


@kernel
def _shrink_to_simplex(point: np.ndarray, out: np.ndarray) -> None:
    # Michelot's iteration: the threshold rises until the set above it stops shrinking.
    threshold, previous = 0.0, len(point) + 1
    while True:
        total, count = 0.0, 0
        for value in point:
            if value > threshold:
                total += value
                count += 1
        if count >= previous or count == 0:
            break
        threshold, previous = (total - 1) / count, count
    for i in range(len(point)):
        out[i] = max(point[i] - threshold, 0.0) if count else point[i]


@kernel
def _shrink_to_sphere(point: np.ndarray, p: float, out: np.ndarray) -> None:
    """Solve x + μ x^(p−1) = point for each entry, with μ such that Σ x^p = 1, by safeguarded Newton steps."""
    low, high = 0.0, norm(point, p / (p - 1))
    multiplier = high * (1 - 1 / norm(point, p))
    for _ in range(100):
        total, slope = 0.0, 0.0
        for i in range(len(point)):
            if point[i] > 0:
                # In log x the equation is convex, so Newton's method descends from this upper bound to the root.
                logarithm = min(np.log(point[i]), np.log(point[i] / multiplier) / (p - 1))
                x = power = 0.0
                for _inner in range(100):
                    x, power = np.exp(logarithm), np.exp((p - 1) * logarithm)
                    step = (x + multiplier * power - point[i]) / (x + (p - 1) * multiplier * power)
                    if not step > 1e-14:
                        break
                    logarithm -= step
                out[i] = x
                if x > 0:
                    total += x * power
                    slope += x * power * power / (x + (p - 1) * multiplier * power)
        if abs(total - 1) < 1e-13 * p or high - low < 1e-15 * high:
            break
        if total > 1:
            low = multiplier
        else:
            high = multiplier
        multiplier += (1 - total ** (-1 / p)) * total / slope
        if not low < multiplier < high:
            multiplier = (low + high) / 2
