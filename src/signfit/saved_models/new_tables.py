"""What the models of tables share when they score a file: its rows in blocks, and the reasons and flags of each."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from signfit.data.names import as_text
from signfit.data.tables.file_rows import HEAD_LINES, is_workbook
from signfit.data.tables.new_rows import read_new_rows
from signfit.data.tables.number_matrix import read_matrix
from signfit.data.tables.recipe import AsItIs, EncodedRows, Recipe, StoredLayout
from signfit.data.text import read_lines
from signfit.errors import InputError

BLOCK_ROWS = 10_000
REASONS = 3


def note(text: str) -> None:
    """`signfit predict` shows these on standard error."""
    logging.getLogger("signfit.predict").warning("%s", text)


def plain_recipe(names: Sequence[str], has_header: bool = True) -> Recipe:
    """For a model whose features are a table's columns as they stand."""
    layout = None if has_header else StoredLayout(columns=list(names))
    return Recipe(steps=[AsItIs(column=name) for name in names], layout=layout)


def table_blocks(
    path: Path, recipe: Recipe, settings: Mapping[str, Any]
) -> Iterator[tuple[list[str], pd.DataFrame, EncodedRows]]:
    """Ids, raw cells and features. The whole file is read first, since a column's notation shows only as a whole."""
    rows = read_new_rows(path, recipe, settings)
    encoded = rows.recipe.read(rows.cells)
    for text in rows.notes:
        note(text)
    for start in range(0, len(rows.ids), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        yield rows.ids[block], rows.cells.iloc[block], EncodedRows(*(part[block] for part in encoded))


def numbered_features(path: Path, names: Sequence[str], encoding: str) -> Any:
    """The rows of a LIBSVM file or of a bare matrix, if the model's features are numbered. Otherwise None."""
    first = int(names[0] == "1")
    if is_workbook(path) or any(name != str(at) for at, name in enumerate(names, first)):
        return None
    lines = (line for line in read_lines(path, encoding) if line.partition("#")[0].strip())
    opening = list(islice(lines, HEAD_LINES))
    if any(":" in line.partition("#")[0] and "," not in line for line in opening):
        from signfit.data.tables.libsvm_reader import read_features

        return read_features(path, encoding, range(first, first + len(names)))
    if opening and set(names) <= set(re.split(r"[\s,;\"]+", opening[0])):
        return None
    matrix = read_matrix(path, encoding)
    if matrix.shape[1] != len(names):
        raise InputError(f"{path}: the model takes {len(names):,} numbers a row, and these have {matrix.shape[1]:,}.")
    return matrix


def main_reasons(
    shares: np.ndarray, names: Sequence[str], cells: np.ndarray | None = None, as_factors: bool = False
) -> list[str]:
    """For each row, the columns that move its score most, as `Rain = 12 (+0.83); Site = B (-0.4)`."""

    def reason(row: int, column: int) -> str:
        share = shares[row, column]
        size = f"×{np.exp(min(share, 700)):.3g}" if as_factors else f"{share:+.3g}"
        if cells is None:
            return f"{names[column]} ({size})"
        cell = as_text(cells[row, column])
        return f"{names[column]} {f'= {cell}' if cell else 'is empty'} ({size})"

    largest = np.argsort(-np.abs(shares), axis=1, kind="stable")[:, :REASONS].tolist()
    return ["; ".join(reason(row, at) for at in columns if shares[row, at]) for row, columns in enumerate(largest)]


def flagged_columns(flags: np.ndarray, names: Sequence[str]) -> list[str]:
    """For each row, the names of its flagged columns."""
    listed = [""] * len(flags)
    for row in np.flatnonzero(flags.any(axis=1)).tolist():
        listed[row] = "; ".join(names[column] for column in np.flatnonzero(flags[row]).tolist())
    return listed
