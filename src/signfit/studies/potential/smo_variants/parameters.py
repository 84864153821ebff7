"""The parameters of the study `smo_variants`."""

from signfit.studies.parameters import Resources
from signfit.studies.potential.parameters import PotentialParameters


class SmoVariantsParameters(PotentialParameters):
    """The eight variants of the Potential SVM's SMO (single or dual steps, block updates, ε-annealing) and the default
    solver on one matrix: time, rows of Q and duality gap.
    """

    rule = "time_smo_variants"
    takes = "features"
    resources = Resources(mem_mb=4000, runtime=60)

    compare_blocks: bool = False
    """Also run the four variants with block updates on the other kind of `blocks`."""
