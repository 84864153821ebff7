"""Run a robust SVM solver under a cap on its CPU time."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np

from signfit.robust.certificate import Certified
from signfit.robust.incremental_products import IncrementalProducts
from signfit.robust.kernel_set import KernelSet
from signfit.robust.problem import Problem
from signfit.robust.solvers.fss import solve_fss
from signfit.robust.solvers.newton import solve_newton
from signfit.robust.solvers.socp import socp_is_installed, solve_socp
from signfit.robust.synthetic import synthetic_problem
from signfit.studies.base import ABOVE_TOL, CAPPED, SOLVED
from signfit.studies.cpu_cap import run_capped
from signfit.studies.robust.parameters import SolverParameters


class SolverOutcome(NamedTuple):
    status: str
    seconds: float = np.nan
    model: Certified | None = None

    @property
    def gap(self) -> float:
        return np.nan if self.model is None else self.model.gap


def timed_solve(solver: str, problem: Problem[KernelSet], params: SolverParameters) -> SolverOutcome:
    """`auto` has no cap. A solver that cannot run gets a status that says why."""
    tol, cap = params.tol, params.time_cap
    if solver == "socp":
        if not socp_is_installed():
            return SolverOutcome("not run: cvxpy is not installed (pip install 'signfit[socp]')")
        if problem.kernels.packed.size > params.socp_max_entries:
            return SolverOutcome("not run: more kernel entries than socp_max_entries")
        return _capped_socp(problem, tol, cap)
    started = time.process_time()
    model, _ = (
        solve_newton(problem, tol) if solver == "auto" else solve_fss(problem, tol, np.inf, deadline=started + cap)
    )
    seconds = time.process_time() - started
    return SolverOutcome(CAPPED if solver == "fss" and model.gap > tol else _status(model, tol), seconds, model)


@cache
def warm_up(dtype: np.dtype, with_socp: bool) -> Problem[KernelSet]:
    """Keep compilation and imports out of the timings. Returns the small problem that served for it."""
    kernels, labels, _ = synthetic_problem(30, 2, "uniform", np.random.default_rng(0))
    problem = Problem(KernelSet(kernels.nominal, kernels.packed.astype(dtype)), labels, 1.0, 1.0, 2.0)
    solve_newton(problem, 1e-10)
    solve_fss(problem, 1e-2, 10)
    IncrementalProducts(problem.kernels, problem.uniform_weights(), 1.0)(labels)
    if with_socp and socp_is_installed():
        solve_socp(problem, 1e-2)
    return problem


def _status(model: Certified, tol: float) -> str:
    return SOLVED if model.gap <= tol else ABOVE_TOL


def _capped_socp(problem: Problem[KernelSet], tol: float, cap: float) -> SolverOutcome:
    # Clarabel's own limit is in wall time, and is checked only between iterations, which can take minutes.
    try:
        run = run_capped(lambda: solve_socp(problem, tol)[0], cap)
    except (RuntimeError, ValueError) as error:
        return SolverOutcome(f"failed: {error}")
    return (
        SolverOutcome(CAPPED, float(cap))
        if run is None
        else SolverOutcome(_status(run.value, tol), run.seconds, run.value)
    )
