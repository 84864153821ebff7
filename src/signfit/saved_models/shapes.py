"""An additive model of a table's raw columns, with the shapes that its curves keep."""

from collections.abc import Iterator, Mapping
from dataclasses import field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, StrictFloat, model_validator
from pydantic.dataclasses import dataclass
from scipy import sparse
from scipy.special import expit

from signfit.data.names import as_text
from signfit.data.tables.recipe import AsItIs, EncodedRows, Levels, Recipe
from signfit.errors import InputError
from signfit.saved_models.base import CHECKED, FORMAT_VERSION, SavedModel
from signfit.saved_models.new_tables import flagged_columns, main_reasons, numbered_features, table_blocks
from signfit.shapes.additive import AdditiveScore, named_columns
from signfit.shapes.cells import as_frame
from signfit.shapes.curve import Curve
from signfit.storage import write_json


@dataclass(kw_only=True, config=CHECKED)
class ShapeModel(SavedModel, AdditiveScore):
    """`score = intercept + Σ curve(column)`. A larger score means the positive class, or a larger target."""

    kind = "shapes"

    curves: Annotated[list[Curve], Field(min_length=1)]
    intercept: StrictFloat
    link: Literal["logit", "identity", "log"]
    """The score is the log-odds, the prediction, or the prediction's logarithm."""
    classes: list[str] = field(default_factory=list)
    """The negative and the positive class, if the link is `logit`."""
    recipe: dict[str, Any] = field(default_factory=dict)
    """How a table's cells become the curves' columns, as `Recipe.as_json` gives it."""
    threshold: StrictFloat = 0.0
    """The least score at which the decision is the positive class."""
    target_log_offset: StrictFloat = 0.0
    """If the link is `log`, the score is the logarithm of the prediction plus this."""
    interval: tuple[StrictFloat, StrictFloat] | None = None
    """Added to the score, these give the ends of a prediction interval."""

    @model_validator(mode="after")
    def _check_curves(self) -> Self:
        if len(self.tasks) != 1:
            raise ValueError(f"tasks: this kind of model has one, not {len(self.tasks)}.")
        if len(self.classes) != (count := 2 * (self.link == "logit")):
            raise ValueError(f"classes: the link {self.link!r} takes {count}, not {len(self.classes)}.")
        if len(self._curves()) < len(names := [curve.column for curve in self.curves]):
            raise ValueError(f"curves: the column {max(names, key=names.count)!r} has two.")
        if self.recipe and Recipe.from_json(self.recipe).feature_names != names:
            raise ValueError("recipe: it does not make the columns that the curves take.")
        if self.interval and self.interval[0] > self.interval[1]:
            raise ValueError("interval: its lower end is above its upper end.")
        return self

    def save(self, path: Path | str) -> None:
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        write_json(path, {"kind": self.kind, **values, "curves": [c.model_dump() for c in self.curves]}, FORMAT_VERSION)

    def _curves(self) -> Mapping[Any, Curve]:
        return {curve.column: curve for curve in self.curves}

    def _table(self, rows: Any) -> pd.DataFrame:
        frame = as_frame(rows)
        if hasattr(rows, "columns") and self.recipe:
            recipe = Recipe.from_json(self.recipe)
            columns = named_columns(frame, recipe.columns)
            return _curve_columns(recipe, columns, recipe.read(frame))
        if hasattr(rows, "columns"):
            return named_columns(frame, list(self._curves()))
        if frame.shape[1] != len(self.curves):
            raise InputError(f"The model takes rows of {len(self.curves)} values, not shape {frame.shape}.")
        return frame

    def _intercept_and_sign(self) -> tuple[float, float]:
        return self.intercept, 1.0

    def _score_label(self) -> str:
        if self.link == "logit":
            positive = self.classes[1]
            return "Effect on the log-odds" + ("" if positive in ("1", "True") else f" of {positive}")
        return f"Effect on the {'logarithm of the ' * (self.link == 'log')}prediction"

    def decision_function(self, rows: Any) -> np.ndarray:
        """Scores (rows, 1), for a DataFrame with the training table's raw columns or for an array of them."""
        return self._scores(rows)[:, None]

    def predict(self, rows: Any) -> np.ndarray:
        """For each row, the probability of the positive class, or the predicted number."""
        return self.from_scores(self._scores(rows))

    def from_scores(self, scores: np.ndarray) -> np.ndarray:
        if self.link == "log":
            with np.errstate(over="ignore"):
                return np.exp(scores) - self.target_log_offset
        return expit(scores) if self.link == "logit" else scores

    def predict_file(self, path: Path | str, settings: Mapping[str, Any] | None = None) -> Iterator[pd.DataFrame]:
        """Scores for every row of a file. `settings` are config keys in which it differs from the training file."""
        path, settings, names = Path(path), settings or {}, list(self._curves())
        features = None if self.recipe else numbered_features(path, names, settings.get("encoding", "utf-8"))
        recipe = self._recipe()
        if features is None:
            for ids, cells, rows in table_blocks(path, recipe, settings):
                yield self.predictions(ids, cells, rows)
        else:
            features = features.toarray() if sparse.issparse(features) else features
            cells = pd.DataFrame(features, columns=names)
            yield self.predictions([str(row + 1) for row in range(len(cells))], cells, recipe.read(cells))

    def _recipe(self) -> Recipe:
        if self.recipe:
            return Recipe.from_json(self.recipe)
        steps = [AsItIs(column=c.column) if c.knots else Levels(column=c.column, levels=c.levels) for c in self.curves]
        return Recipe(steps=list(steps))

    def predictions(self, ids: list[str], cells: pd.DataFrame, rows: EncodedRows) -> pd.DataFrame:
        """The output of `signfit predict`, for raw cells and what the recipe made of them."""
        recipe = self._recipe()
        columns, starts = recipe.columns, recipe.first_features
        values = [(curve, x) for _, curve, x in self._read(_curve_columns(recipe, cells, rows))]
        shares = [curve(x) for curve, x in values]
        scores = sum(shares, np.zeros(len(ids))) + self.intercept
        frame = pd.DataFrame({"id": ids, "score": scores if self.classes else self.from_scores(scores)})
        if self.classes:
            frame["probability"] = expit(scores)
            frame["decision"] = np.where(scores >= self.threshold, self.classes[1], self.classes[0])
        if self.interval:
            frame["lower"], frame["upper"] = (self.from_scores(scores + end) for end in self.interval)
        by_column = np.add.reduceat(np.column_stack(shares), starts, axis=1)
        outside = np.logical_or.reduceat(np.column_stack([curve.is_outside(x) for curve, x in values]), starts, axis=1)
        # A curve of levels judges unknown ones itself.
        outside |= rows.unknown & [not isinstance(step, Levels) for step in recipe.steps]
        return frame.assign(
            reasons=main_reasons(by_column, columns, cells.to_numpy(object), self.link == "log"),
            outside_range=flagged_columns(outside, columns),
            missing=flagged_columns(rows.missing, columns),
        )


def _curve_columns(recipe: Recipe, cells: pd.DataFrame, rows: EncodedRows) -> pd.DataFrame:
    """Numbers, and levels as the model spells them. `cells` has a column a step."""
    table = dict(zip(recipe.feature_names, rows.features.T, strict=True))
    for place, step in enumerate(recipe.steps):
        if isinstance(step, Levels):
            levels = np.array([*step.levels, None], object)[np.nan_to_num(table[step.column], nan=-1).astype(int)]
            is_unknown = rows.unknown[:, place]
            levels[is_unknown] = [as_text(cell) for cell in cells.iloc[is_unknown, place]]
            table[step.column] = levels
    return pd.DataFrame(table, cells.index)
