"""The parameters that the Potential SVM's studies share."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from signfit.studies.parameters import Parameters


class PotentialParameters(Parameters):
    """The target, the kernel and the P-SVM."""

    task: str | None = None
    """The target to use, where the data set has several."""
    scaling: Literal["standard", "range", "none"] = "standard"
    """How to scale each feature, from the training rows: to unit variance, to the range -1 to 1, or not at all. Sparse
    features are not shifted.
    """
    kernel: Literal["rbf", "linear", "poly", "sigmoid", "dyadic"] = "rbf"
    """The kernel. With `dyadic`, the features are themselves the P-SVM's matrix."""
    gamma: PositiveFloat | None = None
    """The kernel's γ, as in exp(−γ‖x − x′‖²). By default 1 / (features × their variance)."""
    degree: PositiveInt = 3
    """The degree of the `poly` kernel."""
    coef0: float = 0.0
    """The constant term of the `poly` and `sigmoid` kernels."""
    epsilon: NonNegativeFloat | None = None
    """The P-SVM's ε; a larger one gives fewer support vectors. By default a tenth of the target's standard deviation.
    """
    C: PositiveFloat | None = None
    """The P-SVM's bound on each multiplier. By default there is none."""
    tol: PositiveFloat = 1e-6
    """The relative duality gap at which the default solver stops."""
    kkt_tol: PositiveFloat = 0.05
    """SMO stops when no KKT violation exceeds this share of ε (the paper's λ)."""
    blocks: Literal["free", "changed"] = "free"
    """What a block update of SMO takes: all `free` multipliers, as the estimator does, or those that have `changed`
    since the last one, as the paper does.
    """
    whole_kernel: bool = False
    """Have SMO read every entry of an RBF kernel matrix, and not only a band on one side of the diagonal."""
    time_cap: float = Field(default=20.0, ge=1e-3, le=1_000_000)
    """The CPU-seconds that one run may take. A longer one is stopped and shown as "over the cap"."""
    memory_limit: PositiveFloat = 8.0
    """The GiB that the P-SVM's matrix may take. A kernel matrix of n items takes 8n² bytes."""


class LibsvmParameters(PotentialParameters):
    """With libsvm as a baseline, on the same folds."""

    kernel: Literal["rbf", "linear", "poly", "sigmoid", "dyadic"] = "rbf"
    """The kernel. With `dyadic`, the features are themselves the P-SVM's matrix, and libsvm's kernel is linear."""
    time_cap: float = Field(default=60.0, ge=1e-3, le=1_000_000)
    """The CPU-seconds that one run may take. A longer one is stopped and shown as "over the cap"."""
    folds: int = Field(default=10, ge=2)
    """The number of cross-validation folds. They keep groups together, or else the classes' shares."""
    as_regression: bool = False
    """Treat two classes as the numbers −1 and +1, and report the squared error rather than the accuracy."""
    libsvm_C: PositiveFloat | None = None
    """libsvm's C. By default 1 for classes, and the target's standard deviation for regression."""
    libsvm_epsilon: NonNegativeFloat | None = None
    """The width of ε-SVR's tube. By default a tenth of the target's standard deviation."""
    libsvm_cache_mb: float = Field(default=200.0, ge=1)
    """The size of libsvm's kernel cache, in MB."""
