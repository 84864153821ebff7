"""A table's columns for a model that takes text and missing cells. Only a missing target drops a row."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.data.fetching.sources import Files
from signfit.data.kinds import ColumnRequest, DateOrder
from signfit.data.names import as_text
from signfit.data.tables.categories import category_levels
from signfit.data.tables.cells import distinct_cells, holds_numbers, missing_cells, place_of
from signfit.data.tables.dates import looks_like_a_date, read_times
from signfit.data.tables.features import MAX_CATEGORIES, encode_categories, encode_measurement, is_titled_as_date_or_id
from signfit.data.tables.new_rows import read_new_rows
from signfit.data.tables.numbers import CENSORED_AS
from signfit.data.tables.raw_table import RawTable, read_raw_table, row_ids
from signfit.data.tables.recipe import Codes, Levels, Log, Recipe, Step
from signfit.data.tables.shape_rules import shape_of
from signfit.data.tables.table import TableSpec
from signfit.data.tables.table_reader import dropped_note, listed_counts
from signfit.data.tables.targets import read_target
from signfit.data.text import examples
from signfit.errors import InputError, did_you_mean
from signfit.shapes.spec import Shape

_Encoded = tuple[Step, np.ndarray, list[Shape]]
"""A column's step, its features, and the shape of each."""
_FEW_LEVELS = 10
"""Text with more levels than this, and than half of its cells, names rows rather than kinds of rows."""


def read_columns(spec: TableSpec, files: Files, request: ColumnRequest) -> Dataset:
    paths = files.main()
    raw = read_raw_table(spec.model_copy(update={"groups": request.groups or spec.groups}), paths, request.time)
    plan, reader, notes = raw.plan, raw.reader, raw.notes
    target = read_target(raw.frame[plan.target], plan.target_rule, paths[0], reader)
    has_target = ~np.isnan(target.values)
    frame = raw.frame[has_target]
    dropped = raw.filtered_out | {f"without a usable {plan.target}": int((~has_target).sum())}
    notes.insert(0, dropped_note(len(frame) + sum(dropped.values()), len(frame), dropped))

    encoded = _encode_columns(frame, raw, paths[0])
    recipe = raw.recipe([step for step, _, _ in encoded], paths[0])
    gaps = {step.column: int(np.isnan(features[:, 0]).sum()) for step, features, _ in encoded}
    if counts := [f"{column} {count:,}" for column, count in gaps.items() if count]:
        notes.append(f"Missing cells, whose rows are kept: {listed_counts(counts)}.")
    shapes = (shape.as_json() for _, _, shapes in encoded for shape in shapes)
    data = target.dataset(
        ids=row_ids(frame, plan.id, len(paths) > 1),
        notes=notes,
        features=np.hstack([features for _, features, _ in encoded]),
        feature_names=recipe.feature_names,
        recipe=recipe.as_json(),
        shapes=dict(zip(recipe.feature_names, shapes, strict=True)),
    )
    if plan.groups:
        _add_groups(data, frame[plan.groups], raw)
    if plan.time:
        _add_times(data, frame, raw, request.date_order)
    if spec.predict:
        _add_rows_to_predict(data, files.locate(spec.predict), recipe, spec.predict_sheet)
    data.notes = list(dict.fromkeys(notes + reader.notes() + target.notes))
    return data


def _encode_columns(frame: pd.DataFrame, raw: RawTable, path: Path) -> list[_Encoded]:
    plan, rules = raw.plan, raw.reader.rules
    encoded, left_out, as_levels, censored = list[_Encoded](), [], [], list[str]()
    for column in plan.candidates:
        cells, shape = frame[column], shape_of(column, plan)
        is_named = column in plan.required or column in plan.shapes
        is_number = column in plan.transforms or (column not in plan.categorical and holds_numbers(cells, rules))
        is_label = column == plan.time or is_titled_as_date_or_id(column)
        if not is_named and (is_label or not (is_number or _are_categories(cells, raw))):
            left_out.append(column)
        elif shape.order:
            encoded.append(_ordered(cells, shape, raw))
        elif column in plan.categorical and not isinstance(plan.signs.get(column, "0"), str):
            found = encode_categories(cells, plan, raw.reader, raw.notes, path)
            encoded.append((found.step, found.features, [Shape(sign) for sign in found.signs]))
        elif is_number or (is_named and not shape.is_free):
            encoded.append(_measured(cells, shape, raw, censored))
        else:
            step = Levels(column=column, levels=category_levels(cells, rules))
            if len(step.levels) > MAX_CATEGORIES:
                raise InputError(f"{path}: column {column!r} has more than {MAX_CATEGORIES:,} categories.")
            encoded.append((step, step.encode(cells, raw.reader), [Shape()]))
            as_levels.append(column)
    if not encoded:
        raise InputError(f"{path}: no column is left to learn from. Name some under `features:`.")
    if as_levels:
        raw.notes.append(f"Columns read as categories: {examples(as_levels, 20)}.")
    if left_out:
        raw.notes.append(
            f"Columns left out as dates, ids, free text or one value: {examples(left_out, 20)}. "
            "To use one, name it under `categorical` or `features`."
        )
    if censored:
        raw.notes.append(f"Censored cells, {CENSORED_AS[rules.censored]}: {listed_counts(censored)}.")
    return encoded


