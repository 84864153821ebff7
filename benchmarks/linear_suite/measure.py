"""CPU time and peak memory of a call, under a time cap."""

import resource
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from signfit.studies.cpu_cap import run_capped

REPEATS = 15
LONGEST_REPEATED = 1.5
"""Seconds. A longer call runs once."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    """The median, or the cap."""
    capped: bool = False
    error: str = ""
    megabytes: float | None = None
    result: Any = None


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(
    call: Callable[[], Any], cap: float, worth_repeating: Callable[[Any], bool] = lambda _: True
) -> Measurement:
    def with_memory() -> tuple[Any, float]:
        before = _peak_megabytes()
        return call(), _peak_megabytes() - before

    with warnings.catch_warnings(action="ignore"):
        try:
            first = run_capped(with_memory, cap)
        except Exception as error:  # a peer's failure is a result
            return Measurement(0.0, error=f"{type(error).__name__}: {error}"[:200])
        if first is None:
            return Measurement(cap, capped=True)
        result, megabytes = first.value
        repeat = first.seconds < LONGEST_REPEATED and worth_repeating(result)
        again = run_capped(call, 10 * LONGEST_REPEATED, REPEATS) if repeat else None
    return Measurement((again or first).seconds, megabytes=megabytes, result=result)
