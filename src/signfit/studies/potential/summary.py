"""What the pages and verdicts of the Potential SVM studies share."""

import numpy as np
import pandas as pd

from signfit.report import digits
from signfit.report.style import (
    BLUE,
    GREEN,
    VERMILION,
)
from signfit.studies.potential.parameters import LibsvmParameters, PotentialParameters

OVER_CAP = "over the cap"
LABELS = {"potential": "P-SVM, default solver", "smo": "P-SVM, SMO", "libsvm": "libsvm"}
METHOD_COLOURS = {"potential": BLUE, "smo": GREEN, "libsvm": VERMILION}
COMPARED = ("potential", "libsvm")
"""The methods that are cross-validated."""


def cross_validated(folds: pd.DataFrame, method: str) -> float:
    """The error or accuracy over all items. NaN unless every fold finished."""
    own = folds[folds["method"] == method]
    if own.empty or own["over_cap"].any():
        return np.nan
    return float(np.average(own[own["metric"].iloc[0]], weights=own["test_items"]))


def score_text(value: float, metric: str) -> str:
    if np.isnan(value):
        return OVER_CAP
    return f"accuracy {digits.percent(100 * value)}" if metric == "accuracy" else f"MSE {digits.significant(3)(value)}"


def seconds_text(value: float, cap: float | None = None) -> str:
    """`0.34 s`. A run that was stopped is `over the cap`, or `over 15 s` if the cap is given."""
    if np.isfinite(value):
        return f"{digits.seconds(value)} s"
    return OVER_CAP if cap is None else f"over {cap:g} s"


def variant_label(variant: str) -> str:
    """`smo+-+` is `dual, annealing`, and `smo++- free` is `dual, block (free)`."""
    if variant == "auto":
        return "default solver"
    switches, _, blocks = variant.removeprefix("smo").partition(" ")
    dual, block, annealing = (switch == "+" for switch in switches)
    return ", ".join(
        ["dual" if dual else "single"] + ["block" + f" ({blocks})" * bool(blocks)] * block + ["annealing"] * annealing
    )


def settings_text(params: PotentialParameters, metric: str | None = None) -> str:
    """The hyperparameters, for a caption. `metric` tells which of libsvm's models was the baseline."""

    def shown(value: float | None, default: str) -> str:
        return default if value is None else f"{value:g}"

    kernel, tenth = params.kernel, "0.1 sd(y)"
    if kernel == "dyadic":
        text = "The P-SVM takes the features as its dyadic matrix" + (", libsvm a linear kernel" if metric else "")
    else:
        text = f"Kernel: {kernel}" + (f", γ = {shown(params.gamma, 'scale')}" if kernel != "linear" else "")
    text += f". Feature scaling: {params.scaling}. "
    text += f"P-SVM: ε = {shown(params.epsilon, tenth)}, C = {shown(params.C, '∞')}."
    if isinstance(params, LibsvmParameters):
        if metric == "mse":
            text += f" ε-SVR: ε = {shown(params.libsvm_epsilon, tenth)}, C = {shown(params.libsvm_C, 'sd(y)')}."
        else:
            text += f" C-SVC: C = {shown(params.libsvm_C, '1')}."
    kind = "all free multipliers" if params.blocks == "free" else "the multipliers that changed, as in the paper"
    return f"{text} A block of SMO takes {kind}. Cap: {params.time_cap:g} CPU-seconds a run."
