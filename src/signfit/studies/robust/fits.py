"""The methods that the robust SVM's studies compare, fitted on splits of the items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from signfit.errors import InputError
from signfit.robust.certificate import Certified
from signfit.robust.kernel_set import KernelSet
from signfit.robust.kernel_subset import KernelSubset, by_pair
from signfit.robust.prediction import mean_weight, sample_weights
from signfit.robust.problem import Problem
from signfit.robust.solvers.box_qp import principal_block
from signfit.robust.solvers.chance import EntryStatistics, entry_statistics, mean_kernel_weights, solve_grid
from signfit.robust.solvers.newton import solve_newton
from signfit.robust.synthetic import NOISE_LAWS, SyntheticProblem, synthetic_problem
from signfit.studies.base import Row, generator
from signfit.studies.robust.parameters import SolverParameters, SyntheticParameters, TrialParameters
from signfit.studies.robust.scoring import Predictions


class Fit(NamedTuple):
    coef: np.ndarray
    intercept: float
    weights: np.ndarray
    """Of the nominal and the base kernels, in the method's effective kernel."""
    gap: float = np.nan
    violation: float = np.nan
    is_unperturbed: bool = False
    """Whether it was trained on the nominal SVM's own kernel."""

    @classmethod
    def of(cls, model: Certified, eta: np.ndarray, method: str) -> "Fit":
        weights = np.concatenate(([1.0], eta))
        return cls(model.coef, model.intercept, weights, model.gap, is_unperturbed=method == "nominal")


@dataclass(frozen=True)
class Items:
    """All items of one two-class problem."""

    kernels: KernelSet
    labels: np.ndarray
    unperturbed: np.ndarray | None = None
    """The nominal SVM's kernel, where the centre of the uncertainty set is another."""

    # Each entry of these depends on its own pair of items alone, so all splits can share them.
    @cached_property
    def entries(self) -> np.ndarray:
        return by_pair(self.kernels)

    @cached_property
    def statistics(self) -> EntryStatistics:
        return entry_statistics(self.kernels)

    @cached_property
    def base_sum(self) -> np.ndarray:
        return self.kernels.weighted_sum(np.ones(self.kernels.n_base))


