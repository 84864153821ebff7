"""The paper's cone program (eq. 13, with κ restored), solved by Clarabel through cvxpy."""

import warnings
from importlib.util import find_spec
from typing import cast

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from signfit.robust.certificate import Certified, certify
from signfit.robust.kernel_set import KernelSet
from signfit.robust.problem import Problem, coef_bounds

# Entries of the kernels' triangular factors. Clarabel and cvxpy need several hundred bytes for each.
MAX_ENTRIES = 50_000_000
# Clarabel's own default.
_MOST_ITERATIONS = 200
INSTALL_HINT = "solver='socp' needs cvxpy: pip install 'signfit[socp]'"


def socp_is_installed() -> bool:
    return find_spec("cvxpy") is not None


def solve_socp(
    problem: Problem[KernelSet], tol: float, max_iterations: int = _MOST_ITERATIONS
) -> tuple[Certified, int]:
    """Return the model and the number of interior-point iterations."""
    # The certificate is of first order in the error of α, where Clarabel's own gap is of second.
    return ConeProgram(problem).solve(min(max(tol**2, 1e-12), 1e-8), min(max_iterations, _MOST_ITERATIONS))


class ConeProgram:
    """The problem as cvxpy's `program`."""

    def __init__(self, problem: Problem[KernelSet]) -> None:
        if not socp_is_installed():
            raise ImportError(INSTALL_HINT)
        kernels = problem.kernels
        if kernels.packed.size > MAX_ENTRIES:
            raise ValueError(
                f"solver='socp' takes at most {MAX_ENTRIES:,} distinct kernel entries, and {kernels.n_base} base "
                f"kernels on {kernels.size} items have {kernels.packed.size:,}. Use solver='auto'."
            )
        import cvxpy as cp

        # In units of the mean diagonal, α is of order 1 and Clarabel's tolerances mean what they say.
        unit = max(kernels.effective(problem.uniform_weights()).diagonal().mean(), 1 / problem.C)
        lower, upper = coef_bounds(problem.labels, problem.C * unit)
        coef = cp.Variable(kernels.size)
        objective = cp.quad_form(coef, cp.psd_wrap(kernels.nominal / unit)) / 2 - problem.labels @ coef
        cones = []
        if not problem.is_certain:
            # Dividing by n keeps the two sides of each rotated cone of one order.
            forms = cp.Variable(kernels.n_base)
            objective += kernels.size * cp.pnorm(forms, cast(int, problem.q)) / 2
            for index in range(kernels.n_base):
                factor = _factor(problem.kappa / (unit * kernels.size) * kernels.base(index))
                cones.append(cp.sum_squares(factor @ coef) <= forms[index])
        self.program = cp.Problem(cp.Minimize(objective), [coef >= lower, coef <= upper, cp.sum(coef) == 0, *cones])
        self._problem, self._coef, self._cones, self._unit = problem, coef, cones, unit

    def solve(self, accuracy: float, max_iterations: int) -> tuple[Certified, int]:
        """`accuracy` is Clarabel's tolerance, for its gap and for feasibility."""
        with warnings.catch_warnings():
            # The certificate judges accuracy, not the solver's status.
            warnings.simplefilter("ignore", UserWarning)
            self.program.solve(
                solver="CLARABEL",
                max_iter=max_iterations,
                max_threads=1,
                # The cones' rows form no supernodes, so the plain factorisation is the faster one.
                direct_solve_method="qdldl",
                accept_unknown=True,
                tol_gap_abs=accuracy,
                tol_gap_rel=accuracy,
                tol_feas=accuracy,
            )
        if self._coef.value is None:
            raise RuntimeError(f"Clarabel stopped without a solution ({self.program.status}). Use solver='auto'.")
        problem = self._problem
        eta = np.zeros(problem.kernels.n_base)
        for index, cone in enumerate(self._cones):
            eta[index] = 2 * problem.kappa / problem.kernels.size * np.ravel(cone.dual_value)[0]
        model = certify(problem, np.asarray(self._coef.value) / self._unit, eta)
        return model, int(self.program.solver_stats.num_iters or 0)


def _factor(matrix: np.ndarray) -> sparse.csr_array:
    """F with FᵀF = matrix, by Cholesky's method: half of it is zero, and it has no more rows than the rank."""
    triangle, order, rank, _ = lapack.dpstrf(matrix)
    if rank == len(matrix):
        # Without pivoting, all the factors share one pattern, which Clarabel eliminates faster.
        unpivoted, failed = lapack.dpotrf(matrix)
        if not failed:
            return sparse.csr_array(unpivoted)
    factor = np.zeros((max(rank, 1), len(matrix)))
    factor[:rank, order - 1] = np.triu(triangle[:rank])
    return sparse.csr_array(factor)
