"""The parameters of the study `similarity_model`."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, PositiveInt, field_validator

from signfit.data.spec import DatasetSpec
from signfit.settings.model import DistinctList
from signfit.similarity.defaults import (
    DEFAULT_CS,
    DEFAULT_KMER_LENGTHS,
    DEFAULT_NONE_SHARE,
    LONGEST_KMER,
    MAX_C,
    MAX_LABELLED,
)
from signfit.similarity.extra import MISSING_EXTRA, has_extra
from signfit.studies.parameters import Job, Parameters, Resources, batches

Baseline = Literal["best_hit", "no_fit", "composition", "kernel_svm", "no_signs", "embedding_logistic"]
_FOR_THE_FINAL_MODEL = ("listed_share", "call_unlabelled", "block_megabytes")


class ComparisonParameters(Parameters):
    """What the comparison of the labelled proteins depends on."""

    language_model: Annotated[str, Field(min_length=1)] | None = None
    """An ESM-2 model that embeds the sequences: a name on the Hugging Face hub, such as
    `facebook/esm2_t12_35M_UR50D`, or a folder. It needs the `esm` extra. For embeddings from a file, see the data
    set's key `embeddings`.
    """
    align: bool = True
    """Whether sequences are aligned. Without that, homologues are judged by embeddings, or else by spectra."""
    background: int = Field(default=1000, ge=10, le=MAX_LABELLED)
    """With the data set's `unlisted: negative`, how many of the unlisted proteins are drawn to serve as negatives."""

    @field_validator("language_model")
    @classmethod
    def _needs_the_extra(cls, name: str | None) -> str | None:
        if name and not has_extra():
            raise ValueError(MISSING_EXTRA)
        return name


class SimilarityParameters(ComparisonParameters):
    """A model of your own proteins, from sequences, search hits or a matrix. It is validated beside baselines with
    homologues kept together, saved, and used to call the unlabelled proteins, each with its evidence.
    """

    rule = "validate_similarity_model"
    takes = "similarities"
    resources = Resources(mem_mb=4000, runtime=120)

    kmer_lengths: DistinctList[Annotated[int, Field(ge=1, le=LONGEST_KMER)]] = list(DEFAULT_KMER_LENGTHS)
    """The word lengths of the spectra that may be mixed in. `[]` leaves spectra out."""
    Cs: DistinctList[Annotated[float, Field(ge=1e-6, le=MAX_C)]] = Field(default=list(DEFAULT_CS), min_length=1)
    """The values of C to choose from."""
    homology: Annotated[float, Field(gt=0, le=1)] | Literal["auto", "none"] = "auto"
    """Proteins at least this similar stay on one side of every split. `auto` takes the data set's `groups`, or else
    0.2, raised if the clusters leave nothing to validate. A number applies beside the `groups`. `none` clusters
    nothing.
    """
    folds: int = Field(default=5, ge=2, le=100)
    """The folds of the validation. With predefined splits, the number of shares that the tasks are dealt into."""
    repeats: int = Field(default=1, ge=1, le=100)
    """How often the validation is repeated with other folds."""
    inner_folds: int = Field(default=5, ge=2, le=20)
    """The folds inside each training set, which choose the representation and C, and calibrate."""
    folds_per_job: PositiveInt = 1
    """How many folds one job runs. It changes no result."""
    baselines: DistinctList[Baseline] = Field(default=list(get_args(Baseline)), min_length=1)
    """The methods to compare with. `composition` runs only on sequences, and `embedding_logistic` on embeddings."""
    exclusive: bool | Literal["auto"] = "auto"
    """Whether the tasks are families, of which a protein has one or none. `auto` takes them to be so if there are
    several and no labelled protein has two.
    """
    none_share: float = Field(default=DEFAULT_NONE_SHARE, ge=0, lt=1)
    """For families, the least share of new proteins that is taken to belong to none."""
    listed_share: float = Field(default=1, gt=0, le=1)
    """The share of the true positives that the labels list. The probabilities of calls are divided by it."""
    final_model: bool = True
    """Also fit on all labelled proteins, and save the model."""
    call_unlabelled: bool = True
    """Let the final model call the proteins that have no label, in `predictions.csv`."""
    block_megabytes: float = Field(default=1, ge=0.001)
    """How much of a FASTA file one job calls. It changes no result."""

    def problems_with(self, spec: DatasetSpec) -> Iterator[str]:
        has_file = "embeddings" in spec.named_files()
        if self.language_model and not spec.aligned_with:
            yield f"language_model: the format {spec.format} has no sequences. Use a file of `embeddings`."
        elif self.language_model and has_file:
            yield "language_model: the data set already has a file of `embeddings`. Keep one."
        if not self.align and not spec.aligned_with:
            yield f"align: the format {spec.format} brings its scores, and aligns nothing."
        elif not (self.align or self.kmer_lengths or self.language_model or has_file):
            yield "align: without it, k-mers and embeddings, there is no similarity to learn from."

    def plan_jobs(self) -> list[Job[Self]]:
        # Settings that no fold reads must not rerun one.
        unread = {name: type(self).model_fields[name].default for name in _FOR_THE_FINAL_MODEL}
        params = self.model_copy(update=unread)
        return [Job(params, splits) for splits in batches(self.folds * self.repeats, self.folds_per_job)]

    def wants_final_model(self, has_rows_to_predict: bool) -> bool:
        return self.final_model
