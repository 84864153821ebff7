"""CPU time and peak memory of a call, in a forked process that a time cap can end even inside C code."""

import multiprocessing
import resource
import signal
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

REPEATS = 5
REPEAT_SECONDS = 3.0
"""No further repeat starts once this much has been spent."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    """The median, or the cap."""
    capped: bool = False
    error: str = ""
    megabytes: float | None = None
    runs: int = 0
    result: Any = None


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _child(call: Callable[[], Any], cap: float, worth_repeating: Callable[[Any], bool], pipe: Any) -> None:
    warnings.simplefilter("ignore")
    before, times = _peak_megabytes(), []

    def run(limit: float) -> Any:
        signal.setitimer(signal.ITIMER_PROF, limit)
        start = time.process_time()
        result = call()
        times.append(time.process_time() - start)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return result

    try:
        result = run(cap)
        megabytes = _peak_megabytes() - before
        if worth_repeating(result):
            while len(times) < REPEATS and sum(times) < REPEAT_SECONDS:
                run(0)
        pipe.send(Measurement(statistics.median(times), megabytes=megabytes, runs=len(times), result=result))
    except Exception as error:
        pipe.send(Measurement(0.0, error=f"{type(error).__name__}: {error}"[:200]))


def measure(
    call: Callable[[], Any], cap: float, worth_repeating: Callable[[Any], bool] = lambda _: True
) -> Measurement:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(call, cap, worth_repeating, sender))
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        child.join()
        if child.exitcode == -signal.SIGPROF:
            return Measurement(cap, capped=True)
        return Measurement(0.0, error=f"exit status {child.exitcode}")
    finally:
        child.join()
        receiver.close()
