"""The numba decorator of all solvers."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

_ROOT = Path(__file__).parent


@cache
def _package_stamp(package: str) -> bytes:
    digest = hashlib.sha256()
    for path in sorted((_ROOT / package).rglob("*.py")):
        source = path.read_bytes()
        if b"signfit.jit" in source or b"numba" in source:
            digest.update(source)
        if b"signfit.lanes" in source:
            digest.update((_ROOT / "lanes.py").read_bytes())
    return digest.digest()


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile like `numba.njit`, without the GIL and with a disk cache. Use with or without options."""
    if function is None:
        return lambda decorated: kernel(decorated, **options)
    compiled = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
    source = Path(inspect.getfile(function))
    # numba raises RuntimeError when no cache folder is writable; the kernel then compiles in each process.
    with suppress(RuntimeError, AttributeError):
        compiled.enable_caching()
        if source.is_relative_to(_ROOT):
            # numba stamps a cache entry with its own file alone, and would keep a callee that has changed elsewhere.
            compiled._cache._cache_file._source_stamp = _package_stamp(source.relative_to(_ROOT).parts[0])
    return compiled
