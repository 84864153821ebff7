"""The certified gap of the staged mirror-prox solver against its number of steps."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.robust.certificate import certify
from signfit.robust.problem import Problem
from signfit.robust.solvers.fss import Progress, adaptive_steps, printed_steps
from signfit.studies.base import Tables
from signfit.studies.robust.convergence.parameters import RobustConvergenceParameters
from signfit.studies.robust.fits import draw_problem

MIN_STAGES_FOR_SLOPE = 3
_TRACE_SPACING = 1.1


def run(data: Dataset, params: RobustConvergenceParameters, repeats: range) -> Tables:
    scores, traces = [], []
    for case in params.cases:
        kernels, labels, dimension = draw_problem(params, params.noise, 0, case.per_class, params.n_kernels)
        problem = Problem(kernels, labels, case.C, params.kappa, p=2.0)
        for method, steps, max_steps in (
            ("adaptive", adaptive_steps, params.max_steps.adaptive),
            ("printed", printed_steps, params.max_steps.printed),
        ):
            place = {"per_class": case.per_class, "C": case.C, "dimension": dimension, "method": method}
            trace = pd.DataFrame(_trace(problem, steps(problem), params.tol, max_steps))
            ends = trace[trace["ends_stage"] & (trace["absolute_gap"] > 0)]
            traces.append(trace.assign(**place))
            scores.append(
                place
                | {"steps": trace["step"].iloc[-1], "stages": len(ends), "duality_gap": trace["duality_gap"].min()}
                | {"slope": _slope(ends), "late_slope": _slope(ends.iloc[len(ends) // 2 :])}
                | {"last_slope": _slope(_last_steps(trace))}
            )
    return {"scores": pd.DataFrame(scores), "trace": pd.concat(traces, ignore_index=True)}


def _trace(problem: Problem, steps: Iterator[Progress], tol: float, max_steps: int) -> Iterator[dict[str, float]]:
    """The end of every stage, and steps about 10% apart."""
    due = 1.0
    for step, (model, _, ends_stage) in enumerate(islice(steps, max_steps), 1):
        if ends_stage or step >= due or step == max_steps or model.gap <= tol:
            due = _TRACE_SPACING * step
            model = certify(problem, model.coef, model.eta)
            gaps = {"absolute_gap": model.upper - model.lower, "duality_gap": model.gap}
            yield {"step": step, "ends_stage": bool(ends_stage), **gaps}
            if model.gap <= tol:
                return


def _last_steps(trace: pd.DataFrame) -> pd.DataFrame:
    """The best gap so far, over the last three quarters of the steps. It needs no stage to have ended."""
    best = trace.assign(absolute_gap=trace["absolute_gap"].cummin())
    return best[(best["step"] >= best["step"].iloc[-1] / 4) & (best["absolute_gap"] > 0)]


def _slope(ends: pd.DataFrame) -> float:
    if len(ends) < MIN_STAGES_FOR_SLOPE:
        return np.nan
    return float(np.polyfit(np.log(ends["step"]), np.log(ends["absolute_gap"]), 1)[0])
