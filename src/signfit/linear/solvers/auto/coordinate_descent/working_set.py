"""Solve on the few columns that matter, and let the certificate find those that were missed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from signfit.linear.certificate import Certificate, certify
from signfit.linear.penalty import Terms
from signfit.linear.problem import Problem
from signfit.linear.solvers.auto.coordinate_descent.newton import ProximalNewton
from signfit.linear.solvers.auto.coordinate_descent.quadratic import Subproblem
from signfit.linear.solvers.auto.coordinate_descent.violation import error_norms, movable_terms, penalty_at
from signfit.linear.solvers.interface import Iterate

WATCHED, LIKELY = 0.75, 0.95
"""The shares of its L1 threshold above which the pull expected on a column has it watched, and taken into a step."""
LEAST_GROWTH = 100
"""A round may add this many columns to the working set, or twice as many as have a weight."""
ROUGH_ACCURACY = 0.03
"""The relative gap to which a working set is solved while it is known to be incomplete."""
LONGEST_STRIDE = 2.0
"""After a larger step in C, the last working set says little about the next."""
MAX_TIGHTENINGS = 4


class Result(NamedTuple):
    coef: np.ndarray
    intercept: float
    proof: Certificate
    passes: int


class WorkingSetSolver:
    """Solves a smooth problem at one C after another, each from the solution before. Only C may differ."""

    def __init__(self, problem: Problem, start: Iterate, callback: Callable[[float], None] | None = None) -> None:
        """`start` is feasible. `callback` is told of each further number of passes."""
        self._passes, self._callback = 0.0, callback
        self._newton = ProximalNewton(problem, self._count)
        (l1, l2, low, high), reach = movable_terms(problem), np.inf if problem.fit_intercept else 0.0
        coef = np.clip(start.coef, low, high)
        intercept = start.intercept + float((start.coef - coef) @ problem.columns.mean)
        scores = problem.scores(coef, intercept)
        self._newton.move_to(scores, self._newton.total(scores))

        # In these arrays the intercept comes first, and column j has position j + 1.
        self._terms = Terms(np.append(0.0, l1), np.append(0.0, l2), np.append(-reach, low), np.append(reach, high))
        self._norms = np.append(np.sqrt(problem.n), error_norms(problem))
        self._coef = np.append(intercept + self._newton.design.shift @ coef, coef)
        self._known_pull = np.full(problem.d + 1, np.nan)

        self._sides = (high > 0).astype(np.float64), -(low < 0).astype(np.float64)
        self._watched_above = WATCHED * l1
        self._is_always_watched = (l1 == 0) & (low < high)
        self._earlier: list[tuple[float, np.ndarray]] = []
        """The last two values of C, each with Xᵀα at its solution."""
        self._before_last: tuple[np.ndarray, np.ndarray] | None = None
        """The weights and the scores of the solution before the last."""

    def _count(self, passes: float) -> None:
        self._passes += passes
        if self._callback is not None:
            self._callback(passes)

    def _expected_pull(self, problem: Problem) -> np.ndarray:
        """Xᵀα at the solution. For the lasso it is piecewise linear in C, so the last two solutions predict it."""
        if not self._earlier:
            return self._full_pull(problem)
        (older_C, older), (last_C, last) = self._earlier[0], self._earlier[-1]
        if not older_C < last_C < problem.C:
            return last * (problem.C / last_C)
        return last + (last - older) * ((problem.C - last_C) / (last_C - older_C))

    def _full_pull(self, problem: Problem) -> np.ndarray:
        """Xᵀα at the present weights. It also ends the drift that steps on a model alone allow."""
        newton = self._newton
        newton.move_to(newton.scores, newton.total_loss)
        self._count(1)
        pull = problem.combine(newton.dual) - newton.design.shift * newton.dual.sum()
        self._known_pull[1:] = pull
        return problem.C * pull

    def _inward(self, pull: np.ndarray, columns: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        """The pull on a weight at 0 in a direction that its bounds allow."""
        return np.maximum(*(pull[columns] * side[columns] for side in self._sides))

    def _choose(self, pull: np.ndarray) -> tuple[np.ndarray, bool]:
        """The next working set, and whether it has room for all the columns that seem to need a weight."""
        l1, inward, is_chosen = self._terms.l1[1:], self._inward(pull), self._coef[1:] != 0
        room = max(LEAST_GROWTH, 2 * int(np.count_nonzero(is_chosen)))
        is_chosen |= self._is_always_watched
        if self._newton.store.hessian is not None:
            is_chosen[self._newton.store.hessian.columns] = True
        candidates, is_complete = ((inward > self._watched_above) & ~is_chosen).nonzero()[0], True
        if candidates.size > room:
            urgency = (inward[candidates] - l1[candidates]) / self._norms[candidates + 1]
            candidates, is_complete = candidates[np.argpartition(-urgency, room)[:room]], (urgency > 0).sum() <= room
        is_chosen[candidates] = True
        return is_chosen.nonzero()[0], bool(is_complete)

    def _solve_on(self, problem: Problem, columns: np.ndarray, expected_pull: np.ndarray, accuracy: float) -> bool:
        newton, positions = self._newton, np.append(0, columns + 1)
        l1, l2, low, high = (array[positions] for array in self._terms)
        terms = Terms(l1 / problem.C, l2 / problem.C, low, high)
        state = Subproblem(self._coef[positions], self._known_pull[positions], np.empty(positions.size), terms)
        is_likely = np.append(True, self._inward(expected_pull, columns) > LIKELY * l1[1:])
        converged = newton.minimise(columns, state, self._norms[positions], accuracy, is_likely)
        self._coef[positions] = state.coef
        self._known_pull.fill(np.nan)
        if newton.is_quadratic:
            self._known_pull[positions] = state.pull
        return converged

    def _extrapolate(self, problem: Problem) -> None:
        """Go on along the line through the last two solutions, if that lowers the objective."""
        newton, earlier = self._newton, self._before_last
        self._before_last = self._coef.copy(), newton.scores
        scores, total = newton.scores, newton.total_loss
        if earlier is not None and self._earlier[0][0] < self._earlier[-1][0] < problem.C:
            older_C, last_C = self._earlier[0][0], self._earlier[-1][0]
            reach = min(np.log(problem.C / last_C) / np.log(last_C / older_C), 1.0)
            moving = np.append(0, (self._coef[1:] != earlier[0][1:]).nonzero()[0] + 1)
            coef, terms = self._coef[moving], Terms(*(array[moving] for array in self._terms))
            line = coef + reach * (coef - earlier[0][moving])
            guess = np.clip(np.where((line * coef > 0) | (terms.l1 == 0), line, 0.0), terms.low, terms.high)
            further = newton.design.products(moving[1:] - 1, (guess - line)[1:])
            further += (1 + reach) * scores - reach * earlier[1]
            added_penalty = (penalty_at(terms, guess) - penalty_at(terms, coef)) / problem.C
            if (lower := newton.total(further)) + added_penalty < total:
                self._coef[moving], scores, total = guess, further, lower
        newton.move_to(scores, total)

    def _certify(self, problem: Problem, tol: float) -> Result:
        coef = self._coef[1:] + 0.0
        intercept = float(self._coef[0] - self._newton.design.shift @ coef)
        self._count(1)
        proof = certify(problem, coef, intercept, problem.C * self._newton.dual, tol=tol)
        return Result(coef, intercept, proof, int(self._passes))

    def _grow(self, problem: Problem, pull: np.ndarray, accuracy: float, max_passes: float) -> np.ndarray:
        """Solve roughly on ever larger working sets until one has room for all. Returns the pull at that point."""
        while self._passes < max_passes / 2:
            (columns, is_complete), support = self._choose(pull), np.count_nonzero(self._coef)
            if is_complete:
                break
            self._solve_on(problem, columns, pull, max(ROUGH_ACCURACY, accuracy))
            pull = self._full_pull(problem)
            if np.count_nonzero(self._coef) <= 1.1 * support:
                break
        return pull

    # A step that overflows fails its line search.
    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def solve(self, problem: Problem, tol: float, max_passes: float, aim: float | None = None) -> Result:
        """The best that it reaches, which may be above `tol`. It tries for the smaller gap `aim`, if that is given."""
        self._passes, accuracy, tightenings = 0.0, max(tol if aim is None else aim, 1e-14), 0
        pull = self._expected_pull(problem)
        if self._earlier and not self._newton.is_quadratic:
            self._extrapolate(problem)
        if not self._earlier or LONGEST_STRIDE * self._earlier[-1][0] < problem.C:
            pull = self._grow(problem, pull, accuracy, max_passes)
        while tightenings <= MAX_TIGHTENINGS:
            (columns, _), before = self._choose(pull), self._coef.copy()
            converged = self._solve_on(problem, columns, pull, accuracy)
            result = self._certify(problem, tol)
            is_certified = result.proof.gap <= tol
            if result.proof.gap <= (tol if aim is None else aim) or not converged or self._passes >= max_passes:
                break
            pull = self._full_pull(problem)
            is_missed = self._inward(pull) > self._terms.l1[1:]
            is_missed[columns] = False
            if not is_missed.any() or np.array_equal(before, self._coef):
                if is_certified:
                    break
                tightenings += 1
                accuracy /= 5**tightenings
        self._earlier = [*self._earlier[-1:], (problem.C, result.proof.unprojected)]
        return result
