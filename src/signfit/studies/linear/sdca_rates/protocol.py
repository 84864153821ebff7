"""The rate at which SDCA converges: Kato's Theorem 2, and Nakajima's exponential convergence."""

from itertools import product

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.linear.certificate import certify, primal_objective
from signfit.linear.fit import solve
from signfit.linear.problem import Problem, make_problem
from signfit.linear.solvers.interface import Iterate
from signfit.studies.base import Row, Tables, generator
from signfit.studies.linear.sdca_rates.parameters import GAPS, SdcaRatesParameters
from signfit.studies.linear.tasks import rescale, signs_of, target_of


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

    def record(step: Iterate) -> None:
        if not gaps or gaps[-1] > GAPS[-1]:
            proof = certify(problem, step.coef, 0.0, step.dual)
            gaps.append((proof.objective - proof.lower_bound) / problem.cost.sum())

    # The objective is at most 1 in the papers' scale, so this relative gap is the stricter.
    solve(problem, params.solver, tol=GAPS[-1], max_iter=params.passes, seed=seed, callback=record)
    return gaps
