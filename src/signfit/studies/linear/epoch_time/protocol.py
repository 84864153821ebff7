"""Nakajima's Figure 3: the time of an epoch with each of the two exact updates, on synthetic data."""

from time import process_time

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.certificate import certify
from signfit.linear.problem import Problem, make_problem
from signfit.linear.solvers.interface import Settings
from signfit.linear.solvers.papers.exact_sdca import ExactAscent
from signfit.studies.base import Row, Tables, generator
from signfit.studies.linear.epoch_time.parameters import EpochTimeParameters

MAX_ENTRIES = 250_000_000


def run(data: Dataset, params: EpochTimeParameters, repeats: range) -> Tables:
    if params.rows * max(params.features) > MAX_ENTRIES:
        raise InputError(f"The study epoch_time: `rows` times `features` may not exceed {MAX_ENTRIES:,}.")
    scores, epochs = [], []
    for d in params.features:
        problem = _random_problem(d, params)
        for update in ["quadratic", "sorted"] + ["sorted_all"] * params.as_printed:
            # Compilation stays off the clock.
            ExactAscent(_random_problem(2, params), Settings(update=update)).advance()
            timed = pd.DataFrame(_time_epochs(problem, update, params))
            case, last = {"features": d, "method": update}, timed.iloc[-1]
            epochs += [case | row for row in timed.to_dict("records")]
            outcome = {"duality_gap": last["duality_gap"], "over_cap": bool(last["over_cap"]), "epochs": len(timed)}
            scores.append(case | outcome | {"seconds": timed["seconds"].mean(skipna=False)})
    return {"scores": pd.DataFrame(scores), "epochs": pd.DataFrame(epochs)}


def _random_problem(d: int, params: EpochTimeParameters) -> Problem:
    rng = generator(params.seed, d)
    X = rng.uniform(-1, 1, (params.rows, d))
    X /= np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]
    y = rng.choice([-1, 1], params.rows)
    signs = (np.arange(d) < params.signed_share * d).astype(np.int8)
    return make_problem(X, y, signs, loss=params.loss, C=params.C, fit_intercept=False)


def _time_epochs(problem: Problem, update: str, params: EpochTimeParameters) -> list[Row]:
    """An epoch that passes the time cap has no time and no count, and ends the run."""
    ascent, rows = ExactAscent(problem, Settings(seed=params.seed, update=update)), list[Row]()
    for epoch in range(1, params.max_epochs + 1):
        ascent.pieces, started, done, seconds = 0, process_time(), False, 0.0
        while not done and seconds <= params.time_cap:
            done = ascent.advance()
            seconds = process_time() - started
        certificate = certify(problem, ascent.coef, 0.0, ascent.dual)
        measured = {"seconds": seconds, "pieces": ascent.pieces / problem.n}
        values = measured if done else dict.fromkeys(measured, np.nan)
        rows.append({"epoch": epoch, **values, "duality_gap": certificate.gap, "over_cap": not done})
        if not done or (certificate.objective - certificate.lower_bound) / problem.cost.sum() < params.converged_below:
            break
    return rows
