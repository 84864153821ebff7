"""A table's raw cells as a data set of complete rows."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from signfit.data.dataset import Dataset
from signfit.data.fetching.sources import Files
from signfit.data.names import value_key
from signfit.data.tables.cells import missing_cells
from signfit.data.tables.features import choose_columns, encode_categories, encode_measurement
from signfit.data.tables.header import open_table
from signfit.data.tables.numbers import CENSORED_AS
from signfit.data.tables.raw_table import RawTable, read_raw_table, row_ids
from signfit.data.tables.recipe import Recipe
from signfit.data.tables.table import TableSpec
from signfit.data.tables.targets import read_target
from signfit.data.text import examples
from signfit.errors import InputError

_MOST_LISTED = 20


def read_table(spec: TableSpec, files: Files) -> Dataset:
    paths = files.main()
    raw = read_raw_table(spec, paths)
    frame, plan, reader, notes = raw.frame, raw.plan, raw.reader, raw.notes
    columns = choose_columns(frame, plan, reader, notes, paths[0])
    encoded, gaps = {}, {}
    for column in columns:
        if column in plan.categorical:
            gaps[column] = missing_cells(frame[column], reader.rules)
        else:
            encoded[column] = encode_measurement(frame[column], plan, reader, raw.qualifiers.get(column))
            gaps[column] = np.isnan(encoded[column].features[:, 0])
    if plan.groups:
        gaps.setdefault(plan.groups, missing_cells(frame[plan.groups], reader.rules))
    rows_read = len(frame) + sum(raw.filtered_out.values())
    dropped = raw.filtered_out | {f"without a usable {column}": int(gap.sum()) for column, gap in gaps.items()}
    usable = ~np.any(list(gaps.values()), axis=0)
    if not usable.any():
        raise InputError(f"{paths[0]}: no row is complete. {dropped_note(rows_read, 0, dropped)}")

    target = read_target(frame[plan.target][usable], plan.target_rule, paths[0], reader)
    dropped[f"otherwise complete, but without a usable {plan.target}"] = int(np.isnan(target.values).sum())
    usable[usable] = ~np.isnan(target.values)
    frame = frame[usable]
    censored = {column: int((found.censored & usable).sum()) for column, found in encoded.items()}
    for column in columns:
        if column in plan.categorical:
            encoded[column] = encode_categories(frame[column], plan, reader, notes, paths[0])
        else:
            encoded[column].features = encoded[column].features[usable]

    recipe = raw.recipe([encoded[column].step for column in columns], paths[0])
    notes.insert(0, dropped_note(rows_read, len(frame), dropped))
    if counts := [f"{column} {count:,}" for column, count in censored.items() if count]:
        notes.append(f"Censored cells in the rows used, {CENSORED_AS[spec.censored]}: {listed_counts(counts)}.")
    notes += reader.notes() + target.notes
    data = target.dataset(
        ids=row_ids(frame, plan.id, len(paths) > 1),
        notes=notes,
        features=np.hstack([encoded[column].features for column in columns]),
        feature_names=recipe.feature_names,
        recipe=recipe.as_json(),
    )
    if spec.has_signs:
        data.signs = np.array([sign for column in columns for sign in encoded[column].signs], np.int8)
    if plan.groups:
        data.groups = np.unique([value_key(cell) for cell in frame[plan.groups]], return_inverse=True)[1]
        notes.append(f"The rows form {data.groups.max() + 1:,} groups by {plan.groups}.")
    if spec.predict:
        data.predict_features, data.predict_ids = _rows_to_predict(files.locate(spec.predict), spec, raw, recipe)
    data.notes = list(dict.fromkeys(notes))
    return data


def listed_counts(parts: list[str]) -> str:
    more = f"; and {len(parts) - _MOST_LISTED:,} more columns" if len(parts) > _MOST_LISTED else ""
    return "; ".join(parts[:_MOST_LISTED]) + more


def dropped_note(read: int, used: int, dropped: Mapping[str, int]) -> str:
    reasons = [f"{count:,} {reason}" for reason, count in dropped.items() if count]
    if not reasons:
        return f"All {read:,} rows are used."
    overlap = " A row may have several gaps." if sum(dropped.values()) > read - used else ""
    return f"Of {read:,} rows, {used:,} are used and {read - used:,} dropped: {listed_counts(reasons)}.{overlap}"


def _rows_to_predict(path: Path, spec: TableSpec, raw: RawTable, recipe: Recipe) -> tuple[np.ndarray, list[str]]:
    columns = recipe.columns
    table = open_table(path, spec.predict_layout(columns))
    id_column = raw.plan.id if raw.plan.id and raw.plan.id in table.columns else None
    if raw.plan.id and not id_column:
        raw.notes.append(f"{path.name} has no column {raw.plan.id!r}, so its rows are named by their lines.")
    frame = raw.read_file(table, columns + ([id_column] if id_column else []))
    features = recipe.apply(frame)
    usable = ~np.isnan(features).any(axis=1)
    if not usable.any():
        raise InputError(f"{path}: every row has a missing cell or an unknown category, so none can be predicted.")
    if lost := row_ids(frame[~usable], id_column):
        raw.notes.append(
            f"Rows of {path.name} that get no prediction, for a missing cell or an unknown category: "
            f"{len(lost):,} of {len(frame):,} ({examples(lost)})."
        )
    return features[usable], row_ids(frame[usable], id_column)
