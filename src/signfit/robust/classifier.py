"""The SVM that is robust to an uncertain kernel matrix (Ben-Tal, Bhadra, Bhattacharyya and Nemirovski, 2012)."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from signfit.robust.base import UncertainKernelClassifier, check_choice
from signfit.robust.certificate import Certified
from signfit.robust.problem import Problem
from signfit.robust.solvers.fss import solve_fss
from signfit.robust.solvers.newton import solve_newton
from signfit.robust.solvers.socp import solve_socp


class RobustKernelSVC(UncertainKernelClassifier):
    """A binary SVM trained against the worst kernel K̄ + Σ η_l K_l with η ≥ 0 and ‖η‖_p ≤ κ.

    `X` has shape (items, training items, 1 + L), the nominal kernel K̄ first. A plain matrix means L = 0.

    Parameters
    ----------
    kappa : float, default=1.0
        Radius of the uncertainty set. At 0 this is `SVC(kernel="precomputed")` on the nominal kernel.
    p : float, default=2
        Its norm, from 1 to `np.inf`.
    C : float, default=1.0
        Weight of the hinge loss.
    solver : {"auto", "fss", "socp"}, default="auto"
        Newton's method on η, the paper's staged mirror-prox, or its cone program (needs `signfit[socp]`).
    tol : float, default=1e-4
        Relative duality gap at which to stop.
    max_iter : int, default=20000
        Most passes over the kernels; for `socp`, interior-point iterations.
    fss_steps : {"adaptive", "printed"}, default="adaptive"
        Step sizes of `fss`. The printed ones are for p = 2, and too short to converge in practice.
    prediction : {"effective", "nominal", "majority"}, default="effective"
        Predict with K(η*), with K̄ (the paper's eq. 25), or by a vote over kernels drawn from the set.
    n_draws : int, default=100
        Kernels drawn for the vote and for `error_rates`.
    random_state : int, RandomState or None, default=0
        Seeds those draws. The fit itself is deterministic.

    Attributes
    ----------
    eta_ : ndarray of shape (L,)
        The worst-case weights.
    kernel_weights_ : ndarray of shape (1 + L,)
        1 and then `eta_`, so that `X @ kernel_weights_` is the effective kernel.
    classes_, support_, dual_coef_, intercept_ : ndarray
        As in `sklearn.svm.SVC`.
    objective_ : float
        ½‖w‖² + C Σ hinge under the effective kernel.
    duality_gap_ : float
        An upper bound on the relative suboptimality of `objective_`.
    n_iter_ : int
        In the units of `max_iter`.
    """

    def __init__(
        self,
        kappa: float = 1.0,
        p: float = 2,
        C: float = 1.0,
        *,
        solver: str = "auto",
        tol: float = 1e-4,
        max_iter: int = 20_000,
        fss_steps: str = "adaptive",
        prediction: str = "effective",
        n_draws: int = 100,
        random_state: Any = 0,
    ) -> None:
        self.kappa = kappa
        self.p = p
        self.C = C
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.fss_steps = fss_steps
        self.prediction = prediction
        self.n_draws = n_draws
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_choice("solver", self.solver, ("auto", "fss", "socp"))
        check_choice("fss_steps", self.fss_steps, ("adaptive", "printed"))
        if self._printed and self.p != 2:
            raise ValueError(f"The printed step sizes are for p=2, not p={self.p!r}. Use fss_steps='adaptive'.")
        kernels, classes, labels = self._training_set(X, y)
        model, self.n_iter_ = self._solve(Problem(kernels, labels, float(self.C), float(self.kappa), float(self.p)))
        self._store(classes, model.coef, model.intercept, np.concatenate(([1.0], model.eta)))
        self.eta_ = model.eta
        self.objective_ = float(model.upper)
        self.duality_gap_ = float(model.gap)
        if not self.duality_gap_ <= self.tol:
            warnings.warn(
                f"solver={self.solver!r} stopped at a duality gap of {self.duality_gap_:.2g}, above tol={self.tol:g}, "
                f"with n_iter_={self.n_iter_}. {self._remedy()}",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    @property
    def _printed(self) -> bool:
        return self.solver == "fss" and self.fss_steps == "printed"

    def _solve(self, problem: Problem) -> tuple[Certified, int]:
        if self.solver == "socp":
            return solve_socp(problem, self.tol, self.max_iter)
        if self.solver == "fss":
            return solve_fss(problem, self.tol, self.max_iter, self._printed)
        return solve_newton(problem, self.tol, self.max_iter)

    def _remedy(self) -> str:
        if self._printed:
            return "Use fss_steps='adaptive'."
        if self.solver != "auto":
            return "Use solver='auto'." if self.solver == "socp" else "Use solver='auto', or raise max_iter."
        if self.n_iter_ + 2 > self.max_iter:
            return "Raise max_iter."
        return "Raise tol, or lower C or the scale of the kernels: their product limits the attainable accuracy."
