"""What the benchmarks share."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import Any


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
