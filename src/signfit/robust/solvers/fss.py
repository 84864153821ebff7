"""The paper's solver: mirror-prox in stages, with the distance scale R halved from one stage to the next."""

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh

from signfit.jit import kernel
from signfit.robust.certificate import Certified, certify, certify_feasible, scores_and_forms
from signfit.robust.incremental_products import IncrementalProducts
from signfit.robust.kernel_set import KernelSet
from signfit.robust.problem import Problem, coef_bounds
from signfit.robust.projection import project_unit_ball, project_zero_sum

# Halving the distance to the optimum divides the gap by this.
_GAP_FALL_PER_STAGE = 4
# A safe step lengthens the next by this factor; an unsafe one is halved and tried again.
_STEP_GROWTH, _LARGEST_STEP_SCALE = 1.1, 1e12
_MOST_POWER_ITERATIONS, _POWER_TOL = 200, 1e-4
# Base kernels of more bytes than this outgrow a core's own cache, so that a pass waits for its data.
_CACHED_BYTES = 4_000_000


class Progress(NamedTuple):
    """The state after one extragradient step."""

    model: Certified
    """On large kernels its bounds are close estimates, until it has been through `certify`."""
    passes: int
    ends_stage: bool


class _Point(NamedTuple):
    """x = η/κ and coef = yα, with the kernels' products and the directions in which each of the two improves."""

    x: np.ndarray
    coef: np.ndarray
    products: np.ndarray
    x_direction: np.ndarray
    coef_direction: np.ndarray


class _SaddleProblem:
    def __init__(self, problem: Problem[KernelSet], coef_curvature: float) -> None:
        self.problem = problem
        self._products: Callable[[np.ndarray], np.ndarray] = problem.kernels.products
        if problem.kernels.packed.nbytes > _CACHED_BYTES:
            self._products = IncrementalProducts(problem.kernels, problem.uniform_weights(), coef_curvature)
        self.bounds = coef_bounds(problem.labels, problem.C)
        self.passes = 0

    def point(self, x: np.ndarray, coef: np.ndarray) -> _Point:
        problem = self.problem
        products = self._products(coef)
        self.passes += 1
        scores, forms = scores_and_forms(products, coef, problem.kappa * x)
        return _Point(x, coef, products, problem.kappa / 2 * forms[1:], problem.labels - scores)

    def move(self, origin: _Point, guide: _Point, x_step: float, coef_step: float) -> _Point:
        return self.point(
            project_unit_ball(origin.x + x_step * guide.x_direction, self.problem.p),
            project_zero_sum(origin.coef + coef_step * guide.coef_direction, *self.bounds),
        )

    def model(self, at: "_Point | _Average") -> Certified:
        return certify_feasible(self.problem, at.coef, self.problem.kappa * at.x, at.products)


class _Average:
    """A stage's weighted mean point. The products are linear in coef, so theirs needs no pass."""

    def __init__(self, like: _Point) -> None:
        self.x, self.coef, self.products = map(np.zeros_like, (like.x, like.coef, like.products))
        self.weight = 0.0

    def add(self, point: _Point, weight: float) -> None:
        self.weight += weight
        share = weight / self.weight
        self.x = self.x + share * (point.x - self.x)
        self.coef = self.coef + share * (point.coef - self.coef)
        # Earlier models hold the old array, so one new one is needed, and no more.
        change = point.products - self.products
        change *= share
        self.products = np.add(change, self.products, out=change)


def solve_fss(
    problem: Problem[KernelSet], tol: float, max_passes: float, printed: bool = False, deadline: float = math.inf
) -> tuple[Certified, int]:
    """Return the best model found and the passes over the kernels. `deadline` is a value of `time.process_time`."""
    steps = printed_steps(problem) if printed else adaptive_steps(problem)
    best, passes, _ = next(steps)
    checks = 0
    while True:
        must_stop = passes + checks + 2 >= max_passes or time.process_time() >= deadline
        if must_stop or best.gap <= tol:
            best, checks = certify(problem, best.coef, best.eta), checks + 1
            if must_stop or best.gap <= tol:
                return best, passes + checks
        model, passes, _ = next(steps)
        if model.gap < best.gap:
            best = model


