"""Solve one problem at one C after another, each from the solution before."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from signfit.linear.base import SignConstrainedModel
from signfit.linear.certificate.together import certify_least_squares
from signfit.linear.fit import Solution, check_settings, dual_exponent, solve
from signfit.linear.problem import Problem
from signfit.linear.solvers.auto import null_model
from signfit.linear.solvers.auto.coordinate_descent import WorkingSetSolver, covariance, suits_path
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.interface import Iterate, Settings
from signfit.linear.threads import in_worker, stop_if_cancelled
from signfit.linear.training_set import TrainingSet

SHORTEST_PATH = 3
"""With fewer values, a Gram matrix that is kept between them may not pay."""
LEAST_BATCH, MOST_BATCH = 4, 15
"""So many points are certified from the same two passes over X. Within that, their scores take no more room than X."""


def _start_from(solution: Solution, old: Problem, new: Problem) -> Iterate:
    exponent = 1.0 if math.isinf(new.C) else dual_exponent(old.penalty.value(solution.coef), solution.objective)
    return Iterate(solution.coef, solution.intercept, (new.cost[0] / old.cost[0]) ** exponent * solution.dual, 0)


class _Follower:
    """Each method solves the next problem, or problems. What a quick one cannot certify goes to `in_general`."""

    def __init__(self, model: SignConstrainedModel, posed: Problem) -> None:
        self._options = {name: getattr(model, name) for name in ("solver", "tol", "max_iter", "batch_size", "update")}
        self._posed, self._tol, self._max_passes = posed, model.tol, check_settings(**self._options)
        self._aim = Incumbent(posed, Settings(model.tol)).target
        self._seed = model._draw_seed()
        self._watch = (lambda _: stop_if_cancelled()) if in_worker() else None
        self._working_set: WorkingSetSolver | None = None
        self._last: tuple[Solution, Problem] | None = None

    def in_general(self, problem: Problem) -> Solution:
        start, self._working_set = None if self._last is None else _start_from(*self._last, problem), None
        self._last = solve(problem, **self._options, seed=self._seed, start=start, callback=self._watch), problem
        return self._last[0]

    def _accept(self, solution: Solution, problem: Problem) -> Solution:
        if np.isfinite(solution.objective):
            self._last = solution, problem
        return solution if solution.gap <= self._tol else self.in_general(problem)

    def on_working_set(self, problem: Problem) -> Solution:
        if self._working_set is None:
            start = null_model(problem)[0] if self._last is None else self._last[0].as_start()
            self._working_set = WorkingSetSolver(problem, start, self._watch)
        coef, intercept, proof, passes = self._working_set.solve(problem, self._tol, self._max_passes / 2, self._aim)
        model = Iterate(coef, intercept, proof.dual, min(passes, self._max_passes))
        return self._accept(Solution.of(problem, model, proof), problem)

    def by_covariances(self, Cs: Sequence[float]) -> Iterator[Solution]:
        posed, path = self._posed, covariance.CovariancePath(self._posed)
        batch = min(max(posed.X.size // posed.n // 3, LEAST_BATCH), MOST_BATCH)
        for first in range(0, len(Cs), batch):
            stop_if_cancelled()
            problems = [posed.with_C(C) for C in Cs[first : first + batch]]
            models = [path.solve(problem.C, self._aim) for problem in problems]
            proofs = certify_least_squares(problems, models, tol=self._tol)
            for problem, (coef, intercept), proof in zip(problems, models, proofs, strict=True):
                yield self._accept(Solution.of(problem, Iterate(coef, intercept, proof.dual, 1), proof), problem)


def follow(model: SignConstrainedModel, data: TrainingSet, k: int, Cs: Sequence[float]) -> Iterator[Solution]:
    """The certified solutions of problem k of `data`, with the settings of `model`. Never warns: read each `gap`.

    `data` is posed at a finite C, and `Cs` rise.
    """
    posed, finite = data.problems[k], [C for C in Cs if math.isfinite(C)]
    follower, keeps_state = _Follower(model, posed), model.solver == "auto" and len(finite) >= SHORTEST_PATH
    if keeps_state and covariance.supports(posed):
        yield from follower.by_covariances(finite)
    else:
        method = follower.on_working_set if keeps_state and suits_path(posed) else follower.in_general
        yield from (method(posed.with_C(C)) for C in finite)
    yield from (follower.in_general(data.at(C).problems[k]) for C in Cs[len(finite) :])
