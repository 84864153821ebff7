"""Dual ascent for the multiclass hinges: one row at a time, with shrinking of both rows and classes.

Each step is followed by the penalty's primal map. A weight with too little ridge of its own gets a proximal term, whose
centre trails it, and the intercepts are the multipliers of an augmented Lagrangian.
"""

import math

import numpy as np

from signfit.linear.losses import MulticlassLoss
from signfit.linear.problem import Problem
from signfit.linear.rows import fill_weighted_norms
from signfit.linear.solvers.auto.incumbent import Incumbent
from signfit.linear.solvers.auto.multiclass import sweeps
from signfit.linear.solvers.auto.multiclass.budget import Budget
from signfit.linear.solvers.interface import Iterate

# The constants were chosen on MNIST and on normal features with 5 to 100 classes, for C from 1 to 10,000.
MAX_STIFFNESS = 5.0
"""The proximal term keeps a typical dual variable times Σⱼ xᵢⱼ² / ridgeⱼ below this."""
TRAILING = 0.4
"""The share of the way to the weights that the proximal centre goes after each sweep. The whole way oscillates."""
INTERCEPT_PENALTY = 0.1
"""As a share of the rows' mean stiffness."""
GAP_REDUCTION = 0.1
"""All rows are looked at again once the rows in play have cut their part of the gap to this share."""
SLACK_SHARE = 0.5
"""A rival is dropped when it trails by more than this share of the last sweep's worst violation."""
RELAXATION = 1.5
"""Any factor below 2 on the step still ascends. This one saved a quarter of the time on MNIST and on 100 classes."""


class _Ascent:
    def __init__(self, problem: Problem, start: Iterate) -> None:
        assert isinstance(problem.loss, MulticlassLoss)
        self.problem, penalty, classes = problem, problem.penalty, problem.dual_shape[1]
        pull = problem.combine(start.dual) if start.dual.any() else np.zeros(problem.coef_shape)
        self.is_proximal = problem.stiffness > MAX_STIFFNESS
        signs = penalty.signs if penalty.is_signed_ridge and not self.is_proximal else penalty.signs[:0]
        coef, inverse_ridge = start.coef.copy(), np.empty(pull.shape)
        self.weights = sweeps.Weights(coef, pull, penalty.l1, inverse_ridge, penalty.low, penalty.high, signs)
        self.intercepts = sweeps.Intercepts(np.zeros(classes) + start.intercept, start.dual.sum(axis=0), 0.0)
        self.examples = sweeps.Examples(
            labels=problem.y,
            cost=problem.cost,
            stiffness=np.empty(problem.n),
            offset=np.empty((0, classes)) if problem.offset is None else problem.offset,
            dual=start.dual.copy(),
            rivals=np.empty((problem.n, classes - 1), np.uint32),
            rival_counts=np.empty(problem.n, np.int64),
            top_k=int(problem.loss.top_k),
        )
        self.scratch = sweeps.Scratch(np.empty(classes), np.empty(classes), np.empty(classes, np.int64))
        self.slack, self.dual_size = math.inf, float(problem.cost.mean())
        if not self.is_proximal:
            self._set_ridge(penalty.l2)
            return
        # The proximal term's curvature, and that times its centre, which is part of `pull`.
        self.proximal, self.anchor = np.zeros(pull.shape), np.zeros(pull.shape)
        self._set_proximal(self._typical_dual() or self.dual_size * (MAX_STIFFNESS / problem.stiffness or 1.0))

    def _set_ridge(self, ridge: np.ndarray) -> None:
        problem, stiffness = self.problem, self.examples.stiffness
        np.divide(1.0, ridge, out=self.weights.inverse_ridge)
        sweeps.map_weights(self.weights)
        fill_weighted_norms(problem.rows, self.weights.inverse_ridge.max(axis=0), stiffness)
        if problem.fit_intercept:
            self.intercepts = self.intercepts._replace(penalty=INTERCEPT_PENALTY * float(stiffness.mean()) or 1.0)
        np.maximum(stiffness / RELAXATION + self.intercepts.penalty, 1e-6 / problem.cost, out=stiffness)

    def _typical_dual(self) -> float:
        own = self.examples.dual[np.arange(self.problem.n), self.problem.y]
        return float(own.sum()) / max(int(np.count_nonzero(own)), 1)

    def _set_proximal(self, dual_size: float) -> None:
        """Raise each ridge to what dual variables of this size call for, without moving the weights."""
        problem, self.dual_size = self.problem, dual_size
        squares = problem.columns.norms**2 / problem.n
        least = np.where(squares > 0, dual_size * np.count_nonzero(squares) * squares / MAX_STIFFNESS, 1e-100)
        proximal = np.maximum(least - problem.penalty.l2, 0.0)
        self._move_anchor((proximal - self.proximal) * self.weights.coef)
        self.proximal = proximal
        self._set_ridge(problem.penalty.l2 + proximal)

    def _move_anchor(self, change: np.ndarray) -> None:
        self.anchor += change
        self.weights.pull[:] += change

    def retune(self) -> None:
        if self.is_proximal and (size := self._typical_dual()) and not 2 / 3 < size / self.dual_size < 3 / 2:
            self._set_proximal(size)

    def improve(self, scores: np.ndarray, goal: float, max_passes: float, rng: np.random.Generator) -> float:
        """Sweep the rows in play until their part of the gap is below `goal`. Returns the work, in passes."""
        problem, examples = self.problem, self.examples
        sweeps.choose_rivals(examples, scores, self.scratch, self.slack)
        order, passes, gap = np.flatnonzero(examples.rival_counts), 0.0, math.inf
        while order.size and gap > goal and passes < max_passes:
            rng.shuffle(order)
            work, gap, worst = sweeps.sweep(
                problem.rows, self.weights, self.intercepts, examples, self.scratch, order, self.slack
            )
            self.slack = SLACK_SHARE * worst
            passes += (work + 100) / examples.dual.size
            order = order[examples.rival_counts[order] > 0]
            if problem.fit_intercept:
                gap += float(np.abs(self.intercepts.imbalance).sum())
            if self.is_proximal:
                self._move_anchor(TRAILING * (self.proximal * self.weights.coef - self.anchor))
                sweeps.map_weights(self.weights)
        return passes


def run_dual_ascent(best: Incumbent, start: Iterate, budget: Budget) -> None:
    """Improve `best` from a feasible start, while the goal seems within the budget."""
    problem, ascent = best.problem, _Ascent(best.problem, start)
    rng = np.random.default_rng(best.settings.seed)
    coef, intercept, dual = ascent.weights.coef, ascent.intercepts.multiplier, ascent.examples.dual
    scores, goal = problem.scores(coef, intercept), 0.03 * best.objective
    while not best.finished and budget.allows_more():
        goal = max(goal, 0.5 * best.target * (best.lower_bound or 0.1 * best.objective))
        passes = ascent.improve(scores, goal, budget.next_round(), rng) + 0.5
        del scores
        is_exact = not (ascent.is_proximal or problem.fit_intercept)
        scores = problem.scores(coef, intercept)
        objective = best.offer_model(coef, intercept, scores)
        best.offer_dual(dual, ascent.weights.pull.copy() if is_exact else None)
        best.offer_stretched(coef, intercept, scores, objective)
        ascent.retune()
        budget.spend(passes, best.gap)
        goal = GAP_REDUCTION * (objective - best.lower_bound)
