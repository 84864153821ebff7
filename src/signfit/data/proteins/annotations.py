"""What sequences, matrices and hits share: labels, groups and predefined splits, matched by id."""

from pathlib import Path

import numpy as np

from signfit.data.dataset import TEST, TRAIN, UNUSED, Dataset
from signfit.data.fetching.sources import Files
from signfit.data.names import MISSING, NameIndex
from signfit.data.proteins.gaf import is_gaf, read_gaf
from signfit.data.proteins.groups import read_groups
from signfit.data.proteins.id_table import IdTable
from signfit.data.proteins.identifiers import IdIndex, is_many, lookalikes
from signfit.data.proteins.keys import LabelledByIdSpec
from signfit.data.proteins.labels import read_coded_columns, read_labels
from signfit.data.text import examples
from signfit.errors import InputError

_UNUSED_CELLS = dict.fromkeys([*MISSING, "unused"], UNUSED)
_ROLE_WORDS = _UNUSED_CELLS | {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
_BENCHMARK_CODES = _UNUSED_CELLS | {str(code): code for code in range(5)}


def annotate(data: Dataset, spec: LabelledByIdSpec, files: Files, ids_cut_at: int | None = None) -> Dataset:
    """Fill the targets, roles, groups and `predict_ids` of a data set that has its ids.

    With `unlisted: negative`, `arrays["unlisted"]` marks the items that are negative by that rule alone.
    """
    index = IdIndex(data.ids, files.main()[0], ids_cut_at)
    labels = read_label_table(spec, files, index)
    tables = [labels]
    if not spec.labels:
        _add_benchmark(data, labels)
    else:
        data.targets, data.task_names = read_labels(labels, spec, len(data.ids))
        if spec.unlisted == "negative":
            data.arrays["unlisted"] = ~np.isin(np.arange(len(data.ids)), list(labels.listed_items))
        if spec.splits:
            tables.append(splits := IdTable.read(files.locate(spec.splits), spec.layout, index))
            _add_roles(data, splits)
    for table in tables:
        _refuse_misspelt_ids(table, index)
    _choose_tasks(data, spec, labels.path)
    unlabelled = np.isnan(data.targets).all(axis=1)
    data.predict_ids = [data.ids[item] for item in np.flatnonzero(unlabelled)]
    if data.predict_ids:
        data.notes.append(
            f"Items without a label, which only a final model ranks: {len(data.predict_ids):,} of {len(data.ids):,} "
            f"({examples(data.predict_ids)})."
        )
    if spec.groups:
        tables.append(groups := IdTable.read(files.locate(spec.groups), spec.layout, index))
        data.groups = read_groups(groups, index, ~unlabelled)
    for table in tables:
        data.notes += table.notes + table.matching_notes(index)
    return data


def read_label_table(spec: LabelledByIdSpec, files: Files, index: IdIndex) -> IdTable:
    """The file under `labels`, or else the benchmark table under `splits`."""
    path = files.locate(spec.labels or spec.splits or "")
    if spec.labels and is_gaf(path, spec.encoding):
        return read_gaf(path, spec.encoding, index)
    return IdTable.read(path, spec.layout, index)


def append_unlabelled(data: Dataset, ids: list[str]) -> None:
    """Add items to rank. They come after the labels are matched, so that they can never become training items."""
    padding = ((0, len(ids)), (0, 0))
    data.ids, data.predict_ids = data.ids + ids, data.predict_ids + ids
    data.targets = np.pad(data.targets, padding, constant_values=np.nan)
    if data.roles is not None:
        data.roles = np.pad(data.roles, padding, constant_values=UNUSED)
    if "unlisted" in data.arrays:
        data.arrays["unlisted"] = np.pad(data.arrays["unlisted"], padding[0])
    if data.groups is not None:
        data.groups = np.concatenate([data.groups, data.groups.max() + 1 + np.arange(len(ids))])


def _refuse_misspelt_ids(table: IdTable, index: IdIndex) -> None:
    """One slip is reported in the notes. Many mean that the two files spell ids in different ways."""
    listed = table.listed_items
    absent = [identifier for item, identifier in enumerate(index.ids) if item not in listed]
    similar = lookalikes(absent, table.unmatched_ids)
    if len(similar) > 1 and is_many(len(similar), len(listed) + len(similar)):
        raise InputError(
            f"{table.path}: {len(similar):,} of its ids match no item and look like another spelling of one. It has "
            f"{examples(similar.values(), 3)} where the data have {examples(similar, 3)}. Ids must be the same, case "
            "included."
        )


def _add_benchmark(data: Dataset, table: IdTable) -> None:
    """Liao and Noble's table, which holds labels and split at once."""
    expected = "a code from 0 to 4. A file that says train or test needs `labels:` beside it."
    codes, header = read_coded_columns(table, _BENCHMARK_CODES, len(data.ids), expected)
    data.task_names = header or [f"task {number + 1}" for number in range(table.width)]
    data.targets = np.where(codes > 0, codes % 2, np.nan)
    data.roles = np.select([codes > 2, codes > 0], [TEST, TRAIN], UNUSED).astype(np.int8)


def _add_roles(data: Dataset, table: IdTable) -> None:
    expected = "train, test or unused. A table of the codes 0 to 4 holds the labels itself, and takes no `labels:`."
    table.prefer_column("split")
    roles, header = read_coded_columns(table, _ROLE_WORDS, len(data.ids), expected)
    if table.width > 1:
        roles = roles[:, _find_names(data.task_names, header or [], f"column of {table.path}")]
    labelled = ~np.isnan(data.targets)
    data.roles = np.where(labelled, np.nan_to_num(roles, nan=UNUSED), UNUSED).astype(np.int8)
    if left_out := int((labelled.any(axis=1) & np.isnan(roles[:, 0])).sum()):
        data.notes.append(f"Labelled items that {table.path.name} does not list, and so are unused: {left_out:,}.")


def _find_names(names: list[str], options: list[str], what: str) -> list[int]:
    return list(map(NameIndex(options, what).position, names))


def _choose_tasks(data: Dataset, spec: LabelledByIdSpec, path: Path) -> None:
    names = data.task_names
    chosen = _find_names(list(dict.fromkeys(spec.tasks or names)), names, f"task of {path}")
    sides = [True] if data.roles is None else [data.roles == TRAIN, data.roles == TEST]
    counts = np.array([[((data.targets == label) & side).sum(axis=0) for label in (0, 1)] for side in sides])
    usable = (counts.min(axis=(0, 1)) > 0) & (counts.sum(axis=0).min(axis=0) >= spec.min_class_size)
    rule = f"at least {spec.min_class_size} positive and {spec.min_class_size} negative items"
    if data.roles is not None:
        rule += ", with both kinds in training and in test"
    dropped = [names[task] for task in chosen if not usable[task]]
    if len(dropped) == len(chosen) or (dropped and spec.tasks):
        raise InputError(
            f"{path}: a task needs {rule}, which fails for {examples(dropped) or 'every task'}. "
            "If the file lists positives only, and all other items are negative, set `unlisted: negative`."
        )
    if dropped:
        data.notes.append(f"Tasks left out for lack of {rule}: {len(dropped):,} ({examples(dropped)}).")
    kept = [task for task in chosen if usable[task]]
    data.targets, data.task_names = data.targets[:, kept], [names[task] for task in kept]
    if data.roles is not None:
        data.roles = data.roles[:, kept]
