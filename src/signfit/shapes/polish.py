"""A last Newton step. A duality gap g fixes the weights only to about √g, and the step squares that error."""

from dataclasses import replace

import numpy as np

from signfit.linear.certificate import certify
from signfit.linear.fit import Solution
from signfit.linear.losses.base import SingleScoreLoss
from signfit.linear.problem import Problem

MOST_WORK = 10**9
"""Multiplications. A larger fit stays as the solver left it."""
ROUNDING = 1e-14


def polished(problem: Problem, solution: Solution, tol: float) -> Solution:
    """Weights on their bounds stay there. The step is certified anew, and dropped if it is no better."""
    loss, penalty, coef = problem.loss, problem.penalty, solution.coef.copy()
    free = np.flatnonzero((penalty.low < coef) & (coef < penalty.high))
    work = (problem.n + free.size) * free.size**2
    if not (isinstance(loss, SingleScoreLoss) and loss.is_smooth) or work > MOST_WORK:
        return solution
    slopes, curvature = loss.derivatives(problem.scores(coef, solution.intercept), problem.y)
    features, ridge = np.column_stack([problem.X[:, free], np.ones(problem.n)]), np.append(penalty.l2[free], 0.0)
    hessian = features.T @ ((problem.cost * curvature)[:, None] * features) + np.diag(ridge)
    try:
        step = np.linalg.solve(hessian, (problem.cost * slopes) @ features - ridge * np.append(coef[free], 0.0))
    except np.linalg.LinAlgError:
        return solution
    coef[free] += step[:-1]
    model = replace(solution.as_start(), coef=penalty.project(coef), intercept=solution.intercept + float(step[-1]))
    with np.errstate(over="ignore", invalid="ignore"):
        objective = problem.objective(model.coef, problem.scores(model.coef, model.intercept))
    if not objective <= solution.objective * (1 + ROUNDING):
        return solution
    proof = certify(problem, model.coef, model.intercept, model.dual, tol=tol)
    is_certified = proof.gap <= max(tol, solution.gap)
    return Solution.of(problem, replace(model, n_iter=solution.n_iter), proof) if is_certified else solution
