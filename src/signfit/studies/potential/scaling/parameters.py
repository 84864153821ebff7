"""The parameters of the study `potential_scaling`."""

from typing import Annotated

from pydantic import Field

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Resources
from signfit.studies.potential.parameters import LibsvmParameters


class PotentialScalingParameters(LibsvmParameters):
    """The training time of the Potential SVM and of libsvm on nested subsets of growing size, and their cross-validated
    error at one size.
    """

    rule = "scale_potential_svm"
    takes = "features"
    resources = Resources(mem_mb=4000, runtime=60)

    sizes: DistinctList[Annotated[int, Field(ge=2)]] = []
    """The numbers of training items. By default one, two, three and four quarters of the data. A method that
    meets the time cap is not run on more items.
    """
    cv_size: int | None = Field(default=None, ge=2)
    """The number of items to cross-validate on, never from a predefined test set. By default the largest size."""
    time_cap: float = Field(default=30.0, ge=1e-3, le=1_000_000)
    """The CPU-seconds that one run may take. A longer one is stopped and shown as "over the cap"."""
    folds: int = Field(default=5, ge=2)
    """The number of cross-validation folds. They keep groups together, or else the classes' shares."""
