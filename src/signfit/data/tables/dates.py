"""A column of dates, as people write them, as numbers that sort in time."""

import calendar
import re
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from signfit.data.kinds import DateOrder
from signfit.data.names import as_text, name_key
from signfit.data.tables.cell_rules import CellRules
from signfit.data.tables.cells import distinct_cells, place_of
from signfit.errors import InputError

_Parts = tuple[int, int, int]
"""Year as written, month and day."""

_POSITIONS: dict[DateOrder, _Parts] = {"day_first": (2, 1, 0), "month_first": (2, 0, 1), "year_first": (0, 1, 2)}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, len(name))}
_ZONE = r"(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)"
_CLOCK = re.compile(rf"(?:t|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)? ?{_ZONE}?$")
_FILLERS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th)\b|\bof\b")
_SECONDS_A_DAY = 86_400
_KEY = "`date_order: {}` beside `time` under the experiment's `validation`"


class Times(NamedTuple):
    values: np.ndarray
    """Days with their fractions, or the column's own numbers. NaN for a missing cell."""
    labels: np.ndarray
    """As ISO dates, or as the numbers."""
    are_dates: bool


def read_times(cells: pd.Series, rules: CellRules, order: DateOrder | None) -> Times:
    """A column of plain numbers, such as years or a spreadsheet's day numbers, is taken as it is."""
    codes, distinct = distinct_cells(cells)
    present = [at for at, cell in enumerate(distinct) if not rules.is_missing(cell)]
    if not present:
        raise InputError(f"validation.time: the column {cells.name!r} holds no date in any row that has a target.")
    values, labels = np.full(len(distinct), np.nan), np.full(len(distinct), "", object)
    written = [distinct[at] for at in present]
    numbers = [rules.parse(cell) for cell in written]
    are_numbers = all(numbers) and not all(re.fullmatch(r"\d{7,8}|\d\d?\.\d{4}", as_text(cell)) for cell in written)
    if are_numbers:
        values[present], labels[present] = [number[0] for number in numbers if number], list(map(as_text, written))
        return Times(values[codes], labels[codes].astype(str), False)

    texts, clocks = zip(*map(_without_clock, written), strict=True)
    readings = [_readings(text) for text in texts]

    def named(position: int) -> str:
        return f"{place_of(cells, codes == present[position])}: {as_text(written[position])!r}"

    for position in (at for at, found in enumerate(readings) if not found or clocks[at] is None):
        raise InputError(
            f"{named(position)} is not a date. Write it like 2024-03-31, 31/03/2024 or 31 Mar 2024, or list it under "
            "`missing:`."
        )
    unfit = {key: next((at for at, found in enumerate(readings) if key not in found), None) for key in _POSITIONS}
    if order and (misfit := unfit[order]) is not None:
        raise InputError(f"{named(misfit)} is not a date under `date_order: {order}`.")
    options = {
        key: [found[key] for found in readings] for key in ([order] if order else _POSITIONS) if unfit[key] is None
    }
    if not options:
        raise InputError(
            f"{named(unfit['day_first'] or 0)} cannot have the day first, and {named(unfit['month_first'] or 0)} "
            "cannot have the month first. Write all dates in one order."
        )
    # Years come first in few files, and then the first number varies less than the last.
    if len(options) > 1 and (parts := options.get("year_first")):
        years, _, days = map(set, zip(*parts, strict=True))
        if len(years) >= len(days):
            del options["year_first"]
    chosen, *others = options.values()
    for position in (at for other in others for at, parts in enumerate(other) if parts != chosen[at]):
        raise InputError(
            f"{named(position)} can be read as {' or as '.join(options).replace('_', ' ')}, and no date in the column "
            f"settles it. Set {_KEY.format(' or '.join(options))}."
        )
    days_read = _with_centuries(chosen)
    values[present] = [
        day.toordinal() + (clock or 0) / _SECONDS_A_DAY for day, clock in zip(days_read, clocks, strict=True)
    ]
    labels[present] = [day.isoformat() for day in days_read]
    return Times(values[codes], labels[codes].astype(str), True)


def looks_like_a_date(cell: Any) -> bool:
    return bool(_readings(_without_clock(cell)[0]))


def _without_clock(cell: Any) -> tuple[str, float | None]:
    """The date's text, and the seconds since midnight, which are None for an impossible time. Zones are passed over."""
    text = name_key(cell)
    if not (clock := _CLOCK.search(text)):
        return text, 0
    hour, minute, second = int(clock[1]), int(clock[2]), float(clock[3] or 0)
    hour = hour % 12 + 12 * (clock[4] == "p") if clock[4] else hour
    return text[: clock.start()], 3600 * hour + 60 * minute + second if hour <= 24 and minute < 60 else None


def _readings(text: str) -> dict[DateOrder, _Parts]:
    """What the text means under each order that makes it a date."""
    found: dict[DateOrder, _Parts] = {}
    for order in _POSITIONS:
        if (parts := _parts(text, order)) and parts[0] <= 9999 and 1 <= parts[1] <= 12:
            year = parts[0] if parts[0] >= 100 else 2000 + parts[0]
            if 1 <= parts[2] <= calendar.monthrange(year, parts[1])[1]:
                found[order] = parts
    return found


def _parts(text: str, order: DateOrder) -> _Parts | None:
    words = re.findall(r"\d+|[^\W\d_]+", _FILLERS.sub(" ", text))
    numbers, names = [word for word in words if word.isdecimal()], [word for word in words if not word.isdecimal()]
    long = [int(number) for number in numbers if len(number) == 4]
    short = [int(number) for number in numbers if len(number) <= 2]
    if len(words) == 1 and numbers and len(numbers[0]) in (7, 8):
        digits = numbers[0].zfill(8)
        if order == "year_first":
            return (int(digits[:4]), int(digits[4:6]), int(digits[6:])) if digits[:2] in ("18", "19", "20") else None
        return _parts(f"{digits[:2]} {digits[2:4]} {digits[4:]}", order) if digits[4:6] in ("18", "19", "20") else None
    if len(long) + len(short) < len(numbers) or len(long) > 1 or len(names) > 1:
        return None
    if names == ["q"]:
        return (long[0], 3 * short[0] - 2, 1) if long and len(short) == 1 else None
    if names:
        if not (month := _MONTHS.get(names[0])):
            return None
        if long and len(short) <= 1:
            return long[0], month, short[0] if short else 1
        if len(short) == 1 and re.fullmatch(r"[a-z]{3}-\d\d", text):
            return short[0], month, 1  # A spreadsheet's form of a month.
        if len(short) == 2 and not long:
            return (short[0], month, short[1]) if order == "year_first" else (short[1], month, short[0])
        return None
    if long and len(short) == 1:
        return long[0], short[0], 1
    if len(numbers) != 3 or len(numbers[1]) == 4 or (len(numbers[2]) == 4 and order == "year_first"):
        return None
    year, month, day = (int(numbers[at]) for at in _POSITIONS["year_first" if len(numbers[0]) == 4 else order])
    return year, month, day


def _with_centuries(parts: list[_Parts]) -> list[date]:
    """Years of two digits lie as close together as they can, so that 99 comes before 00."""
    years = sorted({year for year, _, _ in parts if year < 100}) or [0]
    first = years[(int(np.diff([*years, years[0] + 100]).argmax()) + 1) % len(years)]
    start = first + (1900 if first > 68 or first > years[0] else 2000)
    full = ((year if year >= 100 else start + (year - first) % 100, month, day) for year, month, day in parts)
    return [date(year, month, min(day, calendar.monthrange(year, month)[1])) for year, month, day in full]
