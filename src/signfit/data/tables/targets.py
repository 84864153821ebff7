"""A column as a target: by threshold, median, list of classes, or as it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from signfit.data.dataset import Dataset
from signfit.data.names import BINARY, as_text, value_key, value_keys
from signfit.data.tables.cell_rules import CellRules
from signfit.data.tables.cells import distinct_cells, holds_numbers
from signfit.data.tables.numbers import CENSORED_AS, NumberReader, logarithm
from signfit.data.tables.target_rule import TargetRule, Value
from signfit.errors import InputError, did_you_mean

MAX_CLASSES = 1000


@dataclass
class Target:
    name: str
    values: np.ndarray
    """NaN where a row has no usable target."""
    kind: Literal["binary", "multiclass", "number"]
    class_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    log_offset: float | None = None

    def dataset(self, **fields: Any) -> Dataset:
        """A data set of the rows that have a target. `fields` describe those rows."""
        fields.setdefault("notes", self.notes)
        return Dataset(
            targets=self.values[~np.isnan(self.values), None],
            target_kind=self.kind,
            target_log_offset=self.log_offset,
            task_names=[self.name],
            class_names=self.class_names,
            **fields,
        )


def read_target(cells: pd.Series, rule: TargetRule, source: object, reader: NumberReader | None = None) -> Target:
    reader = reader or NumberReader()
    rules = reader.rules
    place = f"{source}, target {cells.name!r}"
    if rule.threshold is not None:
        target = _by_threshold(cells, rule.threshold, rule.positive_above is not None, reader, place)
    elif rule.kind == "number" or rule.transform or (not rule.chosen_ways and _is_measurement(cells, rules)):
        target = _as_number(cells, rule.log_offset, reader)
    else:
        target = _by_class(cells, rule, rules, place)
    known = target.values[~np.isnan(target.values)]
    if not len(known):
        raise InputError(f"{place}: no row has a usable value.")
    if known.min() == known.max():
        value = target.class_names[int(known[0])] if target.class_names else known[0]
        raise InputError(f"{place}: all {len(known):,} usable rows have the same target ({value}).")
    if target.kind == "binary":
        negative, positive = target.class_names
        yes, no = (f"{count:,} row{'s' * (count != 1)}" for count in (int(known.sum()), int((known == 0).sum())))
        target.notes.insert(0, f"Positive: {positive} ({yes}). Negative: {negative} ({no}).")
    return target


def labelled_dataset(
    features: Any, labels: np.ndarray, rule: TargetRule | None, source: object, feature_names: list[str]
) -> Dataset:
    """A data set from a matrix and numeric labels. Without a `rule`, the larger of two labels is positive."""
    rule = rule or TargetRule()
    if not rule.chosen_ways:
        distinct = np.unique(labels)
        if len(distinct) == 2:
            rule = TargetRule(positive=[distinct[1].item()])
        elif 2 < len(distinct) <= MAX_CLASSES and (distinct == distinct.round()).all():
            raise InputError(
                f"{source}: its {len(distinct)} whole-number labels could be classes or amounts. Say which, with "
                "`target: {kind: multiclass}`, `target: {kind: number}` or `target: {positive: [...]}`."
            )
    target = read_target(pd.Series(labels, pd.RangeIndex(1, len(labels) + 1), float, "label"), rule, source)
    rows = np.flatnonzero(~np.isnan(target.values))
    if len(rows) < len(labels):
        features = features[rows]
        target.notes.append(f"Rows dropped as neither positive nor negative: {len(labels) - len(rows):,}.")
    return target.dataset(features=features, feature_names=feature_names, ids=list(map(str, (rows + 1).tolist())))


def _as_number(cells: pd.Series, log_offset: float | None, reader: NumberReader) -> Target:
    numbers, censored = reader.read(cells), reader.rules.censored
    target = Target(str(cells.name), numbers.substituted(censored), "number", log_offset=log_offset)
    if count := int(((numbers.bounds != 0) & ~np.isnan(target.values)).sum()):
        target.notes.append(f"Censored values of {cells.name}, {CENSORED_AS[censored]}: {count:,}.")
    if log_offset is not None:
        target.values = logarithm(target.values, log_offset, cells)
        shifted = f"{cells.name} {'+' if log_offset > 0 else '−'} {abs(log_offset):g}" if log_offset else cells.name
        target.notes.append(
            f"The models fit log({shifted}), and errors are measured on that scale. A final model's predictions are "
            "turned back to the original units."
        )
    return target


def _is_measurement(cells: pd.Series, rules: CellRules) -> bool:
    keys = set()
    for cell in distinct_cells(cells)[1]:
        if not rules.is_missing(cell):
            keys.add(value_key(cell))
        if len(keys) > 2 and not keys <= BINARY.keys():
            return holds_numbers(cells, rules)
    return False


def _by_threshold(cells: pd.Series, setting: float | str, above: bool, reader: NumberReader, place: str) -> Target:
    numbers = reader.read(cells)
    values, bounds = numbers.values, numbers.bounds
    if np.isnan(values).all():
        raise InputError(f"{place}: no row has a usable value.")
    if setting == "median":
        # A word such as TNTC ranks beyond every number, so the median allows for it.
        ranked = np.sort(values[~np.isnan(values)])
        threshold = (float(ranked[(len(ranked) - 1) // 2]) + float(ranked[len(ranked) // 2])) / 2
        if not np.isfinite(threshold):
            raise InputError(f"{place}: half of the values are out of range, so there is no median.")
    else:
        threshold = float(setting)
        reader.check_comparable(numbers, threshold, place)
    side = np.where(values == threshold, bounds, np.sign(values - threshold))
    undecided = (bounds != 0) & (side != bounds)
    labels = np.where(np.isnan(values) | undecided, np.nan, side == (1 if above else -1))
    limit = f"{threshold:.10g}" + (", the median" if setting == "median" else "")
    names = [f"{cells.name} {relation} {limit}" for relation in (("≤", ">") if above else ("≥", "<"))]
    target = Target(str(cells.name), labels, "binary", names)
    if censored := int((bounds != 0).sum()):
        target.notes.append(
            f"Censored values of {cells.name}: {censored - int(undecided.sum()):,} on a known side of the threshold, "
            f"and {int(undecided.sum()):,} dropped as they could lie on either."
        )
    return target


def _by_class(cells: pd.Series, rule: TargetRule, rules: CellRules, place: str) -> Target:
    codes, distinct = distinct_cells(cells)
    keys = rules.category_keys(distinct)
    spellings = {key: as_text(cell) for key, cell in reversed(list(zip(keys, distinct, strict=True))) if key}
    classes = sorted(
        spellings, key=lambda key: (float(key), "") if key.removeprefix("-").isdecimal() else (np.inf, key)
    )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{place}: {len(classes):,} different values are too many for classes (at most {MAX_CLASSES})."
        )

    numbering: dict[str | None, int]
    kind: Literal["binary", "multiclass"] = "binary"
    if rule.positive:
        positive = _listed_classes(rule.positive, spellings, place)
        negative = _listed_classes(rule.negative, spellings, place) if rule.negative else set(classes)
        numbering = {key: int(key in positive) for key in classes if key in positive | negative}
    elif not rule.kind and set(classes) <= BINARY.keys():
        if {"0", "-1"} <= set(classes):
            raise InputError(f"{place}: it has both 0 and -1. Give `positive: [...]`, or `kind: number`.")
        numbering = {key: int(BINARY[key]) for key in classes}
    elif not rule.kind and len(classes) == 2:
        first, second = (spellings[key] for key in classes)
        raise InputError(
            f"{place}: say which of {first!r} and {second!r} is positive, as in `positive: [{second}]`. "
            "Signs point towards that class."
        )
    else:
        kind, numbering = "multiclass", {key: number for number, key in enumerate(classes)}

    members: list[list[str]] = [[] for _ in range(2 if kind == "binary" else len(classes))]
    for key in classes:
        if key in numbering:
            members[numbering[key]].append(spellings[key])
    names = [", ".join(names[:10]) + (", ..." if len(names) > 10 else "") for names in members]
    return Target(str(cells.name), np.array([numbering.get(key, np.nan) for key in keys], float)[codes], kind, names)


def _listed_classes(listed: list[Value], spellings: Mapping[str, str], place: str) -> set[str]:
    found: set[str] = set()
    for value in listed:
        if not (keys := value_keys([value]) & spellings.keys()):
            hint = did_you_mean(value, spellings.values()) or " It has no values."
            raise InputError(f"{place}: no usable row has the class {as_text(value)!r}.{hint}")
        found |= keys
    return found
