"""The choice of C and flexibility by cross-validation.

The search walks downhill on a logarithmic lattice, with each fit started from its nearest neighbour. The criterion is
the held-out loss on the scale of a log-likelihood, plus a wide normal prior around the lattice's origin. The prior
matters only in small samples, where held-out losses are mostly noise.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signfit.linear.fit import Solution, solve
from signfit.linear.threads import map_threads
from signfit.shapes.design import Design, Training
from signfit.shapes.folds import Split
from signfit.shapes.posterior import curvatures

Point = tuple[int, int]
"""Steps from the origin, in C and in flexibility."""
ORIGIN = 0.2, 0.3
"""Near the best fixed values for 40 rows of the benchmark's development tables."""
STEP = 3.0, 6.0
PRIOR_STEPS = 1.0, 1.0
"""The prior's standard deviation."""
MOST_STEPS = 12, 4
KEPT_ENTRIES = 10**8
"""The folds' matrices stay in memory between fits if they hold fewer entries than this in all."""


@dataclass(frozen=True, eq=False)
class Choice:
    C: float
    flexibility: float
    results: dict[str, np.ndarray]
    held_out_scores: np.ndarray
    """At the best point of the lattice. NaN for a row that no split holds out."""


class _Fold:
    def __init__(self, training: Training, split: Split, n_folds: int) -> None:
        self.design, self.test = Design(training.take(split[0])), split[1]
        self.test_features = self.design.expand(training.take(self.test).columns)
        self.keeps_matrix = n_folds == 1 or n_folds * split[0].size * self.design.width < KEPT_ENTRIES
        self.solutions: dict[Point, Solution] = {}

    def scores(self, point: Point, C: float, flexibility: float) -> np.ndarray:
        nearest = min(self.solutions, key=lambda other: math.dist(point, other), default=point)
        start = self.solutions[nearest].as_start() if self.solutions else None
        solution = solve(self.design.problem_at(C, flexibility), tol=self.design.training.tol, start=start)
        self.solutions[point] = solution
        if not self.keeps_matrix:
            del self.design.problem
        return self.test_features @ solution.coef + solution.intercept


def _can_be_fitted(training: Training, split: Split) -> bool:
    y = training.y[split[0]]
    return bool(y.size and split[1].size and y.min() < y.max())


def _unit_of_C(training: Training) -> float:
    """With this unit, the lattice suits any scale of y."""
    if training.loss.is_margin:
        return 1.0
    y, weights = training.y, training.weights
    scores = np.full(y.size, training.loss.null_intercept(y, weights))
    return 1 / float(np.average(curvatures(training.loss, scores, y, weights), weights=weights))


class _Search:
    def __init__(self, training: Training, splits: Sequence[Split], given: Sequence[float | None], n_jobs: int | None):
        self.training, self.given, self.n_jobs = training, given, n_jobs
        self.origin = ORIGIN[0] * _unit_of_C(training), ORIGIN[1]
        self.folds = [_Fold(training, split, len(splits)) for split in splits]
        self.rows = np.concatenate([np.empty(0, int), *(fold.test for fold in self.folds)])
        self.scores: dict[Point, np.ndarray] = {}
        self.losses: dict[Point, float] = {}

    def settings(self, point: Sequence[float]) -> tuple[float, float]:
        C, flexibility = (self.given[axis] or self.origin[axis] * STEP[axis] ** point[axis] for axis in (0, 1))
        return C, flexibility

    def criterion(self, point: Point) -> float:
        if any(abs(steps) > most for steps, most in zip(point, MOST_STEPS, strict=True)):
            return math.inf
        loss, y, weights = self.training.loss, self.training.y[self.rows], self.training.weights[self.rows]
        if point not in self.losses:
            by_fold = map_threads(lambda fold: fold.scores(point, *self.settings(point)), self.folds, self.n_jobs)
            self.scores[point] = np.concatenate(by_fold)
            with np.errstate(over="ignore"):
                self.losses[point] = loss.total(self.scores[point], y, weights) / weights.sum()
        # A regression's noise has an unknown scale, which the logarithm profiles out.
        per_row = self.losses[point] if loss.is_margin else 0.5 * math.log(self.losses[point] + 1e-300)
        rows = self.training.weights[np.unique(self.rows)].sum()
        return rows * per_row + 0.5 * sum((steps / sd) ** 2 for steps, sd in zip(point, PRIOR_STEPS, strict=True))

    def line_search(self, point: Point, axis: int) -> tuple[Point, float]:
        """The best point along one axis, and how much further on a parabola through its neighbours has its minimum."""

        def moved(steps: int) -> Point:
            return (point[0] + steps, point[1]) if axis == 0 else (point[0], point[1] + steps)

        for direction in (1, -1):
            while self.criterion(point) > self.criterion(moved(direction)):
                point = moved(direction)
        below, here, above = (self.criterion(moved(steps)) for steps in (-1, 0, 1))
        curvature = below - 2 * here + above
        # Rounded, so that the choice does not follow the last digits of the fits.
        return point, round(0.5 * (below - above) / curvature, 1) if 0 < curvature < math.inf else 0.0


def choose(
    training: Training, splits: Sequence[Split], C: float | None, flexibility: float | None, n_jobs: int | None
) -> Choice:
    """Search for whichever of `C` and `flexibility` is None. Without a usable split, take the origin."""
    search = _Search(training, [split for split in splits if _can_be_fitted(training, split)], (C, flexibility), n_jobs)
    point, beyond, held_out = (0, 0), [0.0, 0.0], np.full(training.y.size, np.nan)
    if search.folds:
        search.criterion(point)
        has_detail = any(fold.design.is_detail.any() for fold in search.folds)
        axes = [axis for axis, is_open in enumerate((C is None, flexibility is None and has_detail)) if is_open]
        for axis in axes:
            point, beyond[axis] = search.line_search(point, axis)
        if len(axes) == 2 and point[1]:
            point, beyond[0] = search.line_search(point, 0)
        held_out[search.rows] = search.scores[point]
    tried = np.array([(*search.settings(other), loss) for other, loss in sorted(search.losses.items())]).reshape(-1, 3)
    results = dict(zip(("C", "flexibility", "held_out_loss"), tried.T, strict=True))
    return Choice(*search.settings(np.add(point, beyond).tolist()), results, held_out)
