"""A file with one column of item ids: labels, groups or splits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from signfit.data.names import as_text, find_name, name_key
from signfit.data.proteins.identifiers import IdIndex, id_key
from signfit.data.tables.file_rows import Layout, is_workbook, read_rows
from signfit.data.text import examples
from signfit.errors import InputError, near_match


@dataclass
class Entry:
    line: int
    identifier: str
    item: int | None
    """The position of the item with this id, if there is one."""
    values: list[str]


@dataclass
class IdTable:
    path: Path
    entries: list[Entry]
    """Every row, a header too, until `take_header` removes it."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, layout: Layout, index: IdIndex) -> "IdTable":
        rows = [(line, [as_text(cell) for cell in cells]) for line, cells in read_rows(path, layout)]
        width = max(len(cells) for _, cells in rows)
        if (
            not is_workbook(path)
            and len(rows) > 1
            and len(rows[0][1]) == width - 1
            and len(rows[1][1]) == width
            and rows[1][1][-1]
        ):
            rows[0][1].insert(0, "")  # R writes no name above the ids.
        columns = list(zip(*(cells + [""] * (width - len(cells)) for _, cells in rows), strict=True))
        columns = [column for column in columns if any(column)]
        ids = columns.pop(_id_column(columns, index, path))
        items = index.match(ids, path)
        entries = [
            Entry(line, identifier, items.get(identifier), values)
            for (line, _), identifier, *values in zip(rows, ids, *columns, strict=True)
        ]
        return cls(path, entries)

    @property
    def width(self) -> int:
        return len(self.entries[0].values)

    @property
    def listed_items(self) -> set[int]:
        return {entry.item for entry in self.entries if entry.item is not None}

    @property
    def unmatched_ids(self) -> list[str]:
        return list(dict.fromkeys(entry.identifier for entry in self.entries if entry.item is None))

    def keep_columns(self, titles: Sequence[str]) -> None:
        header = self.entries[0].values
        kept = [find_name(title, header, f"column of {self.path}") for title in titles]
        for entry in self.entries:
            entry.values = [entry.values[column] for column in kept]

    def prefer_column(self, *titles: str) -> None:
        """Keep only the first column that has one of these titles, if any has."""
        if found := [title for title in self.entries[0].values if name_key(title) in titles]:
            self.keep_columns(found[:1])

    def take_header(self, is_value: Callable[[str], bool]) -> list[str] | None:
        """Remove and return the first row if it has no known id and does not read as data either."""
        first = self.entries[0]
        titled = name_key(first.identifier) in ("", "id")
        if first.item is None and (titled or not all(map(is_value, first.values))):
            if not titled:
                self.notes.append(f"Line {first.line} of {self.path.name} ({first.identifier!r}) was read as a header.")
            return self.entries.pop(0).values
        return None

    def recurs(self, value: str) -> bool:
        """Whether a value of the first row stands in later rows too, which a column's title would not."""
        return any(value in entry.values for entry in self.entries[1:])

    def matching_notes(self, index: IdIndex) -> list[str]:
        notes = []
        respelt = {
            entry.identifier: index.ids[entry.item]
            for entry in self.entries
            if entry.item is not None and id_key(entry.identifier) not in index.positions
        }
        if respelt:
            written, meant = next(iter(respelt.items()))
            notes.append(
                f"Ids in {self.path.name} that were matched under another spelling: {len(respelt):,} "
                f"(such as {written!r} for {meant!r})."
            )
        if unmatched := self.unmatched_ids:
            hint = f" For the first:{near}" if (near := near_match(unmatched[0], index.positions)) else ""
            notes.append(
                f"Ids in {self.path.name} that match no item, and were ignored: "
                f"{len(unmatched):,} ({examples(unmatched)}).{hint}"
            )
        return notes

    def error(self, entry: Entry, message: str) -> InputError:
        return InputError(f"{self.path}, line {entry.line}: {message}")


def count_known_ids(columns: Sequence[Sequence[str]], index: IdIndex, path: Path) -> list[tuple[int, int]]:
    """For each column, how many items it names in any spelling, and how many of them exactly."""
    counts = []
    for cells in map(set, columns):
        exact = index.positions.keys() & map(id_key, cells)
        counts.append((len({min(items) for items in map(index.candidates, cells) if items}), len(exact)))
    if not max(counts)[0]:
        raise InputError(
            f"{path}: none of its ids ({examples(columns[0][:4])}) is an id of the data "
            f"({examples(index.ids[:4])}). Ids must be the same, case included."
        )
    return counts


def _id_column(columns: list[tuple[str, ...]], index: IdIndex, path: Path) -> int:
    """The one titled `id`, or else with the most known ids. In a cluster table that is the members'."""
    ranks = [
        (known > 0 and name_key(column[0]) == "id", known, exact, len(set(column)))
        for column, (known, exact) in zip(columns, count_known_ids(columns, index, path), strict=True)
    ]
    best = max(ranks)
    if len({column[1:] for column, rank in zip(columns, ranks, strict=True) if rank == best}) > 1:
        raise InputError(f"{path}: several columns could hold the ids. Give the right one the title `id`.")
    return ranks.index(best)
