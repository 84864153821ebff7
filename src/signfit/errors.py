"""Errors that are the user's to mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file or setting is wrong. The pipeline shows the message without a traceback."""


def did_you_mean(word: object, options: Iterable[object]) -> str:
    """Return ` Did you mean 'x'?` for the nearest option, or else a short list of the options."""
    known = {str(option).casefold(): str(option) for option in options}
    if near := get_close_matches(str(word).casefold(), known, n=1):
        return f" Did you mean {known[near[0]]!r}?"
    if not known:
        return ""
    listed = ", ".join(map(repr, list(known.values())[:15]))
    return f" Choose from {listed}{', ...' if len(known) > 15 else '.'}"
