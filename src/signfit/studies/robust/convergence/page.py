"""Convergence of the staged mirror-prox solver."""

import numpy as np

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import (
    BLUE,
    VERMILION,
    panels,
)
from signfit.studies.robust.convergence.parameters import RobustConvergenceParameters
from signfit.studies.robust.older_results import up_to_date

_STEP_COLOURS = {"adaptive": BLUE, "printed": VERMILION}
_FORMATS = {"C": digits.setting, "Best relative gap": digits.gap} | dict.fromkeys(
    ["Slope, all stages", "Slope, later half", "Slope, last steps"], digits.decimals(1)
)
_COLUMNS = {
    "per_class": "Items a class",
    "C": "C",
    "dimension": "Features",
    "method": "Step sizes",
    "steps": "Steps",
    "stages": "Stages",
    "duality_gap": "Best relative gap",
    "slope": "Slope, all stages",
    "late_slope": "Slope, later half",
    "last_slope": "Slope, last steps",
}


def build(run: Run[RobustConvergenceParameters], page: Page) -> None:
    scores, params = up_to_date(run).scores, run.params
    about = f"Synthetic data: {params.noise} noise, {params.n_kernels} base kernels, κ = {params.kappa:g}."
    worst = scores.groupby("method")[["duality_gap", "steps"]].max()
    adaptive, printed = (
        f"{digits.gap(worst['duality_gap'][method])} in {worst['steps'][method]:,} steps" for method in _STEP_COLOURS
    )
    page.finding = (
        f"On synthetic kernels, fss reaches a relative gap of {adaptive} with adaptive step sizes, and {printed} with "
        "the printed constants."
    )
    for fit in scores.itertuples():
        slope = "too few stages end to fit a slope" if np.isnan(fit.late_slope) else f"late slope {fit.late_slope:.1f}"
        page.summary(
            f"N = {fit.per_class}, C = {fit.C:g}, {fit.method} steps: gap {digits.gap(fit.duality_gap)} after "
            f"{fit.steps:,} steps; {slope}."
        )
    cases = run.tables["trace"].groupby(["per_class", "C"], sort=False)
    figure, axes = panels(len(cases), columns=2)
    for axis, ((per_class, C), trace) in zip(axes, cases, strict=True):
        trace = trace[trace["absolute_gap"] > 0]
        for method, colour in _STEP_COLOURS.items():
            own = trace[trace["method"] == method]
            axis.loglog(own["step"], own["absolute_gap"], color=colour, label=f"{method.capitalize()} steps")
            axis.loglog("step", "absolute_gap", "o", data=own[own["ends_stage"]], color=colour, ms=4, label="_ends")
        ends = trace[trace["ends_stage"] & (trace["method"] == "adaptive")]
        late = ends.iloc[len(ends) // 2 :]
        fit = scores[(scores["per_class"] == per_class) & (scores["C"] == C) & (scores["method"] == "adaptive")]
        if not np.isnan(slope := fit["late_slope"].iloc[0]):
            # Both straight lines pass through the geometric mean of the later stages' ends.
            mean_step, mean_gap = np.exp(np.log(late[["step", "absolute_gap"]]).mean())
            steps = late["step"].iloc[[0, -1]].to_numpy() * np.array([0.8, 1.25])
            for value, style, label in ((slope, "k--", f"Fitted slope {slope:.1f}"), (-2, "k:", "Slope −2")):
                axis.loglog(steps, mean_gap * (steps / mean_step) ** value, style, lw=1, label=label)
        axis.set(title=f"N = {per_class}, C = {C:g} (synthetic)", xlabel="Steps", ylabel="Certified saddle-point gap")
        axis.legend(loc="lower left")
    page.figure(
        "convergence", figure, f"The gap against extragradient steps. Dots mark the ends of stages. {about}", key=True
    )
    caption = (
        "Least-squares slope of log gap against log steps, at the ends of stages; empty with fewer than three. The "
        "last column takes the best gap so far over the last three quarters of the steps. A slope "
        f"that steepens is convergence faster than any one power. {about}"
    )
    page.table("slopes", scores[list(_COLUMNS)].rename(columns=_COLUMNS), caption, formats=_FORMATS)
