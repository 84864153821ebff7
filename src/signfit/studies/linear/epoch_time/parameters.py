"""The parameters of the study `epoch_time`."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Parameters, Regularisation, Resources


class EpochTimeParameters(Parameters):
    """The time of an epoch of exact SDCA with its O(d²) and its O(d log d) update, and the pieces in their line
    searches (Nakajima's Figure 3). The data are synthetic: uniform features in rows of unit length, random labels.
    """

    rule = "time_exact_updates"
    takes = None
    resources = Resources(mem_mb=2500, runtime=30)

    features: DistinctList[PositiveInt] = Field(default=[1000, 3000, 10_000, 30_000, 100_000], min_length=1)
    """The numbers of features d."""
    rows: PositiveInt = 500
    """The number of rows. Rows times features may not exceed 250 million."""
    signed_share: float = Field(default=1.0, gt=0, le=1)
    """The share of the features that have the sign +. The others are free."""
    as_printed: bool = False
    """Also time the O(d log d) update as the paper prints it, which sorts the zeros of all signed features and not only
    those inside the step.
    """
    loss: Literal["logistic", "smoothed_hinge", "squared_hinge"] = "logistic"
    """A smooth loss."""
    C: Regularisation = 1.0
    """The weight of the loss. The paper's λ is 1/(C n)."""
    converged_below: NonNegativeFloat = 1e-6
    """A run ends once its duality gap, absolute and in the paper's scale, is below this."""
    max_epochs: PositiveInt = 20
    """A run also ends after this many epochs. The paper's count of pieces gives 0 to those after convergence."""
    time_cap: PositiveFloat = 60.0
    """CPU seconds after which an epoch is abandoned and shown as over the cap."""
