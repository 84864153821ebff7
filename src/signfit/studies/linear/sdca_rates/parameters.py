"""The parameters of the study `sdca_rates`."""

from typing import Literal

from pydantic import Field, PositiveInt

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Parameters, Regularisation

GAPS = (1e-3, 1e-6, 1e-9)
"""The absolute duality gaps, in the papers' scale, at which the epochs are counted."""


class SdcaRatesParameters(Parameters):
    """How fast the duality gap of SDCA falls with a smooth loss, with and without signs, beside the bound of Kato's
    Theorem 2. Columns are divided by their largest magnitude and rows have unit length. There is no intercept. The
    signs are the data set's, or else those of each feature's covariance with the label.
    """

    rule = "trace_sdca"
    takes = "features"

    solver: Literal["sdca", "exact_sdca"] = "sdca"
    """Kato's SDCA, or Nakajima's."""
    losses: DistinctList[Literal["smoothed_hinge", "squared_hinge", "logistic"]] = Field(
        default=["smoothed_hinge", "squared_hinge", "logistic"], min_length=1
    )
    """The losses. The smoothed hinge has the width 1."""
    C: Regularisation = 1.0
    """The weight of the loss. The papers' λ is 1/(C n)."""
    repeats: PositiveInt = 5
    """Runs of each solver, each with its own order of the rows."""
    passes: PositiveInt = 200
    """A run ends at a gap of 1e-9, or after this many epochs."""
