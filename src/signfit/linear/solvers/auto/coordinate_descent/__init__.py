"""Smooth losses with an L1 penalty: proximal Newton steps on a working set, each solved by coordinate descent.

The working sets and the stop on the duality gap follow Massias, Gramfort and Salmon, "Celer" (2018). The steps on a
stored Gram matrix are the covariance updates of Friedman, Hastie and Tibshirani, "Regularization paths for generalized
linear models via coordinate descent" (2010).
"""

import numpy as np

from signfit.linear.problem import Problem
from signfit.linear.solvers.auto.coordinate_descent.working_set import WorkingSetSolver
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.interface import Iterate

MAX_COLUMNS_WITHOUT_L1 = 500
"""Such columns are always in the working set. Where there are more, the general methods are quicker."""


def suits_path(problem: Problem) -> bool:
    """Whether a `WorkingSetSolver` is the quickest way along C. Its stored Hessian then pays even without L1."""
    is_smooth = not problem.multiclass and problem.loss.is_smooth and np.inf > problem.C
    return is_smooth and int(np.count_nonzero(problem.penalty.l1 == 0)) <= MAX_COLUMNS_WITHOUT_L1


def supports(problem: Problem) -> bool:
    return problem.penalty.has_l1 and suits_path(problem)


def run_coordinate_descent(best: Incumbent, start: Iterate) -> None:
    """Improve `best` from a feasible start, until it is finished or the method stalls."""
    problem = best.problem
    solver = WorkingSetSolver(problem, start, best.count)
    result = solver.solve(problem, 0.99 * best.settings.tol, (best.settings.max_iter - best.passes) / 2, best.target)
    best.offer_model(result.coef, result.intercept, problem.scores(result.coef, result.intercept))
    best.offer_dual(result.proof.dual, result.proof.unprojected)
