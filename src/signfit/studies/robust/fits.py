"""The methods that the robust SVM's studies compare, and their errors on test items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from signfit.errors import InputError
from signfit.robust.certificate import Certified
from signfit.robust.kernel_set import KernelSet
from signfit.robust.prediction import mean_weight, mistakes, positive_share, sample_weights
from signfit.robust.problem import Problem
from signfit.robust.solvers.chance import (
    ChanceProblem,
    EntryStatistics,
    entry_statistics,
    mean_kernel_weights,
    solve_chance,
)
from signfit.robust.solvers.newton import solve_newton
from signfit.robust.synthetic import NOISE_LAWS, SyntheticProblem, synthetic_problem
from signfit.studies.base import Row, generator
from signfit.studies.robust.parameters import Reading, SolverParameters, SyntheticParameters, TrialParameters


class Fit(NamedTuple):
    coef: np.ndarray
    intercept: float
    weights: np.ndarray
    """Of the nominal and the base kernels, in the method's effective kernel."""
    gap: float = np.nan
    violation: float = np.nan

    @classmethod
    def of(cls, model: Certified, eta: np.ndarray) -> "Fit":
        return cls(model.coef, model.intercept, np.concatenate(([1.0], eta)), model.gap)


@dataclass(frozen=True)
class Items:
    """All items of one two-class problem."""

    kernels: KernelSet
    labels: np.ndarray
    unperturbed: np.ndarray | None = None
    """The nominal SVM's kernel, where the centre of the uncertainty set is another."""

    # Each entry of these two depends on its own pair of items alone, so all splits can share them.
    @cached_property
    def statistics(self) -> EntryStatistics:
        return entry_statistics(self.kernels)

    @cached_property
    def base_sum(self) -> np.ndarray:
        return self.kernels.weighted_sum(np.ones(self.kernels.n_base))


class Split:
    """Training and test items. Methods are fitted on the first and scored on the second."""

    def __init__(self, items: Items, test: np.ndarray) -> None:
        train = np.delete(np.arange(len(items.labels)), test)
        self.kernels, self.labels = items.kernels.subset(train), items.labels[train]
        self._test_block, self._test_labels = items.kernels.block(test, train), items.labels[test]
        plain = items.kernels.nominal if items.unperturbed is None else items.unperturbed
        self._plain, self._plain_test = plain[np.ix_(train, train)], plain[np.ix_(test, train)]
        self._items, self._square = items, np.ix_(train, train)

    @cached_property
    def statistics(self) -> EntryStatistics:
        return EntryStatistics(*(matrix[self._square] for matrix in self._items.statistics))

    def problem(self, method: str, C: float, kappa: float, p: float) -> tuple[Problem, np.ndarray | None]:
        """The problem of `robust`, `nominal` or `mean_kernel`, and the last two's fixed η."""
        if method == "robust":
            return Problem(self.kernels, self.labels, C, kappa, p), None
        count = self.kernels.n_base
        matrix, weight = self._plain, 0.0
        if method == "mean_kernel":
            weight = mean_weight(count, kappa, p)
            matrix = self.kernels.nominal + weight * self._items.base_sum[self._square]
        return Problem(KernelSet(matrix, self.kernels.packed[:0]), self.labels, C, 0.0, p), np.full(count, weight)

    def fit_grid(
        self, method: str, costs: Sequence[float], epsilons: Sequence[float], params: SolverParameters
    ) -> list[Fit]:
        """One fit for each C, in falling order; for `chance`, one for each C and ε, with ε varying fastest."""
        return list(self._chance_path(costs, epsilons) if method == "chance" else self._path(method, costs, params))

    def _path(self, method: str, costs: Sequence[float], params: SolverParameters) -> Iterator[Fit]:
        problem, fixed = self.problem(method, costs[0], params.kappa, params.p)
        model = None
        for C in costs:
            # A solution inside a smaller box is that box's solution too.
            if model is None or np.abs(model.coef).max() > C:
                model, _ = solve_newton(replace(problem, C=C), params.tol, start=model)
                fit = Fit.of(model, model.eta if fixed is None else fixed)
            yield fit

    def _chance_path(self, costs: Sequence[float], epsilons: Sequence[float]) -> Iterator[Fit]:
        statistics, weights = self.statistics, mean_kernel_weights(self.kernels.n_base)
        latest: dict[float, Fit] = {}
        for C in costs:
            start = np.zeros(len(self.labels))
            for epsilon in epsilons:
                if epsilon not in latest or np.abs(latest[epsilon].coef).max() > C:
                    found = solve_chance(ChanceProblem(statistics, self.labels, C, epsilon), start)
                    latest[epsilon] = Fit(found.coef, found.intercept, weights, violation=found.violation)
                start = latest[epsilon].coef
                yield latest[epsilon]

    def mistakes(
        self,
        method: str,
        fits: Sequence[Fit],
        draws: np.ndarray,
        radii: Sequence[float] | None = None,
        reading: Reading = "printed",
    ) -> np.ndarray:
        """Boolean (fits, test items, error measures). The test kernels' weights are `draws` times a fit's radius."""
        # Many settings of a grid share one solution, which is scored once.
        distinct = {id(fit): fit for fit in fits}
        position = {key: index for index, key in enumerate(distinct)}
        order = [position[id(fit)] for fit in fits]
        coefs = np.array([fit.coef for fit in distinct.values()])
        intercepts = np.array([[fit.intercept] for fit in distinct.values()])
        count, items, columns = self._test_block.shape
        responses = (coefs @ self._test_block.reshape(-1, columns).T).reshape(-1, count, items).swapaxes(1, 2)
        weights = np.array([fit.weights for fit in distinct.values()])
        trained = coefs @ self._plain_test.T if method == "nominal" else np.einsum("fik,fk->fi", responses, weights)
        scales = 1.0 if reading == "printed" else weights.sum(axis=1, keepdims=True)
        effective, nominal = trained + intercepts, scales * responses[..., 0] + intercepts
        if reading != "printed":
            mixtures = np.eye(count)[1:] if reading == "single_rescaled" else np.insert(draws, 0, 1.0, axis=1)
            votes = responses @ (mixtures / mixtures.sum(axis=1, keepdims=True)).T > (-intercepts / scales)[..., None]
            share = votes.mean(axis=-1)[order]
        elif radii is None:
            share = positive_share(responses, intercepts, draws)[order]
        else:
            pairs = zip(order, radii, strict=True)
            share = np.array([positive_share(responses[i], intercepts[i], radius * draws) for i, radius in pairs])
        return mistakes(effective[order], nominal[order], share, self._test_labels)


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
