"""A data set's table as raw cells: its files joined and its rows filtered, with nothing yet dropped or converted."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from signfit.data.names import as_text
from signfit.data.tables.cell_rules import CellRules
from signfit.data.tables.columns import ColumnPlan, plan_columns
from signfit.data.tables.frames import SkippedLines, read_frame
from signfit.data.tables.header import Table, open_table
from signfit.data.tables.numbers import NumberReader
from signfit.data.tables.qualifiers import MarkFinder
from signfit.data.tables.recipe import Recipe, Step, StoredLayout
from signfit.data.tables.row_filters import passing_rows
from signfit.data.tables.table import TableSpec
from signfit.data.text import examples
from signfit.errors import InputError


@dataclass
class RawTable:
    plan: ColumnPlan
    reader: NumberReader
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The columns of `plan.used()`, indexed by file and line."""
    notes: list[str] = field(default_factory=list)
    filtered_out: dict[str, int] = field(default_factory=dict)
    """The number of rows that each filter removed, under the words for the note."""
    qualifiers: dict[str, str] = field(default_factory=dict)
    """For a column, the one whose `<` and `>` were put into its cells."""
    layout: StoredLayout = field(default_factory=StoredLayout)

    def read_file(self, table: Table, columns: list[str], skipped: SkippedLines | None = None) -> pd.DataFrame:
        """The cells of one file, be it of the training table or of rows to predict."""
        plan, rules, finder = self.plan, self.reader.rules, MarkFinder(table)
        table.rows = finder.watch(table.rows)
        frame = read_frame(table, columns, self.notes, skipped)
        # A column that config uses in its own right qualifies no other.
        given = dict.fromkeys([*plan.required, plan.target]) | {title: of for of, title in self.qualifiers.items()}
        sensitive = set(columns) & {plan.target, *plan.keep} if rules.censored == "limit" else set(columns)
        self.qualifiers |= finder.attach(frame, given | plan.qualifiers, sensitive, rules, self.notes)
        return frame

    def recipe(self, steps: list[Step], path: Path) -> Recipe:
        recipe = Recipe(cells=self.reader.rules, steps=steps, layout=self.layout)
        if twice := [name for name, count in Counter(recipe.feature_names).items() if count > 1]:
            raise InputError(f"{path}: two features would be named {twice[0]!r}. Rename or ignore a column.")
        return recipe


def read_raw_table(spec: TableSpec, paths: list[Path], time: str | None = None) -> RawTable:
    first = open_table(paths[0], layout := spec.layout)
    plan = plan_columns(first, spec, time)
    if plan.problems:
        raise InputError("\n".join(plan.problems))
    words = tuple(spec.missing), tuple(spec.above_range), tuple(spec.below_range)
    raw = RawTable(plan, NumberReader(CellRules(spec.decimal, spec.thousands, *words, spec.censored, spec.percent)))
    skipped: SkippedLines = dict.fromkeys(spec.skip_lines)
    tables = (first if path is paths[0] else open_table(path, layout) for path in paths)
    raw.frame = pd.concat([raw.read_file(table, plan.used(), skipped) for table in tables])
    raw.layout = StoredLayout(
        **spec.model_dump(include={"encoding", "delimiter", "columns", "row_names", "qualifiers"}),
        id=plan.id,
        target=plan.target,
        skipped_rows=[list(map(as_text, cells)) for cells in skipped.values() if cells],
    )
    untitled = [place for place, name in enumerate(first.header[:-1], 1) if not name and place > first.has_row_names]
    if untitled and not spec.features:
        raw.notes.append(f"Columns left out for lack of a title, by position: {examples(untitled)}.")
    for column, condition in plan.keep.items():
        passing = passing_rows(raw.frame[column], condition, raw.reader)
        raw.frame, raw.filtered_out[f"filtered out by {column}"] = raw.frame[passing], int((~passing).sum())
    return raw


def row_ids(frame: pd.DataFrame, column: str | None, with_file: bool = False) -> list[str]:
    places = [place if with_file else place.rpartition(", ")[2] for place in frame.index]
    if not column:
        return [place.rpartition("/")[2] for place in places]
    return [as_text(cell) or place for cell, place in zip(frame[column], places, strict=True)]
