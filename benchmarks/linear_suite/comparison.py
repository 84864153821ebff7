"""One case of the comparison: the time that each solver needs to come within 1e-4 of a certified optimum."""

import math
import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.linear_suite.contenders import PEERS, RIVALS, UNLIMITED, Peer, signfit
from benchmarks.linear_suite.datasets import Task, covariance_signs
from benchmarks.linear_suite.measure import Measurement, measure

ACCURACY = 1e-4
OWN_CAP = 300.0
Record = dict[str, Any]


def warm_up() -> None:
    """Load and compile everything once, before the forks."""
    rng = np.random.default_rng(0)
    X = sparse.random_array((3000, 40), density=0.1, format="csr", rng=rng)
    y = np.sign(X @ rng.normal(size=40) + rng.normal(size=3000))
    with warnings.catch_warnings(action="ignore"):
        for loss, rivals in RIVALS.items():
            for layout in ("sparse", "dense"):
                task = Task(X, y, covariance_signs(X, y), loss).in_layout(layout)
                for C in (0.01, 1e3):
                    signfit(replace(task, C=C), fit_intercept=True)
                for name in (*rivals, "LIBLINEAR"):
                    PEERS[name].set_up(task, 0.0)(1e-2, 2)
        # Wide sparse data at large C take the interior-point method.
        wide = sparse.random_array((1100, 1600), density=0.001, format="csr", rng=rng)
        signfit(Task(wide, y[:1100], np.ones(1600), "hinge", 1e6))


def _record(measurement: Measurement, **more: Any) -> Record:
    return {name: value for name, value in vars(measurement).items() if name != "result"} | more


def time_signfit(task: Task, cap: float = OWN_CAP, repeat: bool = True, **options: Any) -> Record:
    def call() -> tuple[np.ndarray, float, int]:
        model = signfit(task, **options)
        return model.coef_.ravel(), model.duality_gap_, model.n_iter_

    measurement = measure(call, cap, lambda _: repeat)
    if measurement.error:
        raise RuntimeError(f"signfit failed: {measurement.error}")
    if measurement.capped:
        return _record(measurement, gap=None)
    coef, gap, passes = measurement.result
    objective = None if options.get("fit_intercept") else task.objective(coef)
    return _record(measurement, gap=gap, passes=passes, objective=objective)


def _optimum(task: Task) -> tuple[float, float]:
    """An objective value and its certified gap. Being above the true optimum, it errs in the peers' favour."""
    record = time_signfit(task, repeat=False, tol=1e-6)
    if record["capped"] or record["gap"] > ACCURACY / 10:
        raise RuntimeError(f"No certified optimum to compare with: {record}")
    return record["objective"], record["gap"]


def _faster_layout(peer: Peer, layouts: dict[str, Task], cap: float) -> str:
    if len(layouts) == 1 or not peer.probe:
        return next(iter(layouts))
    seconds = {}
    for layout, task in layouts.items():
        trial = measure(partial(peer.set_up(task, 0.0), peer.tolerances[-1], peer.probe), cap, lambda _: False)
        seconds[layout] = math.inf if trial.error else trial.seconds + trial.capped
        cap = min(cap, seconds[layout])
    return min(seconds, key=seconds.__getitem__)


def time_peer(peer: Peer, layouts: dict[str, Task], optimum: float, cap: float) -> Record:
    """Tighten the tolerance until the answer qualifies. `qualified` is False if it never does within the cap."""
    layout = _faster_layout(peer, layouts, cap)
    task, goal = layouts[layout], optimum * (1 + ACCURACY)
    fit = peer.set_up(task, goal * (1 - 1e-12))

    def qualifies(coef: np.ndarray | None) -> bool:
        return coef is not None and task.objective(coef) <= goal

    for tol in peer.tolerances:
        run = measure(partial(fit, tol, UNLIMITED), cap, qualifies)
        if run.capped or run.error or qualifies(run.result):
            break
    if not qualifies(run.result):
        return _record(run, qualified=False, layout=layout, tol=tol)
    # Try the half decade before this rung, and if the first rung qualified, ever looser ones.
    for _ in range(0 if tol == 0 else 4 if tol == peer.tolerances[0] else 1):
        looser = measure(partial(fit, tol * 10**0.5, UNLIMITED), 1.5 * run.seconds + 0.1, qualifies)
        if not qualifies(looser.result):
            break
        run, tol = min(run, looser, key=lambda measurement: measurement.seconds), tol * 10**0.5
    return _record(run, qualified=True, layout=layout, tol=tol)


def compare(task: Task, patience: float) -> Record:
    """`patience` multiplies the peers' caps."""
    layouts = {layout: task.in_layout(layout) for layout in task.layouts()}
    optimum, optimum_gap = _optimum(task)
    own: Record = {"seconds": OWN_CAP}
    for layout, version in layouts.items():
        trial = time_signfit(version, own["seconds"])
        if not trial["capped"] and trial["seconds"] < own["seconds"]:
            own = trial | {"layout": layout}
    if not own.get("objective", math.inf) <= optimum * (1 + ACCURACY):
        raise RuntimeError(f"signfit did not come within {ACCURACY} of {optimum}: {own}")

    peers = {}
    multiple, longest = (30, 25) if "hinge" in task.loss else (6, 12)
    cap = patience * min(max(multiple * own["seconds"], 3), max(longest, 3 * own["seconds"]))
    for name in RIVALS[task.loss]:
        peers[name] = time_peer(PEERS[name], layouts, optimum, cap)
        if peers[name]["qualified"]:
            # Only the faster peer counts, so the next need not run for much longer than this one.
            cap = min(cap, max(1.5 * peers[name]["seconds"], 1.0))
    if task.loss == "hinge":
        free = replace(task, signs=np.zeros_like(task.signs))
        cap = patience * max(3 * own["seconds"], 2)
        peers["LIBLINEAR"] = time_peer(PEERS["LIBLINEAR"], {task.layouts()[0]: free}, _optimum(free)[0], cap)
    intercept = time_signfit(layouts[own["layout"]], fit_intercept=True)
    return {"optimum": optimum, "optimum_gap": optimum_gap, "signfit": own, "intercept": intercept, "peers": peers}
