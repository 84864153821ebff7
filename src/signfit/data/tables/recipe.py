"""A table's columns as features.

A recipe holds the rules for reading cells and one step a column. It holds nothing learnt from the data but the names of
categories and the way numbers are written, so it cannot carry anything from test rows into training.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, StrictFloat, field_validator, model_validator

from signfit.data.names import NameIndex, as_text, value_key
from signfit.data.tables.cell_rules import CellRules
from signfit.data.tables.cells import distinct_cells, missing_cells, place_of
from signfit.data.tables.notation import Comma
from signfit.data.tables.numbers import Notation, NumberReader, logarithm
from signfit.data.tables.qualifiers import with_marks
from signfit.data.text import check_encoding
from signfit.errors import InputError, did_you_mean
from signfit.settings.messages import checked
from signfit.storage import check_version

RECIPE_VERSION = 2
"""Version 1 lacks `layout`, `percent`, the step `levels`, and the steps' `unit`, `comma`, `qualifier` and
`baseline`."""


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class _Step(_Stored):
    column: str

    @property
    def feature_names(self) -> list[str]:
        return [self.column]

    @abstractmethod
    def encode(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        """Return (rows, the step's features), with NaN in the rows that have no usable cell."""

    def encode_any(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        """As `encode`, but a value that training would have refused is no error."""
        return self.encode(cells, reader)


class NumberStep(_Step):
    unit: str | None = None
    comma: Comma | None = None
    qualifier: str | None = None
    """The column that holds this one's `<` and `>`."""

    def encode(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        return self.features(self._numbers(cells, reader), cells)

    def _numbers(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        return reader.read(cells, Notation(self.unit, self.comma)).substituted(reader.rules.censored)

    def features(self, values: np.ndarray, cells: pd.Series) -> np.ndarray:
        return values[:, None]


class AsItIs(NumberStep):
    transform: Literal["none"] = "none"


class Log(NumberStep):
    transform: Literal["log"] = "log"
    offset: StrictFloat

    @property
    def feature_names(self) -> list[str]:
        return [f"log {self.column}"]

    def features(self, values: np.ndarray, cells: pd.Series) -> np.ndarray:
        return logarithm(values, self.offset, cells)[:, None]

    def encode_any(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        """A value too small for the logarithm ranks below all others."""
        return np.log(np.maximum(self._numbers(cells, reader) + self.offset, np.finfo(float).tiny))[:, None]


class Split(NumberStep):
    transform: Literal["split"] = "split"
    at: StrictFloat

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.column} above {self.at:.10g}", f"{self.column} below {self.at:.10g}"]

    def features(self, values: np.ndarray, cells: pd.Series) -> np.ndarray:
        return np.maximum(0, np.column_stack([values - self.at, self.at - values]))


class Codes(_Step):
    transform: Literal["codes"] = "codes"
    codes: list[tuple[str, StrictFloat]]

    def encode(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        numbers = self.encode_any(cells, reader)
        if (is_unknown := np.isnan(numbers[:, 0]) & ~missing_cells(cells, reader.rules)).any():
            cell = cells[is_unknown].iloc[0]
            place, hint = place_of(cells, is_unknown), did_you_mean(cell, (text for text, _ in self.codes))
            raise InputError(f"{place}: {as_text(cell)!r} is not among the column's `codes`.{hint}")
        return numbers

    def encode_any(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        rows, distinct = distinct_cells(cells)
        table = {value_key(text): number for text, number in self.codes}
        return np.array([table.get(value_key(cell), np.nan) for cell in distinct])[rows, None]


class OneHot(_Step):
    transform: Literal["one_hot"] = "one_hot"
    levels: list[str]
    baseline: list[str] | None = None
    """Known categories without a feature of their own: all features are 0 for them."""

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        known = [*self.levels, *(self.baseline or ())]
        if len(set(map(value_key, known))) < len(known):
            raise ValueError("its `levels` name a category twice.")
        return self

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.column} = {level}" for level in self.levels]

    def encode(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        rows, distinct = distinct_cells(cells)
        positions = {value_key(level): place for place, level in enumerate([*self.levels, *(self.baseline or ())])}
        level = np.array([positions.get(value_key(cell), -1) for cell in distinct])[rows, None]
        return np.where(level < 0, np.nan, level == np.arange(len(self.levels)))


class Levels(_Step):
    """Categories as one feature, which holds a position in `levels`."""

    transform: Literal["levels"] = "levels"
    levels: list[str]

    def encode(self, cells: pd.Series, reader: NumberReader) -> np.ndarray:
        rows, distinct = distinct_cells(cells)
        as_typed = {level: place for place, level in enumerate(self.levels)}
        by_key = {value_key(level): place for place, level in enumerate(self.levels)}
        places = [as_typed.get(as_text(cell), by_key.get(value_key(cell), np.nan)) for cell in distinct]
        return np.array(places, float)[rows, None]


Step = Annotated[AsItIs | Log | Split | Codes | OneHot | Levels, Field(discriminator="transform")]


class StoredLayout(_Stored):
    """How the training file was laid out. The fields are config keys, but for the last."""

    encoding: str = "utf-8"
    delimiter: str | None = Field(None, pattern=r"^(.|tab|\\t)$")
    sheet: str | None = None
    """Left open in a saved model, since another workbook names its sheets differently."""
    columns: list[str] | None = None
    row_names: bool | None = None
    id: str | None = None
    target: str | None = None
    qualifiers: dict[str, str | Literal[False]] = {}
    skipped_rows: list[Annotated[list[str], Field(min_length=1)]] = []
    """The cells of the `skip_lines`."""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str) -> str:
        check_encoding(encoding)
        return encoding


class EncodedRows(NamedTuple):
    features: np.ndarray
    missing: np.ndarray
    """(rows, steps): whether the cell has no value."""
    unknown: np.ndarray
    """(rows, steps): whether the cell holds a category that the recipe lacks."""


class Recipe(_Stored):
    format_version: int = RECIPE_VERSION
    cells: CellRules = CellRules()
    steps: list[Step] = Field(min_length=1)
    layout: StoredLayout | None = None

    @field_validator("format_version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        check_version("the recipe", version, RECIPE_VERSION)
        return version

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return checked(cls, stored, "recipe")

    def as_json(self) -> dict[str, Any]:
        """As `Dataset.recipe` and saved models hold it."""
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def feature_names(self) -> list[str]:
        return [name for step in self.steps for name in step.feature_names]

    @property
    def columns(self) -> list[str]:
        return [step.column for step in self.steps]

    @property
    def first_features(self) -> np.ndarray:
        """The position of each step's first feature."""
        return np.cumsum([0, *(len(step.feature_names) for step in self.steps[:-1])])

    def apply(self, frame: pd.DataFrame) -> np.ndarray:
        """Float64 (rows, features), with NaN for a missing cell or an unknown category. Columns match by name."""
        reader = NumberReader(self.cells)
        return np.hstack([step.encode(cells, reader) for step, cells in self._cells_by_step(frame)])

    def read(self, frame: pd.DataFrame) -> EncodedRows:
        """As `apply`, for a model that gives every row a score."""
        reader, blocks, missing, unknown = NumberReader(self.cells), [], [], []
        for step, cells in self._cells_by_step(frame):
            blocks.append(step.encode_any(cells, reader))
            is_gap = np.isnan(blocks[-1][:, 0])
            missing.append(is_gap if isinstance(step, NumberStep) else is_gap & missing_cells(cells, self.cells))
            unknown.append(is_gap & ~missing[-1])
        return EncodedRows(np.hstack(blocks), np.column_stack(missing), np.column_stack(unknown))

    def _cells_by_step(self, frame: pd.DataFrame) -> Iterator[tuple[Step, pd.Series]]:
        header = NameIndex([as_text(name) for name in frame.columns], "column of the table")
        for step in self.steps:
            cells = frame.iloc[:, header.position(step.column)]
            if isinstance(step, NumberStep) and step.qualifier and step.qualifier in header:
                cells = with_marks(cells, frame.iloc[:, header.position(step.qualifier)], self.cells)
            yield step, cells


def apply_recipe(recipe: Mapping[str, Any], frame: pd.DataFrame) -> np.ndarray:
    """`Recipe.apply` for a recipe as it is stored."""
    return Recipe.from_json(recipe).apply(frame)
