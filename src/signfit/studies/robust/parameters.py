"""The parameters that the robust SVM's studies share."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Job, Parameters, batches

NoiseLaw = Literal["gaussian", "uniform", "beta"]
Reading = Literal["printed", "rescaled", "single_rescaled"]
RESTARTED = "chance_restarted"
"""The `method` of the fits from `chance_starts` starting points."""
Radius = Annotated[float, Field(ge=0, le=1e6)]
Cost = Annotated[float, Field(gt=0, le=1e12)]
KernelCount = Annotated[int, Field(ge=1, le=2000)]
Tolerance = Annotated[float, Field(ge=1e-10, le=0.1)]
Seconds = Annotated[float, Field(gt=0, le=1e7)]


class SyntheticParameters(Parameters):
    """Synthetic kernels."""

    dimensions: list[Annotated[int, Field(ge=1, le=10_000)]] = Field(default=[2, 100], min_length=2, max_length=2)
    """The range from which each data set's number of features is drawn."""


class TrialParameters(SyntheticParameters):
    """Cross-validation on several synthetic data sets for each noise law."""

    noise: DistinctList[NoiseLaw] = Field(default=["gaussian", "uniform", "beta"], min_length=1)
    """The laws of the noise in the base kernels."""
    repeats: PositiveInt = 10
    """Data sets for each noise law."""
    per_class: int = Field(default=250, ge=3, le=5000)
    """Items in each of the two classes."""
    n_kernels: KernelCount = 200
    """Base kernels (L)."""
    folds: int = Field(default=5, ge=2)
    """Folds of the cross-validation."""
    p: float = Field(default=2.0, ge=1)
    """The norm of the uncertainty set; `.inf` is allowed."""
    n_draws: int = Field(default=100, ge=1, le=100_000)
    """Test kernels drawn from the uncertainty set (R)."""

    def plan_jobs(self) -> list[Job[Self]]:
        by_law = [self.model_copy(update={"noise": [law]}) for law in self.noise]
        return [Job(params, repeats) for params in by_law for repeats in batches(self.repeats, size=10)]


class SolverParameters(Parameters):
    """The uncertainty set, and when a solver stops."""

    kappa: Radius = 1.0
    """The radius κ of the uncertainty set."""
    p: float = Field(default=2.0, ge=1)
    """The norm of the uncertainty set; `.inf` is allowed."""
    tol: Tolerance = 1e-4
    """The relative duality gap at which a fit stops."""
    time_cap: Seconds = 4.0
    """CPU seconds after which one fit by `fss` or `socp` is stopped."""
    socp_max_entries: int = Field(default=3_000_000, ge=1, le=50_000_000)
    """The largest problem given to `socp`, as L n (n + 1) / 2. It needs about 0.5 GB for each million."""


class SelectionParameters(SolverParameters):
    """Nested cross-validation of the robust SVM and its baselines."""

    C: DistinctList[Cost] = Field(default=[0.1, 1.0, 5.0, 10.0, 50.0, 100.0, 200.0, 500.0], min_length=1)
    """The values of C from which nested cross-validation chooses."""
    epsilon: DistinctList[Annotated[float, Field(gt=0, le=0.5)]] = Field(
        default=[0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5], min_length=1
    )
    """The same for the failure probability ε of the chance-constrained SVM."""
    n_draws: int = Field(default=100, ge=1, le=100_000)
    """Test kernels drawn from the uncertainty set (R)."""
    solvers: DistinctList[Literal["fss", "socp"]] = ["fss", "socp"]
    """The paper's solvers with which to repeat the robust fit, for their time and agreement. Without cvxpy, the rows of
    `socp` say that it was not run.
    """
    chance_starts: PositiveInt = 1
    """Above 1, the chance-constrained SVM is also timed from this many starting points, wherever `solvers` run."""
