"""A file of rows to score, read as the training table was."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from signfit.data.names import as_text, name_key
from signfit.data.tables.cells import looks_like_a_number
from signfit.data.tables.file_rows import Layout, Row, find_rows
from signfit.data.tables.frames import read_frame
from signfit.data.tables.header import Table, TableLayout, open_table
from signfit.data.tables.qualifiers import MarkFinder
from signfit.data.tables.raw_table import row_ids
from signfit.data.tables.recipe import NumberStep, Recipe, StoredLayout
from signfit.data.tables.table import TableSpec
from signfit.data.text import examples
from signfit.errors import InputError, did_you_mean, near_match
from signfit.settings.messages import checked

_CELL_KEYS = ("decimal", "thousands", "percent", "missing", "above_range", "below_range")
_LAYOUT_KEYS = ("encoding", "delimiter", "sheet", "columns", "row_names", "id", "qualifiers")
_LINE_KEYS = ("skip_lines", "data_lines")
_ID_TITLE = re.compile(r"(.*[ _])?id")


class NewRows(NamedTuple):
    ids: list[str]
    cells: pd.DataFrame
    recipe: Recipe
    """With the rules for this file's cells."""
    notes: list[str]


def read_new_rows(path: Path, recipe: Recipe, settings: Mapping[str, Any]) -> NewRows:
    """`settings` are keys of the format `table` in which this file differs from the training table."""
    spec = _checked_settings(settings)
    recipe = _with_cell_settings(recipe, spec.model_dump(include=settings.keys() & set(_CELL_KEYS)))
    layout = (recipe.layout or StoredLayout()).model_copy(
        update=spec.model_dump(include=settings.keys() & set(_LAYOUT_KEYS))
    )
    columns, notes = recipe.columns, list[str]()
    table = _open(path, layout, columns, spec)
    _refuse_utf8_as_other_encoding(table, table.header)
    if absent := [column for column in columns if column not in table.columns]:
        near = near_match(absent[0], set(filter(None, table.header)) - set(columns))
        raise InputError(
            f"{path} lacks the model's column{'s' * (len(absent) > 1)} {examples(absent, 30)}."
            + (near or f" Its header has {examples(filter(None, table.header), 15)}.")
        )
    id_column = _id_column(table, layout, columns, "id" in settings, notes)
    finder = MarkFinder(table)
    table.rows = finder.watch(row for row in table.rows if not _is_repeated(row, layout))
    frame = read_frame(table, list(dict.fromkeys(filter(None, [*columns, id_column]))), notes)

    owners: dict[str, str | None] = dict.fromkeys(columns)
    owners |= {step.qualifier: step.column for step in recipe.steps if isinstance(step, NumberStep) and step.qualifier}
    owners |= {title: owner or None for title, owner in layout.qualifiers.items()}
    _attach_marks(frame, finder, owners, recipe, notes)
    _refuse_utf8_as_other_encoding(table, frame.to_numpy().ravel())
    return NewRows(row_ids(frame, id_column), frame[columns], recipe, notes)


def _checked_settings(settings: Mapping[str, Any]) -> TableSpec:
    for key in settings.keys() - {*(known := _CELL_KEYS + _LAYOUT_KEYS + _LINE_KEYS)}:
        raise InputError(f"{key!r} cannot be set for a file of new rows.{did_you_mean(key, known)}")
    return checked(TableSpec, {"format": "table", "target": "", **settings})


def _with_cell_settings(recipe: Recipe, given: dict[str, Any]) -> Recipe:
    rules = recipe.cells
    has_percentages = any(isinstance(step, NumberStep) and step.unit == "%" for step in recipe.steps)
    if has_percentages and (given.get("percent") or "fraction") != (rules.percent or "fraction") and "percent" in given:
        raise InputError("percent: the model learnt percentages on the other scale. Write them with a per cent sign.")
    for key in ("missing", "above_range", "below_range"):
        given[key] = (*getattr(rules, key), *given.get(key, ()))
    if "decimal" in given:
        given.setdefault("thousands", "")
    if given.get("decimal", rules.decimal) == given.get("thousands"):
        raise InputError("thousands: it must differ from `decimal`. Set both.")
    return recipe.model_copy(update={"cells": replace(rules, **given)})


