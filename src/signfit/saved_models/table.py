"""A linear model of a table's columns, or of any matrix of features."""

from collections.abc import Iterator, Mapping
from dataclasses import field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import StrictFloat, model_validator
from pydantic.dataclasses import dataclass
from scipy import sparse
from scipy.special import expit

from signfit.data.tables.recipe import Recipe, apply_recipe
from signfit.errors import InputError
from signfit.saved_models.base import CHECKED, FiniteArray, LinearModel, PositiveArray, check_shape
from signfit.saved_models.new_tables import (
    flagged_columns,
    main_reasons,
    note,
    numbered_features,
    plain_recipe,
    table_blocks,
)


@dataclass(kw_only=True, config=CHECKED)
class TableModel(LinearModel):
    """`score = coef · (features − centre) / scale + intercept`."""

    kind = "table"
    added_later = ("target_log_offset", "ranges")

    centre: FiniteArray
    scale: PositiveArray
    recipe: dict[str, Any] = field(default_factory=dict)
    """How raw columns become the features, as `Recipe.as_json` gives it."""
    target_log_offset: StrictFloat | None = None
    """If set, the formula gives log(y + this), and the score is the y that it stands for."""
    ranges: FiniteArray | None = None
    """(2, features): the least and the greatest value in training."""

    @model_validator(mode="after")
    def _check_features(self) -> Self:
        for name, values in (("centre", self.centre), ("scale", self.scale)):
            check_shape(name, values.shape, feature_names=len(self.feature_names))
        if self.ranges is not None:
            check_shape("ranges", self.ranges.shape, ends=2, feature_names=len(self.feature_names))
        if self.recipe:
            made = Recipe.from_json(self.recipe).feature_names
            if len(made) != len(self.feature_names):
                raise ValueError(
                    f"recipe: it makes {len(made)} features, and feature_names has {len(self.feature_names)}."
                )
            # Names alone may differ, since a user may rename a column in either.
            if made != self.feature_names and sorted(made) == sorted(self.feature_names):
                raise ValueError("recipe: it makes the features in another order than feature_names gives.")
        return self

    def decision_function(self, rows: Any) -> np.ndarray:
        """Scores (rows, tasks), for a DataFrame with the training table's raw columns or for a feature matrix.

        For a numeric target, a score is the prediction in the target's original units.
        """
        if isinstance(rows, pd.DataFrame):
            rows = apply_recipe(self.recipe, rows) if self.recipe else rows[self.feature_names].to_numpy(float)
        elif not hasattr(rows, "shape"):
            rows = np.asarray(rows, dtype=float)
        self._check_width(rows)
        if isinstance(rows, np.ndarray):
            scores = self._scores((rows - self.centre) / self.scale)
        else:
            weights = self.coef / self.scale
            scores = np.asarray(rows @ weights.T + (self.intercept - weights @ self.centre))
        return scores if self.target_log_offset is None else np.exp(scores) - self.target_log_offset

    def predict_file(self, path: Path | str, settings: Mapping[str, Any] | None = None) -> Iterator[pd.DataFrame]:
        """Scores for every row of a file. A missing cell or an unknown category counts as the training mean.

        `settings` are config keys in which this file differs from the training file.
        """
        path, settings = Path(path), settings or {}
        if len(self.tasks) > 1:
            raise InputError(f"The model has {len(self.tasks)} tasks, and a table is scored for one at a time.")
        if not self.recipe:
            features = numbered_features(path, self.feature_names, settings.get("encoding", "utf-8"))
            if features is not None:
                yield self._predictions(
                    [str(row + 1) for row in range(features.shape[0])], features, self._numbered_details(features)
                )
                return
        recipe = Recipe.from_json(self.recipe) if self.recipe else plain_recipe(self.feature_names)
        columns, starts = recipe.columns, recipe.first_features
        for ids, cells, rows in table_blocks(path, recipe, settings):
            features = np.where(np.isnan(rows.features), self.centre, rows.features)
            shares = np.add.reduceat((features - self.centre) / self.scale * self.coef[0], starts, axis=1)
            outside = rows.unknown | np.logical_or.reduceat(self._is_outside(rows.features), starts, axis=1)
            details = {
                "reasons": main_reasons(shares, columns, cells.to_numpy(), self.target_log_offset is not None),
                "outside_range": flagged_columns(outside, columns),
                "missing": flagged_columns(rows.missing, columns),
            }
            yield self._predictions(ids, features, details)
        if self.ranges is None:
            note("This model does not record its training range, so outside_range lists unknown categories only.")

    def _is_outside(self, features: np.ndarray) -> np.ndarray:
        low, high = (-np.inf, np.inf) if self.ranges is None else self.ranges
        return (features < low) | (features > high)

    def _numbered_details(self, features: Any) -> dict[str, list[str]]:
        """A sparse row's reasons are among the features that it has."""
        names, weights = self.feature_names, self.coef[0] / self.scale
        if not sparse.issparse(features):
            reasons = main_reasons((features - self.centre) * weights, names, features)
            return {"reasons": reasons, "outside_range": flagged_columns(self._is_outside(features), names)}
        reasons = []
        for start, end in zip(features.indptr[:-1], features.indptr[1:], strict=True):
            used, values = features.indices[start:end], features.data[None, start:end]
            reasons += main_reasons((values - self.centre[used]) * weights[used], [names[at] for at in used], values)
        return {"reasons": reasons}

    def _predictions(self, ids: list[str], features: Any, details: Mapping[str, list[str]]) -> pd.DataFrame:
        with np.errstate(over="ignore"):
            scores = self.decision_function(features)
        frame = pd.DataFrame({"id": ids, "score": scores[:, 0]})
        if self.info.get("loss") == "logistic":
            frame["probability"] = expit(frame["score"])
        if len(classes := self.info.get("class_names") or []) == 2:
            frame["decision"] = np.where(frame["score"] > 0, classes[1], classes[0])
        return frame.assign(**details)