def _are_categories(cells: pd.Series, raw: RawTable) -> bool:
    levels, filled = category_levels(cells, raw.reader.rules), (~missing_cells(cells, raw.reader.rules)).sum()
    # One word among empty cells, such as an x, is a mark that some rows have.
    varies = len(levels) > 1 or 0 < filled < len(cells)
    is_few = len(levels) <= min(MAX_CATEGORIES, max(_FEW_LEVELS, filled / 2))
    return bool(varies and is_few) and 2 * sum(map(looks_like_a_date, levels)) <= len(levels)


def _ordered(cells: pd.Series, shape: Shape, raw: RawTable) -> _Encoded:
    step = Levels(column=str(cells.name), levels=list(shape.order))
    features = step.encode(cells, raw.reader)
    if (is_unknown := np.isnan(features[:, 0]) & ~missing_cells(cells, raw.reader.rules)).any():
        cell = as_text(cells[is_unknown].iloc[0])
        raise InputError(
            f"{place_of(cells, is_unknown)}: {cell!r} is not in the column's order under `shapes`. Add it there, or "
            f"list it under `missing:`.{did_you_mean(cell, shape.order)}"
        )
    return step, features, [shape]


def _measured(cells: pd.Series, shape: Shape, raw: RawTable, censored: list[str]) -> _Encoded:
    column, plan = str(cells.name), raw.plan
    found = encode_measurement(cells, plan, raw.reader, raw.qualifiers.get(column))
    if (at := getattr(plan.transforms.get(column), "split_at", None)) is not None:
        above, below = found.signs
        if column not in plan.shapes and bool(above) != bool(below):
            return found.step, found.features, [Shape(above), Shape(below)]
        # One curve can do what the two halves did.
        if column not in plan.shapes:
            shape = {(-1, -1): Shape(peak=at), (1, 1): Shape(valley=at)}.get((above, below), Shape(above))
        found = encode_measurement(
            cells, replace(plan, transforms={}, signs={}), raw.reader, raw.qualifiers.get(column)
        )
    if count := int((found.censored & ~np.isnan(found.features[:, 0])).sum()):
        censored.append(f"{column} {count:,}")
    if shape.turn is not None:
        if not isinstance(found.step, Codes):
            raw.reader.check_comparable(raw.reader.read(cells), shape.turn, f"shapes.{column}")
        if isinstance(found.step, Log):
            turn = math.log(shape.turn + found.step.offset)
            shape = Shape(valley=turn) if shape.peak is None else Shape(peak=turn)
    return found.step, found.features, [shape]


def _add_groups(data: Dataset, cells: pd.Series, raw: RawTable) -> None:
    codes, distinct = distinct_cells(cells)
    keys = np.array([key or "" for key in raw.reader.rules.category_keys(distinct)])[codes]
    data.groups = np.unique(keys, return_inverse=True)[1]
    data.arrays |= {"group_names": np.array(list(map(as_text, distinct)))[codes], "group_column": np.array(cells.name)}
    unnamed = f" The {count:,} rows without one count as one group." if (count := int((keys == "").sum())) else ""
    data.notes.append(f"The rows form {data.groups.max() + 1:,} groups by {cells.name}.{unnamed}")


def _add_times(data: Dataset, frame: pd.DataFrame, raw: RawTable, order: DateOrder | None) -> None:
    plan, rule = raw.plan, raw.plan.target_rule
    times = read_times(frame[plan.time], raw.reader.rules, order)
    data.arrays |= {"times": times.values, "time_labels": times.labels, "time_column": np.array(plan.time)}
    data.arrays["are_dates"] = np.array(times.are_dates)
    if undated := int(np.isnan(times.values).sum()):
        data.notes.append(f"Rows without a {plan.time}, which only the final model uses: {undated:,}.")
    if rule.threshold is not None:
        # The last measurement tells more than the side of the threshold on which it fell.
        measured = raw.reader.read(frame[plan.target]).values.clip(-1e300, 1e300)
        data.arrays["measured"] = -measured if rule.positive_above is None else measured


def _add_rows_to_predict(data: Dataset, path: Path, recipe: Recipe, sheet: str | None) -> None:
    rows = read_new_rows(path, recipe, {"sheet": sheet})
    data.predict_ids, encoded = rows.ids, recipe.read(rows.cells)
    data.predict_features = encoded.features
    data.arrays |= {"predict_missing": encoded.missing, "predict_unknown": encoded.unknown}
    data.arrays["predict_cells"] = rows.cells.map(as_text).to_numpy(str)
    data.notes += rows.notes