def adaptive_steps(problem: Problem[KernelSet]) -> Iterator[Progress]:
    """Local constants and a backtracked step scale. A stage ends when its certified gap has fallen far enough."""
    kernels, eta = problem.kernels, problem.uniform_weights()
    matrix = kernels.effective(eta)
    coef_curvature = _largest_eigenvalue(matrix) or 1 / problem.C
    start = problem.labels / (matrix.diagonal().mean() or coef_curvature)
    del matrix
    saddle = _SaddleProblem(problem, coef_curvature)
    saddle.passes += 1
    coef = project_zero_sum(start, *saddle.bounds)
    here = saddle.point(eta / (problem.kappa or 1.0), coef)
    model = saddle.model(here)
    yield Progress(model, saddle.passes, False)

    radius, scale = 2 * float(np.linalg.norm(coef)) or problem.C, 1.0
    while True:
        coupling = problem.kappa * float(np.linalg.norm(here.products[1:]))
        # The paper's R bounds the distance to the optimum from above. Without a floor, coef would stop moving.
        radius = max(radius, coupling / coef_curvature)
        x_step = 1 / (coupling * radius) if coupling > 0 else 1.0
        coef_step = 1 / (coupling / radius + coef_curvature)
        target, average, ends_stage = (model.upper - model.lower) / _GAP_FALL_PER_STAGE, _Average(here), False
        while not ends_stage:
            middle = saddle.move(here, here, scale * x_step, scale * coef_step)
            end = saddle.move(here, middle, scale * x_step, scale * coef_step)
            if _step_is_safe(here, middle, end, scale * x_step, scale * coef_step):
                average.add(middle, scale)
                here, scale = end, min(_STEP_GROWTH * scale, _LARGEST_STEP_SCALE)
                model = min(saddle.model(end), saddle.model(average), key=lambda m: m.upper - m.lower)
                ends_stage = model.upper - model.lower <= target
            else:
                scale /= 2
            yield Progress(model, saddle.passes, ends_stage)
        if model.products is not here.products and not np.array_equal(model.eta, problem.kappa * here.x):
            here = saddle.point(average.x, average.coef)
        radius /= 2


def _step_is_safe(origin: _Point, middle: _Point, end: _Point, x_step: float, coef_step: float) -> bool:
    """The inequality on which the convergence of mirror-prox rests."""
    x_slack = _slack(origin.x, middle.x, end.x, middle.x_direction - origin.x_direction, x_step)
    coef_slack = _slack(origin.coef, middle.coef, end.coef, middle.coef_direction - origin.coef_direction, coef_step)
    return x_slack + coef_slack >= 0


@kernel
def _slack(origin: np.ndarray, middle: np.ndarray, end: np.ndarray, turn: np.ndarray, step: float) -> float:
    """One variable's part of it. `turn` is the change of its direction from `origin` to `middle`."""
    distance = change = 0.0
    for i in range(len(origin)):
        first, second = middle[i] - origin[i], end[i] - middle[i]
        distance += first * first + second * second
        change += turn[i] * second
    return distance / step - 2 * change


def printed_steps(problem: Problem[KernelSet]) -> Iterator[Progress]:
    """The constants of §5.3 and the stage lengths of eq. 16. With a singular K̄ the first stage never ends."""
    kernels = problem.kernels
    largest = max((_largest_eigenvalue(kernels.base(index)) for index in range(kernels.n_base)), default=0.0)
    if largest == 0:
        raise ValueError("The printed step sizes need a base kernel that is not zero. Use fss_steps='adaptive'.")
    coef_curvature = math.sqrt(kernels.n_base) * largest
    saddle = _SaddleProblem(problem, coef_curvature)
    coupling = 2 * problem.C * coef_curvature
    concavity = eigvalsh(kernels.nominal, subset_by_index=(0, 0))[0]
    radius, coef = 2 * problem.C * math.sqrt(kernels.size), np.zeros(kernels.size)
    while True:
        here = saddle.point(np.zeros(kernels.n_base), coef)
        x_step, coef_step = 1 / (coupling * radius), 1 / (coupling / radius + coef_curvature)
        length = (32 * coupling / radius + 16 * coef_curvature) / concavity if concavity > 0 else math.inf
        average = _Average(here)
        while average.weight < length:
            middle = saddle.move(here, here, x_step, coef_step)
            here = saddle.move(here, middle, x_step, coef_step)
            average.add(middle, 1.0)
            yield Progress(saddle.model(average), saddle.passes, average.weight >= length)
        coef, radius = average.coef, radius / 2


def _largest_eigenvalue(matrix: np.ndarray) -> float:
    """By power iteration, which is close enough for a step size."""
    vector, value = np.random.default_rng(0).standard_normal(len(matrix)), 0.0
    for _ in range(_MOST_POWER_ITERATIONS):
        vector = matrix @ (vector / np.linalg.norm(vector))
        previous, value = value, float(np.linalg.norm(vector))
        if value - previous <= _POWER_TOL * value:
            break
    return value
