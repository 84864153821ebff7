"""Bounds on the optimum, from any coefficients and weights. Every solver is judged here."""

from typing import NamedTuple

import numpy as np

from signfit.jit import kernel
from signfit.robust.problem import Problem
from signfit.robust.projection import norm


class Certified(NamedTuple):
    """A feasible model. `upper` is its primal objective, and `lower` is at most the optimum."""

    coef: np.ndarray
    intercept: float
    eta: np.ndarray
    lower: float
    upper: float
    products: np.ndarray
    """Each kernel times `coef`, the nominal one first."""

    @property
    def gap(self) -> float:
        return max(self.upper - self.lower, 0.0) / self.upper if self.upper > 0 else np.inf


def certify(problem: Problem, coef: np.ndarray, eta: np.ndarray) -> Certified:
    """Make `coef` and `eta` feasible, then compute both bounds from the kernels."""
    coef = _feasible_coef(coef, problem.labels, problem.C)
    eta = _feasible_eta(eta, problem.kappa, problem.p)
    return certify_feasible(problem, coef, eta, problem.kernels.products(coef))


def certify_feasible(problem: Problem, coef: np.ndarray, eta: np.ndarray, products: np.ndarray) -> Certified:
    """The bounds at a feasible point whose `products` are known."""
    scores, forms = scores_and_forms(products, coef, eta)
    worst = forms[0] + problem.kappa * norm(forms[1:], problem.q)
    scale, intercept, lower, upper = _bounds(coef, scores, worst, problem.labels, problem.C)
    if scale != 1:
        coef, products = scale * coef, scale * products
    return Certified(coef, intercept, eta, lower, upper, products)


@kernel(fastmath=True)
def scores_and_forms(products: np.ndarray, coef: np.ndarray, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """K(η)v, and vᵀKv for each kernel, the nominal one first."""
    scores, forms = np.zeros(len(coef)), np.empty(len(products))
    for k in range(len(products)):
        weight, form = eta[k - 1] if k else 1.0, 0.0
        for i in range(len(coef)):
            scores[i] += weight * products[k, i]
            form += coef[i] * products[k, i]
        forms[k] = form
    return scores, forms


@kernel
def _bounds(
    coef: np.ndarray, scores: np.ndarray, worst: float, labels: np.ndarray, C: float
) -> tuple[float, float, float, float]:
    """The multiple of `coef` to return, its intercept, and both bounds. `worst` is the largest vᵀK(η)v over all η."""
    square = total = 0.0
    for i in range(len(coef)):
        square += coef[i] * scores[i]
        total += coef[i] * labels[i]
    lower = total - worst / 2
    intercept, loss = best_intercept(scores, 1.0, labels)
    upper = square / 2 + C * loss
    # Where C is far above α, the hinge loss of a margin that is short by a rounding error can dominate the objective.
    # Scaling the model up until no margin is short then gives a better bound.
    scale = _separating_scale(scores, coef, labels, C)
    if scale > 0:
        scaled_intercept, loss = best_intercept(scores, scale, labels)
        scaled = scale * scale * square / 2 + C * loss
        if scaled < upper:
            return scale, scaled_intercept, max(lower, scale * total - scale * scale * worst / 2), scaled
    return 1.0, intercept, lower, upper


@kernel
def best_intercept(scores: np.ndarray, scale: float, labels: np.ndarray) -> tuple[float, float]:
    """The midpoint of the intercepts that minimise the total hinge loss of `scale` × `scores`, and that loss."""
    kinks, positives = np.empty(len(labels)), 0
    for i in range(len(labels)):
        kinks[i] = labels[i] - scale * scores[i]
        positives += labels[i] > 0
    intercept = _between_ranks(kinks, positives)
    loss = 0.0
    for i in range(len(labels)):
        loss += max(1 - labels[i] * (scale * scores[i] + intercept), 0.0)
    return intercept, loss


@kernel
def _between_ranks(values: np.ndarray, count: int) -> float:
    """Midway between the `count` smallest values and the rest, by Hoare's selection. It reorders `values`."""
    low, high, rank = 0, len(values) - 1, min(count, len(values) - 1)
    while low < high:
        pivot, i, j = values[(low + high) // 2], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while values[j] > pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        if j < rank:
            low = i
        if i > rank:
            high = j
    below = values[0]
    for i in range(count):
        below = max(below, values[i])
    return (below + values[rank]) / 2


@kernel
def _separating_scale(scores: np.ndarray, coef: np.ndarray, labels: np.ndarray, C: float) -> float:
    """The factor that puts every margin at 1 or more, or 0 if there is none that keeps α within its box."""
    lowest_positive, highest_negative, largest = np.inf, -np.inf, 0.0
    for i in range(len(labels)):
        largest = max(largest, abs(coef[i]))
        if labels[i] > 0:
            lowest_positive = min(lowest_positive, scores[i])
        else:
            highest_negative = max(highest_negative, scores[i])
    scale = (2 + 2e-12) / (lowest_positive - highest_negative)
    return scale if 0 < scale * largest <= C else 0.0


@kernel
def _feasible_coef(coef: np.ndarray, labels: np.ndarray, C: float) -> np.ndarray:
    """Clip to the box, then shrink the heavier class until the sum is zero; zeros stay zeros."""
    result = np.empty(len(coef))
    positive = negative = 0.0
    for i in range(len(coef)):
        alpha = min(max(labels[i] * coef[i], 0.0), C)
        result[i] = labels[i] * alpha
        if labels[i] > 0:
            positive += alpha
        else:
            negative += alpha
    # An imbalance at the level of the sums' own rounding is left, so that values at C stay there.
    if abs(positive - negative) > 1e-14 * positive:
        for i in range(len(coef)):
            result[i] *= min(positive, negative) / (positive if labels[i] > 0 else negative) if result[i] else 0.0
    return result


@kernel
def _feasible_eta(eta: np.ndarray, kappa: float, p: float) -> np.ndarray:
    length, result = norm(eta, p), np.empty(len(eta))
    for k in range(len(eta)):
        result[k] = max(eta[k], 0.0) * (kappa / length if length > kappa else 1.0)
    return result