class Split:
    """Training and test items. Methods are fitted on the first and scored on the second."""

    def __init__(self, items: Items, test: np.ndarray) -> None:
        self._items, self._test, self._train = items, test, np.delete(np.arange(len(items.labels)), test)
        self.kernels = KernelSubset(items.kernels.nominal, items.entries, self._train)
        self.labels = items.labels[self._train]
        self._plain = items.kernels.nominal if items.unperturbed is None else items.unperturbed

    @cached_property
    def statistics(self) -> EntryStatistics:
        return EntryStatistics(*(principal_block(matrix, self._train) for matrix in self._items.statistics))

    @cached_property
    def packed_kernels(self) -> KernelSet:
        """A copy of the training items' kernels, as the paper's solvers take them."""
        return self._items.kernels.subset(self._train)

    @cached_property
    def _base_sum(self) -> np.ndarray:
        return principal_block(self._items.base_sum, self._train)

    def problem(self, method: str, C: float, kappa: float, p: float) -> tuple[Problem, np.ndarray | None]:
        """The problem of `robust`, `nominal` or `mean_kernel`, and the last two's fixed η."""
        if method == "robust":
            return Problem(self.kernels, self.labels, C, kappa, p), None
        count = self.kernels.n_base
        if method == "mean_kernel":
            weight = mean_weight(count, kappa, p)
            matrix = weight * self._base_sum
            matrix += self.kernels.nominal
        else:
            matrix, weight = principal_block(self._plain, self._train), 0.0
        certain = KernelSet(matrix, self._items.kernels.packed[:0])
        return Problem(certain, self.labels, C, 0.0, p), np.full(count, weight)

    def fit_grid(
        self, method: str, costs: Sequence[float], epsilons: Sequence[float], params: SolverParameters
    ) -> list[Fit]:
        """One fit for each C, in falling order; for `chance`, one for each C and ε, with ε varying fastest."""
        return self._chance_grid(costs, epsilons) if method == "chance" else list(self._path(method, costs, params))

    def _path(self, method: str, costs: Sequence[float], params: SolverParameters) -> Iterator[Fit]:
        problem, fixed = self.problem(method, costs[0], params.kappa, params.p)
        model, largest = None, np.inf
        for C in costs:
            # A solution inside a smaller box is that box's solution too.
            if largest > C:
                at_cost = Problem(problem.kernels, self.labels, C, problem.kappa, problem.p)
                model, _ = solve_newton(at_cost, params.tol, start=model)
                fit, largest = Fit.of(model, model.eta if fixed is None else fixed, method), np.abs(model.coef).max()
            yield fit

    def _chance_grid(self, costs: Sequence[float], epsilons: Sequence[float]) -> list[Fit]:
        coefs, intercepts, violations, order = solve_grid(self.statistics, self.labels, costs, epsilons)
        weights = mean_kernel_weights(self.kernels.n_base)
        distinct = [
            Fit(coef, intercept, weights, np.nan, violation)
            for coef, intercept, violation in zip(coefs, intercepts.tolist(), violations.tolist(), strict=True)
        ]
        return [distinct[row] for row in order.tolist()]

    def predict(self, fits: Sequence[Fit]) -> Predictions:
        """One pass over the test items' kernels serves all the fits."""
        distinct = {id(fit): fit for fit in fits}
        position = {key: index for index, key in enumerate(distinct)}
        order = np.array([position[id(fit)] for fit in fits])
        coefs, intercepts, weights, _, _, is_unperturbed = map(np.array, zip(*distinct.values(), strict=True))
        responses = self.kernels.responses(self._test, coefs)
        trained = (responses @ weights[:, :, None])[..., 0]
        trained[is_unperturbed] = coefs[is_unperturbed] @ self._plain[self._test[:, None], self._train].T
        weight_sums = weights.sum(axis=1, keepdims=True)
        return Predictions(responses, trained, intercepts[:, None], weight_sums, order, self._items.labels[self._test])


def stratified_folds(labels: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    order = rng.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    return [np.sort(order[fold::count]) for fold in range(count)]


def draw_problem(
    params: SyntheticParameters, noise: str, repeat: int, per_class: int, n_kernels: int
) -> SyntheticProblem:
    """Studies that share a seed and sizes share their data sets."""
    rng = generator(params.seed, NOISE_LAWS.index(noise), repeat)
    fewest, most = params.dimensions
    return synthetic_problem(per_class, n_kernels, noise, rng, (fewest, most))


class Trial(NamedTuple):
    """One synthetic data set, ready for cross-validation."""

    noise: str
    repeat: int
    dimension: int
    items: Items
    folds: list[np.ndarray]
    draws: np.ndarray
    """The weights η of the test kernels."""

    @property
    def columns(self) -> Row:
        return {"task": self.noise, "repeat": self.repeat, "dimension": self.dimension}


def synthetic_trials(params: TrialParameters, repeats: range, kappa: float) -> Iterator[Trial]:
    """One for each noise law and repeat, with test kernels from the uncertainty set of radius `kappa`."""
    if params.folds > params.per_class:
        raise InputError(f"folds is {params.folds}, and must not exceed per_class ({params.per_class}).")
    for noise, repeat in product(params.noise, repeats):
        kernels, labels, dimension = draw_problem(params, noise, repeat, params.per_class, params.n_kernels)
        rng = generator(params.seed, repeat)
        folds = stratified_folds(labels, params.folds, rng)
        draws = sample_weights(kernels.n_base, kappa, params.p, params.n_draws, rng)
        yield Trial(noise, repeat, dimension, Items(kernels, labels), folds, draws)
