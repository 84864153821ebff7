"""Running fits side by side on the threads that the user grants, and on no others."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_worker = threading.local()
_lock = threading.Lock()
_limits: list[Any] = []
_controller = cache(ThreadpoolController)


@contextmanager
def _blas_threads(count: int) -> Iterator[None]:
    """The limit is the whole process's, so the first fit to start sets it and the last to end lifts it."""
    with _lock:
        _limits.append(None if _limits else _controller().limit(limits=count, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if (limit := _limits.pop()) is not None:
                limit.restore_original_limits()


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn, −1 means every core. None means one."""
    return 1 if n_jobs is None else effective_n_jobs(n_jobs)


def in_worker() -> bool:
    return hasattr(_worker, "cancelled")


def stop_if_cancelled() -> None:
    """Ctrl-C reaches only the main thread; workers learn of it here."""
    if in_worker() and _worker.cancelled.is_set():
        raise CancelledError


def map_threads(function: Callable[[Any], T], items: Sequence[Any], n_jobs: int | None) -> list[T]:
    threads = thread_count(n_jobs)
    workers = min(threads, len(items))
    cancelled = threading.Event()

    def run(item: Any) -> T:
        _worker.cancelled = cancelled
        return function(item)

    with _blas_threads(threads // workers):
        if workers == 1:
            return [function(item) for item in items]
        with ThreadPoolExecutor(workers) as pool:
            try:
                return list(pool.map(run, items))
            finally:
                cancelled.set()
