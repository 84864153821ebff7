"""The parameters of the study `when_signs_help`."""

from typing import Annotated

from pydantic import Field

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Parameters, Regularisation

Size = Annotated[int, Field(ge=2)]


class WhenSignsHelpParameters(Parameters):
    """The gain in ROC score from signs against the number of training rows, the strength of regularisation and the
    share of wrong signs, for two classes. One factor is varied at a time. The model is logistic regression with a free
    intercept, on features that are standardised on each training set. A third of the rows is set aside, and a model of
    those rows says which signs are right. A data set that declares no `signs` gets these.
    """

    rule = "vary_signs"
    takes = "features"

    sizes: DistinctList[Size] = Field(default=[5, 10, 20, 50, 100, 200, 500], min_length=1)
    """Numbers of training rows. Those that the data cannot serve are left out."""
    costs: DistinctList[Regularisation] = Field(default=[0.001, 0.01, 0.1, 1.0, 10.0, 100.0], min_length=1)
    """Values of C. The papers' λ is 1/(C n)."""
    wrong_shares: DistinctList[Annotated[float, Field(ge=0, le=1)]] = Field(
        default=[0.0, 0.1, 0.2, 0.3, 0.4, 0.5], min_length=1
    )
    """Shares of the right signs that are reversed, at random in each repeat."""
    size: Size = 20
    """The number of training rows while another factor is varied."""
    C: Regularisation = 1.0
    """The value of C while another factor is varied."""
    repeats: int = Field(default=200, ge=2)
    """Random training sets for each setting, stratified by class."""
    max_rows: int = Field(default=2000, ge=100)
    """A test set takes a random sample of this many rows if there are more."""
