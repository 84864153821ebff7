"""The P-SVM problem, min ½‖y − Kα‖² + ε‖α‖₁ subject to |α| ≤ C, and the certificate of a solution."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from signfit.potential.design import DenseDesign, Design
from signfit.potential.optimality import Penalty

# Without a penalty, a residual below this share of ‖y‖ is an exact fit: the objective is zero, and so is the gap.
EXACT_FIT = 1e-11
# The relative error of a product of a column with the residual: about two units in the last place.
_ROUNDING = 4e-16


class Problem:
    """One target vector on a design. The target's mean is the intercept, whatever α is."""

    def __init__(self, design: Design, target: np.ndarray, epsilon: float, C: float = np.inf) -> None:
        self.design, self.epsilon, self.C = design, float(epsilon), float(C)
        # Shifting by one of its values first makes a constant target exactly zero.
        shifted = np.asarray(target, dtype=np.float64) - target[0]
        self.mean = float(target[0] + shifted.mean())
        self.target = shifted - shifted.mean()
        self.target_norm = float(linalg.norm(self.target, check_finite=False))
        if not (self.target_norm == 0 or 1e-100 < self.target_norm < 1e100):
            raise ValueError(f"The target's spread ({self.target_norm:.3g}) is too extreme to square. Rescale it.")

    @property
    def penalty(self) -> Penalty:
        return Penalty(self.epsilon, self.C)

    @property
    def is_least_squares(self) -> bool:
        """Whether ε is so small and C so large that rounding errors in Kᵀr would swamp the usual bound."""
        return self.epsilon <= 1e-10 * self.target_norm and self.target_norm * 1e6 <= self.C

    def largest_epsilon(self) -> float:
        """‖Kᵀy‖∞: from this ε on, α = 0 is optimal."""
        return float(np.abs(self.design.correlate(self.target)).max())

    def gradient_noise(self, alpha: np.ndarray) -> float:
        """The size of the rounding errors in the gradient."""
        return _ROUNDING * (self.target_norm + float(np.linalg.norm(alpha)))

    def raw_model(self, alpha: np.ndarray) -> tuple[np.ndarray, float]:
        """The weights and intercept that give the same predictions from the columns before normalisation."""
        weights = alpha * self.design.scales
        return weights, self.mean - float(weights @ self.design.means)


@dataclass(frozen=True)
class Certificate:
    objective: float
    gap: float
    """(P − D) / P, an upper bound on the relative suboptimality."""
    gradient: np.ndarray
    """F = −Kᵀr, the gradient of the smooth part."""
    residual: np.ndarray


@dataclass(frozen=True)
class Solution:
    alpha: np.ndarray
    certificate: Certificate
    passes: int
    steps: int = 0
    """SMO steps taken."""
    q_rows: int = 0
    """Rows of Q = KᵀK that SMO computed."""


def certify(problem: Problem, alpha: np.ndarray) -> Certificate:
    """Bound the suboptimality of `alpha` from the data alone, using nothing that a solver has kept."""
    residual = problem.target - problem.design.combine(alpha)
    return _bound(problem, alpha, residual, problem.design.correlate(residual))


def certify_together(design: DenseDesign, problems: Sequence[Problem], alphas: np.ndarray) -> list[Certificate]:
    """`certify` for a row of `alphas` for each of the problems on `design`, in two passes for all."""
    residuals = np.array([problem.target for problem in problems]) - alphas @ design.columns
    return list(map(_bound, problems, alphas, residuals, residuals @ design.columns.T))


def _bound(problem: Problem, alpha: np.ndarray, residual: np.ndarray, correlation: np.ndarray) -> Certificate:
    design, epsilon, C = problem.design, problem.epsilon, problem.C
    if not np.all(np.abs(alpha) <= C):
        raise ValueError("alpha lies outside the box [-C, C], or holds NaN.")
    loss, penalty = 0.5 * float(residual @ residual), epsilon * float(np.abs(alpha).sum())
    objective = loss + penalty
    if penalty == 0 and np.sqrt(2 * loss) <= EXACT_FIT * problem.target_norm:
        return Certificate(objective, 0.0, -correlation, residual)

    # P − D(t·r) is summed from nonnegative terms, which avoids the cancellation of subtracting D from P.
    largest = float(np.abs(correlation).max())
    t = epsilon / largest if largest > epsilon else 1.0
    gaps = [objective, (1 - t) ** 2 * loss + float((epsilon * np.abs(alpha) - t * correlation * alpha).sum())]
    if np.isfinite(C):
        excess = np.maximum(np.abs(correlation) - epsilon, 0.0)
        gaps.append(float((epsilon * np.abs(alpha) - correlation * alpha + C * excess).sum()))
    if problem.is_least_squares:
        # The part of r orthogonal to every column is a dual point too.
        explained = residual @ design.svd.left
        gaps.append(0.5 * float(explained @ explained) + penalty)
    return Certificate(objective, max(min(gaps), 0.0) / objective, -correlation, residual)
