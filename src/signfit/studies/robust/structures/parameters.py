"""The parameters of the study `robust_structures`."""

from typing import Self

from pydantic import Field, NonNegativeInt

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Job, Parameters, Precompute, Resources, batches
from signfit.studies.robust.parameters import KernelCount, Reading, Seconds, SelectionParameters


class StructureKernelParameters(Parameters):
    """What the kernels between the structures depend on."""

    n_kernels: KernelCount = 50
    """Base kernels (L), each from one perturbed copy of all structures. Their mean is the nominal kernel."""
    perturbation: float = Field(default=0.5, ge=0, le=10)
    """Each coordinate moves uniformly within this multiple of the structure's resolution, either way."""
    neighbours: int = Field(default=4, ge=2, le=6)
    """Residues in a substructure, the central one included (l). The cost grows as its factorial."""
    sigma: float = Field(default=2.0, gt=0, le=100)
    """The width σ of the kernel's Gaussians, in Å."""
    rank: int = Field(default=96, ge=1, le=1000)
    """The rank of the fast kernel's approximation. Raise it if the page shows a large error."""
    n_landmarks: int = Field(default=500, ge=1, le=5000)
    """The substructures from which that approximation is built."""
    checked_structures: int = Field(default=8, ge=2, le=100)
    """Structures between which the fast kernel is compared with the exact one."""


class StructuresParameters(SelectionParameters, StructureKernelParameters):
    """One-against-one classification of protein structures whose coordinates are uncertain within their resolution, by
    the robust SVM and its baselines, each tuned by nested cross-validation.
    """

    rule = "classify_structures"
    takes = "structures"
    resources = Resources(mem_mb=2500, runtime=60)
    precompute = Precompute("build_structure_kernels", StructureKernelParameters)

    folds: int | None = Field(default=None, ge=3)
    """Folds of the cross-validation; empty for leave-one-out. For each, the others choose C and ε."""
    readings: DistinctList[Reading] = Field(default=["printed"], min_length=1)
    """How the test kernels are made; the page's main tables use the first. `printed` draws η uniformly from the
    uncertainty set. `rescaled` brings those kernels, and the nominal one, to the scale of each method's training
    kernel. `single_rescaled` does so too, but each test kernel is one of the base kernels.
    """
    solver_pairs: NonNegativeInt = 1
    """On how many pairs of classes `solvers` run."""
    time_cap: Seconds = 2.0
    """CPU seconds after which one fit by `fss` or `socp` is stopped."""
    jobs: int = Field(default=4, ge=1, le=1000)
    """The number of jobs among which the pairs of classes are shared."""

    def plan_jobs(self) -> list[Job[Self]]:
        return [Job(self, repeats) for repeats in batches(self.jobs, size=1)]
