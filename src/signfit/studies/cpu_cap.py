"""Time a call in a child process that ends at a cap on its CPU time. libsvm cannot be interrupted in any other way."""

import multiprocessing
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

# Short calls are repeated for this long, since the first also spends time on the child process's page faults.
_REPEAT_FOR_SECONDS = 0.75


@dataclass(frozen=True)
class Timed:
    value: Any
    seconds: float


def run_capped(call: Callable[[], Any], cap: float, most_runs: int = 1) -> Timed | None:
    """The call's value and its CPU time, or None if a run needs more than `cap` CPU-seconds.

    The time is the least of the runs, which a busy machine disturbs far less than their median.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(call, cap, most_runs, sender), daemon=True)
    child.start()
    sender.close()
    try:
        outcome = receiver.recv()
    except EOFError:
        child.join()
        if child.exitcode == -signal.SIGPROF:
            return None
        raise RuntimeError(f"A timed fit ended with exit code {child.exitcode}. Did it run out of memory?") from None
    finally:
        receiver.close()
        child.kill()
        child.join()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _serve(call: Callable[[], Any], cap: float, most_runs: int, sender: Connection) -> None:
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    times: list[float] = []
    try:
        while len(times) < most_runs and sum(times) < _REPEAT_FOR_SECONDS:
            signal.setitimer(signal.ITIMER_PROF, cap)
            # Studies use one thread. While the timer runs, Linux advances the process's clock only in whole ticks.
            start = time.thread_time()
            value = call()
            times.append(time.thread_time() - start)
            signal.setitimer(signal.ITIMER_PROF, 0)
    except Exception as error:
        signal.setitimer(signal.ITIMER_PROF, 0)
        sender.send(error)
    else:
        sender.send(Timed(value, min(times)) if max(times) <= cap else None)
