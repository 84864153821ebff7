"""The rate at which SDCA converges: Kato's Theorem 2, and Nakajima's exponential convergence."""

from itertools import islice, product

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.linear.certificate import certify, primal_objective
from signfit.linear.problem import Problem, make_problem
from signfit.linear.solvers.interface import Settings
from signfit.linear.solvers.papers import exact_sdca, sdca
from signfit.studies.base import Row, Tables, generator
from signfit.studies.linear.sdca_rates.parameters import GAPS, SdcaRatesParameters
from signfit.studies.linear.tasks import rescale, signs_of, target_of

_PASSES = {"sdca": sdca.passes, "exact_sdca": exact_sdca.passes}


def run(data: Dataset, params: SdcaRatesParameters, repeats: range) -> Tables:
    y, X = target_of(data, "sdca_rates", ["binary"]), rescale(data.features, "columns_and_rows")
    signs, source = signs_of(data, X, y)
    scores: list[Row] = []
    traces: list[Row] = []
    for loss, (method, used) in product(params.losses, {"conventional": None, "sign_constrained": signs}.items()):
        problem = make_problem(X, y, used, loss=loss, C=params.C, fit_intercept=False)
        for repeat in range(params.repeats):
            gaps = _gaps(problem, params, int(generator(params.seed, repeat).integers(2**31)))
            place = {"loss": loss, "method": method, "repeat": repeat}
            traces += [place | {"epoch": epoch, "gap": gap} for epoch, gap in enumerate(gaps, 1)]
            outcome = {"epochs": len(gaps), "gap": gaps[-1], "bound": theorem_2_epochs(problem, GAPS[-1])}
            scores.append(place | {"signs": source} | outcome)
    return {"scores": pd.DataFrame(scores), "traces": pd.DataFrame(traces)}


def theorem_2_epochs(problem: Problem, gap: float) -> float:
    """Kato's eq. 19 for a single iterate, T − T₀ = 1, divided by n. There R²/(λγ) is n C R²/γ."""
    condition = 1 + problem.C * problem.squared_norms.max() / problem.loss.scalar.gamma
    first_loss = primal_objective(problem, np.zeros(problem.d)) / problem.cost.sum()
    return float(condition * np.log(problem.n * condition * first_loss / gap))


def _gaps(problem: Problem, params: SdcaRatesParameters, seed: int) -> list[float]:
    """The absolute gap after each epoch. It bounds the primal gap, of which the theorems speak, from above."""
    gaps: list[float] = []
    for coef, dual in islice(_PASSES[params.solver](problem, Settings(seed=seed)), params.passes):
        proof = certify(problem, coef, 0.0, dual)
        gaps.append((proof.objective - proof.lower_bound) / problem.cost.sum())
        if gaps[-1] <= GAPS[-1]:
            break
    return gaps
