"""A linear model of an item's similarities to the training items."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, StringConstraints, model_validator
from pydantic.dataclasses import dataclass

from signfit.data.proteins.keys import Alignment
from signfit.data.proteins.query_blocks import fasta_blocks
from signfit.data.proteins.sequences import SequenceLike, protein_sequences
from signfit.errors import InputError, did_you_mean
from signfit.pairwise.alignment import SmithWaterman
from signfit.pairwise.representations import REPRESENTATIONS, represent
from signfit.saved_models.base import CHECKED, FiniteArray, LinearModel, check_shape
from signfit.saved_models.new_tables import main_reasons
from signfit.saved_models.pairwise_files import score_blocks
from signfit.settings.messages import checked

_BLOCK_ITEMS = 200


def _known_representation(name: str) -> str:
    if name not in REPRESENTATIONS:
        raise ValueError(f"{name!r} is not a choice.{did_you_mean(name, REPRESENTATIONS)}")
    return name


@dataclass(kw_only=True, config=CHECKED)
class PairwiseModel(LinearModel):
    """Weights on the similarities to the training items, whose ids are `feature_names`."""

    kind = "pairwise"
    added_later = ("reading",)

    representations: list[Annotated[str, AfterValidator(_known_representation)]]
    """One a task."""
    self_scores: FiniteArray
    sequences: list[Annotated[str, StringConstraints(pattern=r"^[A-Z*]+$")]] = field(default_factory=list)
    alignment: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] | None = None
    """The config keys that say how the training file was read."""

    @model_validator(mode="after")
    def _check_items(self) -> Self:
        check_shape("representations", (len(self.representations),), tasks=len(self.tasks))
        check_shape("self_scores", self.self_scores.shape, feature_names=len(self.feature_names))
        if self.sequences:
            check_shape("sequences", (len(self.sequences),), feature_names=len(self.feature_names))
        if "normalised" in self.representations and (self.self_scores <= 0).any():
            raise ValueError("self_scores: the normalised representation needs each to be above 0.")
        checked(Alignment, self.alignment, "alignment")
        return self

    def decision_function(self, similarity: Any, self_scores: Any = None) -> np.ndarray:
        """Scores (items, tasks) from raw similarities to the training items; a DataFrame is matched by column name.

        The `normalised` representation also needs each item's score against itself.
        """
        if isinstance(similarity, pd.DataFrame):
            similarity = similarity[self.feature_names]
        similarity = np.asarray(similarity, dtype=float)
        self._check_width(similarity)
        if "normalised" in self.representations and self_scores is not None and np.size(self_scores) != len(similarity):
            raise ValueError(f"There are {np.size(self_scores)} self_scores for {len(similarity)} items.")
        scores = {
            name: self._scores(represent(name, similarity, self_scores, self.self_scores))
            for name in set(self.representations)
        }
        return np.column_stack([scores[name][:, task] for task, name in enumerate(self.representations)])

    def score_sequences(self, sequences: Iterable[SequenceLike], threads: int = 1) -> np.ndarray:
        """Align proteins (strings, or Biopython's `Seq` or `SeqRecord`) with the training items and score them."""
        if not self.sequences:
            raise ValueError("This model was trained on ready similarities: use decision_function.")
        return self.decision_function(*self._aligned(protein_sequences(sequences), threads))

    def _aligned(self, proteins: Any, threads: int) -> tuple[np.ndarray, np.ndarray]:
        aligner = SmithWaterman(**checked(Alignment, self.alignment, "alignment").model_dump())
        return aligner.between(proteins, self.sequences, threads), aligner.self_scores(proteins)

    def predict_file(
        self, path: Path | str, settings: Mapping[str, Any] | None = None, threads: int = 1
    ) -> Iterator[pd.DataFrame]:
        """A row for each item and task, from FASTA, or from hits or a matrix if the model learnt from those.

        `settings` are config keys in which this file differs from the training file.
        """
        reading = {**(self.reading or {}), **(settings or {})}
        if self.sequences:
            for key in (settings or {}).keys() - {"encoding"}:
                raise InputError(f"{key!r} cannot be set for a FASTA file. Only encoding can.")
            blocks = list(fasta_blocks(Path(path), reading.get("encoding", "utf-8"), _BLOCK_ITEMS))
            for block in blocks:
                yield self._predictions(block.ids, *self._aligned(block.sequences, threads))
            return
        for block in score_blocks(Path(path), self.feature_names, reading, _BLOCK_ITEMS):
            own = np.asarray(block.self_scores)
            if np.ptp(self.self_scores) == 0:
                own = np.where(np.isnan(own), self.self_scores[0], own)
            if "normalised" in self.representations and not (own > 0).all():
                raise InputError(
                    f"{path}: {block.ids[(own > 0).argmin()]!r} needs a score above 0 against itself, in a column "
                    "of its own."
                )
            yield self._predictions(block.ids, block.scores, own)

    def _predictions(self, ids: list[str], similarity: Any, own: np.ndarray) -> pd.DataFrame:
        """The reasons are the training items whose similarity adds most to the score, or takes most from it."""
        features = {name: represent(name, similarity, own, self.self_scores) for name in set(self.representations)}
        reasons = np.empty((len(ids), len(self.tasks)), object)
        for task, name in enumerate(self.representations):
            reasons[:, task] = main_reasons(features[name] * self.coef[task], self.feature_names)
        rows = {"id": np.repeat(np.array(ids, object), len(self.tasks)), "task": self.tasks * len(ids)}
        return pd.DataFrame(
            rows | {"score": self.decision_function(similarity, own).ravel(), "reasons": reasons.ravel()}
        )
