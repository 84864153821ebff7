"""When two things that people typed are the same."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from signfit.errors import InputError, did_you_mean

Cell = str | float
"""Text, or a number that a spreadsheet stored as one."""

MISSING = frozenset(
    {"", "na", "n/a", "nan", "null", "?", "-", "–", "—"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
TRUTH_WORDS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
BINARY = TRUTH_WORDS | {"1": 1.0, "0": 0.0, "-1": 0.0}
_INVISIBLE = str.maketrans({"\xa0": " ", "\0": "", "\u200b": "", "\ufeff": ""})
_EXPONENT_FORM = re.compile(r"[+-]?\d(\.\d+)?e[+-]\d\d")
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9]\d*)(\.\d+)?")


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(int(cell)) if cell.is_integer() else str(cell)
    return unicodedata.normalize("NFC", str(cell)).translate(_INVISIBLE).strip()


def name_key(name: object) -> str:
    """A name without regard to case, spacing or the way its characters are composed."""
    return " ".join(unicodedata.normalize("NFKC", as_text(name)).casefold().split())


def value_key(value: object) -> str:
    """A class or category: `Yes`, `yes.` and ` YES` are one, and so are `1`, `+1`, `1.0` and `1e+00`."""
    key = name_key(value).rstrip(".").replace("−", "-")
    if _EXPONENT_FORM.fullmatch(key):
        return as_text(float(key))
    if _PLAIN_NUMBER.fullmatch(key):
        return re.sub(r"^\+|\.0+$", "", key)
    return key


def value_keys(values: Iterable[object]) -> set[str]:
    """Values from config. YAML turns an unquoted yes or no into a boolean, which therefore matches both words."""
    keys = set()
    for value in values:
        if isinstance(value, bool):
            keys |= {word for word, truth in TRUTH_WORDS.items() if truth == value}
        else:
            keys.add(value_key(value))
    return keys


def find_name(name: object, options: Sequence[str], what: str) -> int:
    """The position of `name`, as typed or else by its key. `what` reads like "column of river.csv"."""
    found = [position for position, option in enumerate(options) if option == as_text(name)]
    if not found:
        key = name_key(name)
        found = [position for position, option in enumerate(options) if name_key(option) == key]
    if not found:
        raise InputError(f"{as_text(name)!r} is not a {what}.{did_you_mean(name, filter(None, options))}")
    if len(found) > 1:
        raise InputError(f"{as_text(name)!r} names more than one {what}. Rename all but one.")
    return found[0]
