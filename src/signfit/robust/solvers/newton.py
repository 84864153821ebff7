"""The `auto` solver: Newton's method on the weights η, around an exact SVM solver.

J(η), the SVM optimum for K(η), is convex. Its gradient is −a/2 with a_l = vᵀK_l v, and its Hessian follows from the
linear system of the free support vectors.
"""

import numpy as np

from signfit.jit import kernel
from signfit.robust.certificate import Certified, certify
from signfit.robust.problem import Problem, coef_bounds
from signfit.robust.projection import norm, project_unit_ball
from signfit.robust.solvers.box_qp import BoxSolution, ZeroSumSolver, principal_block, solve_box_qp
from signfit.robust.solvers.smo import BoxProgram

PASSES_PER_SOLVE = 2
MAX_SOLVES = 200
# The damping of the Hessian is divided by this after a full step, and is at least this much after a shortened one.
_DAMPING_RELIEF, _SMALLEST_DAMPING = 4, 1e-3
# The quadratic model is minimised until its Frank-Wolfe gap, checked every few steps, has fallen to this share.
_MODEL_GAP, _MOST_MODEL_STEPS, _STEPS_PER_CHECK = 1e-4, 2000, 8


def solve_newton(
    problem: Problem, tol: float, max_passes: int = 10_000, start: Certified | None = None
) -> tuple[Certified, int]:
    """Return the best model found and the passes over the kernels. `start` may come from another C or κ."""
    bounds = coef_bounds(problem.labels, problem.C)
    eta, coef = _starting_point(problem, start)
    best: Certified | None = None
    origin, direction, lowest, length, damping = eta, np.zeros(len(eta)), np.inf, 1.0, 0.0
    passes = 0
    while True:
        matrix = problem.kernels.effective(eta)
        program = BoxProgram(matrix, problem.labels, *bounds)
        solution = solve_box_qp(program, _best_multiple(coef, matrix, problem.labels, problem.C))
        current = certify(problem, solution.x, eta)
        passes += PASSES_PER_SOLVE
        if best is None or current.gap < best.gap:
            best = current
        out_of_passes = passes + PASSES_PER_SOLVE > min(max_passes, PASSES_PER_SOLVE * MAX_SOLVES)
        if best.gap <= tol or out_of_passes or problem.is_certain or problem.p == np.inf:
            return best, passes

        quadratic_forms = current.products @ current.coef
        value = current.coef @ problem.labels - (quadratic_forms[0] + eta @ quadratic_forms[1:]) / 2
        if value < lowest or (current is best and value <= lowest * (1 + 1e-12)):
            # A step that had to be cut back shows a kink in J, which the Hessian does not see.
            damping = damping / _DAMPING_RELIEF if length == 1 else max(damping, _SMALLEST_DAMPING) / length
            origin, lowest, length, coef = eta, value, 1.0, solution.x
            direction = _newton_target(problem, current, matrix, solution, damping) - eta
        else:
            length /= 2
        if length * np.abs(direction).max() <= 1e-14 * problem.kappa:
            return best, passes
        eta = _on_sphere(origin + length * direction, problem)


def _on_sphere(eta: np.ndarray, problem: Problem) -> np.ndarray:
    # J never rises with a weight, so the optimum is on the boundary.
    length = norm(eta, problem.p)
    return eta * (problem.kappa / length) if length > 0 else problem.uniform_weights()


def _starting_point(problem: Problem, start: Certified | None) -> tuple[np.ndarray, np.ndarray]:
    if start is None:
        return problem.uniform_weights(), np.zeros(problem.kernels.size)
    if problem.kernels.n_base == 0:
        return start.eta[:0], start.coef
    eta = problem.uniform_weights() if problem.p == np.inf else _on_sphere(start.eta, problem)
    return eta, start.coef


