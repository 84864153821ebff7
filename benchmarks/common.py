"""What the benchmarks share."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from signfit.storage import write_text

SIGNFIT = [sys.executable, "-c", "from signfit.cli import main; main()"]
"""The command, in this interpreter."""


def timed(call: Callable[[], Any], runs: int = 1) -> tuple[Any, float]:
    """The last result, and the median CPU time."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = call()
        times.append(time.process_time() - start)
    return result, median(times)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))


def replace_between(page: Path, begin: str, end: str, text: str) -> None:
    """Put `text` between two marker lines of a page. A page that does not exist gets these alone."""
    old = page.read_text(encoding="utf-8") if page.exists() else f"{begin}\n{end}\n"
    write_text(page, f"{old[: old.index(begin)]}{begin}\n\n{text}\n\n{old[old.index(end) :]}")
