"""What `datasets:` and `experiments:` share: entries by name, each of a kind that one of its keys names."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from signfit.errors import InputError, did_you_mean, near_match
from signfit.settings.messages import Model, validated

SNAKEMAKE_PLACEHOLDER = re.compile(r"[{}]|<[a-z][a-z0-9_]*>")
"""Snakemake takes these for its own, wherever they stand in a path."""
_UNSAFE_NAME = re.compile(r"[/\\\x00-\x1f]|^[.\s]|\s$|^$|^(index\.html|claims\.csv)$")
_LONGEST_NAME = 100


def unknown_entries(changes: Mapping[str, Any], known: Mapping[str, Any], section: str, kind: str) -> Iterator[str]:
    """Entries that change or remove another, where there is none of that name."""
    if not (isinstance(given := changes.get(section), Mapping) and isinstance(known[section], Mapping)):
        return
    for name in (name for name in given if name not in known[section]):
        if given[name] is False:
            yield f"{section}.{name}: there is nothing of that name to remove.{did_you_mean(name, known[section])}"
        elif isinstance(given[name], Mapping) and kind not in given[name]:
            if typed := [key for key in given[name] if near_match(key, [kind])]:
                yield f"{section}.{name}.{typed[0]}: unknown key. Did you mean {kind!r}?"
            elif hint := near_match(name, known[section]):
                yield f"{section}.{name}: there is nothing of that name to change.{hint}"


def named_entries(section: Any, key: str, found: list[str]) -> dict[str, Any]:
    """The entries that are not switched off with `false`. Their names become folder names."""
    given = section if isinstance(section, Mapping) else {}
    entries = {name: entry for name, entry in given.items() if entry is not False}
    folded: dict[str, str] = {}
    for name in entries:
        if _UNSAFE_NAME.search(name) or SNAKEMAKE_PLACEHOLDER.search(name) or len(name.encode()) > _LONGEST_NAME:
            found.append(
                f"{key}.{name}: this cannot be a folder's name. Use at most {_LONGEST_NAME} bytes, without slashes, "
                "braces, a <word>, a leading dot or spaces at the ends."
            )
        if folded.setdefault(name.casefold(), name) != name:
            found.append(f"{key}.{name}: differs from {folded[name.casefold()]!r} only in letter case.")
    return entries


def entry_kind(entry: Any, place: str, key: str, kinds: Collection[str], found: list[str]) -> str | None:
    """The format or study that the entry's `key` names, or None after noting the problem."""
    if not isinstance(entry, Mapping) or key not in entry:
        found.append(f"{place}: needs `{key}:`, one of {', '.join(sorted(kinds))}.")
        return None
    kind = str(entry[key]).casefold()
    if kind not in kinds:
        found.append(f"{place}.{key}: {entry[key]!r} is unknown.{did_you_mean(kind, sorted(kinds))}")
        return None
    return kind


def typed_entry(entry: Any, place: str, key: str, kinds: Mapping[str, type[Model]], found: list[str]) -> Model | None:
    """The entry as the model that its `key` names, or None after noting its problems."""
    kind = entry_kind(entry, place, key, kinds, found)
    return validated(kinds[kind], {**entry, key: kind}, place, found) if kind else None


def config_error(found: Iterable[str], files: Sequence[Path | str]) -> InputError:
    """All mistakes in one message."""
    where = f" ({', '.join(map(str, files))})" if files else ""
    return InputError(f"The config{where} needs mending:\n" + "\n".join(f"  - {text}" for text in dict.fromkeys(found)))