@kernel
def _best_multiple(coef: np.ndarray, matrix: np.ndarray, labels: np.ndarray, C: float) -> np.ndarray:
    """Rescale a warm start, since α shrinks as the kernel grows. Variables at C stay there."""
    largest = total = square = 0.0
    for i in range(len(coef)):
        largest, total = max(largest, abs(coef[i])), total + coef[i] * labels[i]
    if largest == 0 or largest == C:
        return coef
    for i in range(len(coef)):
        if coef[i] != 0:
            square += coef[i] * _row_times(matrix, i, coef)
    scale, result = total / square if square > 0 else np.inf, np.empty(len(coef))
    for i in range(len(coef)):
        result[i] = coef[i] * scale if scale * largest <= C else coef[i] / largest * C
    return result


def _newton_target(
    problem: Problem, current: Certified, matrix: np.ndarray, solution: BoxSolution, damping: float
) -> np.ndarray:
    """The minimiser of J's quadratic model. It works in x = η/κ, with the largest entry of the gradient scaled to 1."""
    count = problem.kernels.n_base
    descent = problem.kappa * (current.products[1:] @ current.coef) / 2
    if (steepest := descent.max()) <= 0:
        return current.eta
    hessian = np.zeros((count, count))
    (free,) = ((solution.x != 0) & (np.abs(solution.x) < problem.C)).nonzero()
    if len(free) > 1:
        solver = solution.solver or ZeroSumSolver(principal_block(matrix, free))
        columns = problem.kappa * current.products[1:, free].T
        responses, _ = solver.solve(columns)
        hessian = columns.T @ (responses / (2 * steepest))
        hessian = hessian + hessian.T
    hessian.flat[:: count + 1] += damping + 1e-10
    x = current.eta / problem.kappa
    linear = descent / steepest + hessian @ x
    if problem.p == 1:
        # The weights sum to 1, so an upper bound of 2 never binds.
        return problem.kappa * solve_box_qp(BoxProgram(hessian, linear, np.zeros(count), np.full(count, 2.0)), x).x
    return problem.kappa * _minimise_on_ball(hessian, linear, x, problem.p, problem.q)


@kernel
def _minimise_on_ball(hessian: np.ndarray, linear: np.ndarray, start: np.ndarray, p: float, q: float) -> np.ndarray:
    """Accelerated projected gradient with restarts, for min ½ xᵀ hessian x − linearᵀx over x ≥ 0, ‖x‖_p ≤ 1."""
    count = len(start)
    # The largest absolute row sum bounds the Hessian's eigenvalues.
    curvature = 1e-3
    for i in range(count):
        row = 0.0
        for j in range(count):
            row += abs(hessian[i, j])
        curvature = max(curvature, row)
    x, ahead, trial = start.copy(), start.copy(), np.empty(count)
    momentum, first_gap = 1.0, 0.0
    for step in range(_MOST_MODEL_STEPS):
        if step % _STEPS_PER_CHECK == 0:
            gained = 0.0
            for i in range(count):
                trial[i] = linear[i] - _row_times(hessian, i, x)
                gained += trial[i] * x[i]
            gap = norm(trial, q) - gained
            first_gap = gap if step == 0 else first_gap
            if gap <= _MODEL_GAP * first_gap + 1e-15:
                break
        for i in range(count):
            trial[i] = ahead[i] + (linear[i] - _row_times(hessian, i, ahead)) / curvature
        new = project_unit_ball(trial, p)
        overshoot = 0.0
        for i in range(count):
            overshoot += (ahead[i] - new[i]) * (new[i] - x[i])
        momentum = 1.0 if overshoot > 0 else momentum + 1
        for i in range(count):
            ahead[i] = new[i] + (momentum - 1) / (momentum + 2) * (new[i] - x[i])
        x = new
    return x


@kernel(fastmath=True)
def _row_times(matrix: np.ndarray, row: int, vector: np.ndarray) -> float:
    total = 0.0
    for j in range(len(vector)):
        total += matrix[row, j] * vector[j]
    return total
