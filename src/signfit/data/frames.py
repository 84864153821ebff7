"""Table files as frames of raw cells, indexed by file and line for messages."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from signfit.data.columns import open_table
from signfit.data.names import find_name, name_key
from signfit.data.rows import Row, filled, is_workbook
from signfit.data.sources import Spec
from signfit.errors import InputError

MAX_CELLS = 20_000_000
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average|median|min(imum)?|max(imum)?|sd|std\.? ?dev\.?):?")


def read_frame(
    path: Path, spec: Spec, columns: list[str], notes: list[str], skip_lines: frozenset[int] = frozenset()
) -> pd.DataFrame:
    """Read the named columns. Remarks for the report are appended to `notes`."""
    header, rows = open_table(path, spec)
    positions = [find_name(column, header, f"column of {path}") for column in columns]
    lines, table, summaries = [], [], []
    for line, cells in _checked_rows(rows, header, path, skip_lines):
        lines.append(line)
        table.append([cells[position] for position in positions])
        if len(table) * len(positions) > MAX_CELLS:
            raise InputError(f"{path}: more than {MAX_CELLS:,} cells, which is the limit. Name fewer `features`.")
        first = next((cell for cell in cells if cell != ""), "")
        is_summary = isinstance(first, str) and len(first) < 16 and _SUMMARY.fullmatch(first.strip().lower())
        summaries.append(name_key(first) if is_summary else "")
    # A word that also opens earlier rows is a category, such as a flow that is "average".
    while summaries and summaries[-1] and summaries.count(summaries[-1]) == 1:
        table.pop()
        notes.append(f"Line {lines.pop()} of {path.name} was left out as a summary ({summaries.pop()}).")
    if not table:
        raise InputError(f"{path}: there are no rows below the header.")
    return pd.DataFrame(table, columns=columns, index=[f"{path}, line {line}" for line in lines], dtype=object)


def _checked_rows(rows: Iterator[Row], header: list[str], path: Path, skip_lines: frozenset[int]) -> Iterator[Row]:
    named = max((position + 1 for position, name in enumerate(header) if name), default=0)
    widths: set[int] = set()
    for line, cells in rows:
        if line in skip_lines:
            continue
        # The rows may end in a delimiter that the header lacks, or the reverse, but not just some of them.
        if not widths:
            widths = {len(header), len(cells) if len(cells) >= named and not filled(cells[named:]) else len(header)}
        if len(cells) not in widths and not is_workbook(path):
            raise InputError(
                f"{path}, line {line}: the header has {len(header)} cells, and this line has {len(cells)}. Look for a "
                "lost or extra delimiter, or list a line that is not data under `skip_lines:`."
            )
        if len(header) < len(cells) and filled(cells[len(header) :]) and not is_workbook(path):
            raise InputError(f"{path}, line {line}: it has a value beyond the header's last column.")
        yield line, cells + [""] * (len(header) - len(cells))
