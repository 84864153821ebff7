"""Errors that are the user's to mend."""

from collections.abc import Iterable
from difflib import get_close_matches
from string import digits


class InputError(ValueError):
    """A file or setting is wrong. The pipeline shows the message without a traceback."""


def near_match(word: object, options: Iterable[object]) -> str:
    """Return ` Did you mean 'x'?` for the nearest option, or nothing if none is near."""
    known = _by_folded_case(options)
    typed = str(word).casefold()
    # A name that only lacks its year or number comes before any that is merely spelled alike.
    near = [name for name in known if name.rstrip(digits) == typed] or get_close_matches(typed, known, n=1)
    return f" Did you mean {known[near[0]]!r}?" if near else ""


def did_you_mean(word: object, options: Iterable[object]) -> str:
    """Return `near_match`, or else a short list of the options."""
    known = list(_by_folded_case(options).values())
    if not known:
        return ""
    listed = ", ".join(map(repr, known[:15]))
    return near_match(word, known) or f" Choose from {listed}{', ...' if len(known) > 15 else '.'}"


def _by_folded_case(options: Iterable[object]) -> dict[str, str]:
    return {str(option).casefold(): str(option) for option in options}
