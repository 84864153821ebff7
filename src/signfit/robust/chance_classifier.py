"""The chance-constrained SVM of Bhadra et al. (2010), the baseline that the robust SVM is compared with."""

import warnings
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from signfit.robust.base import UncertainKernelClassifier, check_number
from signfit.robust.solvers.chance import ChanceProblem, entry_statistics, mean_kernel_weights, solve_from_starts


class ChanceConstrainedSVC(UncertainKernelClassifier):
    """RSVM: treats each kernel entry as independent noise within the range that the base kernels span.

    It trains on the mean of the base kernels, which is also its effective kernel. The problem is not convex, so the fit
    is a stationary point and has no duality gap. `X` is as for `RobustKernelSVC`, with L ≥ 1.

    Parameters
    ----------
    epsilon : float, default=0.05
        Allowed probability that the constraint fails, in (0, 0.5].
    C : float, default=1.0
        Weight of the hinge loss.
    n_starts : int, default=1
        Starting points: zero, then random ones. The lowest objective wins.
    tol : float, default=1e-4
        Largest violation of the first-order conditions, in units of the margin.
    max_iter : int, default=1000
        Most SVM solves from each start.
    kappa, p, prediction, n_draws, random_state
        As for `RobustKernelSVC`. Here `kappa` and `p` affect only the vote and `error_rates`.

    Attributes
    ----------
    classes_, support_, dual_coef_, intercept_, kernel_weights_, n_iter_
        As for `RobustKernelSVC`.
    objective_ : float
        The value of eq. 7, a minimum.
    violation_ : float
        What `tol` bounds.
    """

    def __init__(
        self,
        epsilon: float = 0.05,
        C: float = 1.0,
        *,
        n_starts: int = 1,
        tol: float = 1e-4,
        max_iter: int = 1000,
        kappa: float = 1.0,
        p: float = 2,
        prediction: str = "effective",
        n_draws: int = 100,
        random_state: Any = 0,
    ) -> None:
        self.epsilon = epsilon
        self.C = C
        self.n_starts = n_starts
        self.tol = tol
        self.max_iter = max_iter
        self.kappa = kappa
        self.p = p
        self.prediction = prediction
        self.n_draws = n_draws
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_number("epsilon", self.epsilon, "(0, 0.5]")
        check_number("n_starts", self.n_starts, "[1, inf)", integer=True)
        kernels, classes, labels = self._training_set(X, y)
        if kernels.n_base == 0:
            raise ValueError("X holds only the nominal kernel. The noise is estimated from base kernels X[:, :, 1:].")
        C, rng = float(self.C), check_random_state(self.random_state)
        problem = ChanceProblem(entry_statistics(kernels), labels, C, self.epsilon)
        best = solve_from_starts(problem, self.n_starts, rng, float(self.tol), int(self.max_iter))
        self._store(classes, best.coef, best.intercept, mean_kernel_weights(kernels.n_base))
        self.objective_, self.violation_, self.n_iter_ = float(best.objective), best.violation, best.rounds
        if not self.violation_ <= self.tol:
            warnings.warn(
                f"The first-order conditions are violated by {self.violation_:.2g}, above tol={self.tol:g}, "
                f"with n_iter_={self.n_iter_}. Raise max_iter, or lower C.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self