def _open(path: Path, layout: StoredLayout, columns: list[str], spec: TableSpec) -> Table:
    """The model's columns show whether the file is laid out like the training table, or has a header of its own."""
    wanted = (*columns, *filter(None, [layout.id, layout.target]))

    def opened(delimiter: str | None, names: list[str] | None) -> Table:
        file = Layout(layout.encoding, layout.sheet, delimiter, names, wanted)
        return open_table(path, TableLayout(file, layout.target, layout.row_names, spec.skip_lines, spec.data_lines))

    for delimiter in dict.fromkeys([layout.delimiter, spec.delimiter]):
        table = opened(delimiter, None)
        if any(column in table.columns for column in columns):
            return table
    if not layout.columns:
        return table
    without_target = [name for name in layout.columns if name_key(name) != name_key(layout.target)]
    for delimiter in dict.fromkeys([layout.delimiter, spec.delimiter]):
        rows = find_rows(path, Layout(layout.encoding, layout.sheet, delimiter, layout.columns)).rows
        width = next((len(cells) for line, cells in rows if line not in spec.skip_lines), 0)
        for names in (layout.columns, without_target):
            if width == len(names):
                return opened(delimiter, names)
    raise InputError(
        f"{path}: it has no header, so each row needs the {len(layout.columns)} cells of the training table "
        f"({examples(layout.columns, 30)}), or all but the target."
    )


def _id_column(table: Table, layout: StoredLayout, columns: list[str], is_set: bool, notes: list[str]) -> str | None:
    if layout.id and (is_set or layout.id in table.columns):
        return table.header[table.columns.position(layout.id)]
    used = {name_key(name) for name in (*columns, layout.target)}
    others = [name for name in table.header if name_key(name) not in used]
    found = [name for name in others if _ID_TITLE.fullmatch(name_key(name))]
    if table.header[0] in others and table.header.count(table.header[0]) == 1:
        cells = [row[0] for row in table.first_rows]
        is_text = table.has_row_names or not any(map(looks_like_a_number, cells))
        found += [table.header[0]] * (bool(table.header[0]) and is_text and len(set(cells)) == len(cells))
    if layout.id:
        named_by = repr(found[0]) if found else "their lines"
        notes.append(f"{table.path.name} has no column {layout.id!r}, so its rows are named by {named_by}.")
    return found[0] if found else None


def _attach_marks(
    frame: pd.DataFrame, finder: MarkFinder, owners: Mapping[str, str | None], recipe: Recipe, notes: list[str]
) -> None:
    """The finder knows columns as this file spells them."""
    table, names = finder.table, frame.columns

    def spelt(name: str) -> str:
        return table.header[table.columns.position(name)] if name in table.columns else name

    frame.columns = pd.Index([spelt(name) for name in names])
    given = {spelt(title): owner and spelt(owner) for title, owner in owners.items()}
    finder.attach(frame, given, () if recipe.cells.censored == "limit" else set(frame), recipe.cells, notes)
    frame.columns = names


def _refuse_utf8_as_other_encoding(table: Table, cells: Any) -> None:
    """Any bytes pass for cp1252 or Latin-1, and every accented name would then be a stranger to the model."""
    encoding = table.layout.file.encoding
    if not table.is_text or codecs.lookup(encoding).name.startswith("utf"):
        return
    for cell in {cell for cell in cells if not cell.isascii()}:
        if "\ufffd" not in cell.encode(encoding, "replace").decode("utf-8", "replace"):
            raise InputError(
                f"{table.path}: read as {encoding}, it has the cell {cell!r}, so it seems to be UTF-8. "
                "Set `encoding: utf-8`."
            )


def _is_repeated(row: Row, layout: StoredLayout) -> bool:
    """Whether training skipped a line with these very cells, such as a row of units."""
    return any(cells[0] == as_text(row[1][0]) and cells == list(map(as_text, row[1])) for cells in layout.skipped_rows)
