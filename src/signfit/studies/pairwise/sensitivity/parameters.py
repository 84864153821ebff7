"""The parameters of the study `pairwise_sensitivity`."""

from typing import Literal, Self, get_args

from pydantic import Field

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Job, Parameters, Regularisation, Resources, batches

Variant = Literal[
    "log",
    "normalised",
    "raw_unit",
    "log_unit",
    "log_unit_centred",
    "raw_unit_intercept",
    "log_unit_intercept",
    "raw_unit_stopped",
    "all_columns",
    "deliberate_leak",
]
LEAK: Variant = "deliberate_leak"


class PairwiseSensitivityParameters(Parameters):
    """What the signs gain in SVM-pairwise at each λ, under variations of the features and of the fit. The splits are
    the random half splits of the study `pairwise`. Nothing is chosen by cross-validation.
    """

    rule = "vary_pairwise"
    takes = "similarities"
    resources = Resources(mem_mb=2500, runtime=60)

    variants: DistinctList[Variant] = Field(default=list(get_args(Variant)), min_length=1)
    """The variations, which the page describes. `deliberate_leak` is a control that takes signs from the test labels,
    so its scores measure no method.
    """
    lambda_times_n: DistinctList[Regularisation] = Field(default=[1e-4, 0.01, 1.0, 100.0], min_length=1)
    """The values of λn = 1/C."""
    splits: int = Field(default=3, ge=1, le=10_000)
    """The number of random splits."""
    iterations: int = Field(default=100, ge=1)
    """The iterations after which `raw_unit_stopped` stops Frank-Wolfe."""
    tol: float = Field(default=1e-3, ge=1e-9, le=0.1)
    """The relative duality gap of every other fit."""
    flat_tol: float = Field(default=1e-5, ge=1e-9, le=0.1)
    """The smaller gap of `log_unit` and `log_unit_centred` from λn = 1 on. Their objective is so flat there that `tol`
    would leave the ROC score open by up to 0.05.
    """

    def plan_jobs(self) -> list[Job[Self]]:
        return [Job(self, repeats) for repeats in batches(self.splits, size=1)]
