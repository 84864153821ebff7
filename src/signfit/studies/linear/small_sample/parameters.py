"""The parameters of the study `small_sample`."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat

from signfit.settings.model import DistinctList
from signfit.studies.parameters import Job, Parameters, Regularisation, Resources, batches


class SmallSampleParameters(Parameters):
    """Whether a data set's signs help, at which number of training rows, and which of them the data contradict (Kato's
    Figure 1, Nakajima's Figure 2). For two classes or a numeric target. Features are standardised on each training set.
    """

    rule = "fit_small_samples"
    takes = "features"
    needs_signs = True
    resources = Resources(mem_mb=2000, runtime=30)

    sizes: DistinctList[Annotated[int, Field(ge=2)]] = Field(default=[5, 10, 20, 50, 100, 200], min_length=1)
    """Numbers of training rows. A size above 80% of the rows, or one that the classes and groups do not allow, is left
    out and listed.
    """
    repeats: int = Field(default=200, ge=2)
    """Random draws for each size, stratified by class. The other rows are the test set; with groups, the rows of the
    other half of the groups.
    """
    rows_per_class: list[Annotated[int, Field(ge=2)]] | None = Field(default=None, min_length=2, max_length=2)
    """`[negatives, positives]`. If given, each repeat first draws a table with these numbers of rows, and then its
    training rows from that table without regard to their class, as in Kato's study. The rest of it is the test set.
    """
    losses: DistinctList[
        Literal["hinge", "smoothed_hinge", "squared_hinge", "logistic", "squared_error", "absolute_error"]
    ] = []
    """The losses to compare. If empty, logistic for two classes and squared_error for a numeric target."""
    metrics: DistinctList[Literal["roc_auc", "accuracy", "prbep", "rmse", "mae"]] = []
    """The measures; the first decides whether the signs help. If empty, roc_auc and accuracy for two classes, and rmse
    and mae for a numeric target.
    """
    C: Regularisation = 1.0
    """The weight of the loss. The papers' λ is 1/(C n)."""
    halve_squared_hinge: bool = False
    """Fit the squared hinge at half of C, which makes it Nakajima's quadratic hinge at the same λ as the others."""
    smoothing: PositiveFloat = 1.0
    """The width of the smoothed hinge."""
    intercept: Literal["free", "constant"] = "free"
    """In the comparison, `free` is an intercept without penalty. `constant` is a feature of ones, penalised like the
    others, as the papers' objective requires.
    """
    bootstraps: int = Field(default=1000, ge=40)
    """Resamples of the rows, or of the groups, behind each weight's interval in the check of the signs."""
    max_rows: int = Field(default=50_000, ge=100)
    """A test set, and the check of the signs, take a random sample of this many rows if there are more."""
    final_model: bool | None = None
    """Whether to fit a sign-constrained model on all labelled rows, with the first loss, the given C and a free
    intercept. If null, only when the data set has a `predict` file.
    """

    def cost_of(self, loss: str) -> float:
        return self.C / 2 if self.halve_squared_hinge and loss == "squared_hinge" else self.C

    def plan_jobs(self) -> list[Job[Self]]:
        return [Job(self, repeats) for repeats in batches(self.repeats, size=10_000)]

    def wants_final_model(self, has_rows_to_predict: bool) -> bool:
        return has_rows_to_predict if self.final_model is None else self.final_model
