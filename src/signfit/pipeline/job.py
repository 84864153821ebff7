"""The surroundings of every job: its threads, its log, and errors without a traceback."""

import gc
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from signfit.errors import InputError

# Set by `signfit run`: the terminal shows progress and findings, and all else goes to the logs.
BRIEF = "SIGNFIT_BRIEF"
ERROR_PREFIX = "Error in "
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Enter before importing NumPy. Linear algebra gets one thread, so that no result depends on `--cores`."""
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # Imports and figures make a million small objects that all stay alive, and Python would search them over and over.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    handler = logging.FileHandler(snakemake.log[0], mode="w", encoding="utf-8")
    log = logging.getLogger("signfit")
    log.setLevel(logging.INFO)
    logging.captureWarnings(True)
    for logger in (log, logging.getLogger("py.warnings")):
        logger.addHandler(handler)
        logger.propagate = False
    is_brief = bool(os.environ.get(BRIEF))
    if is_brief and handler.stream:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(handler.stream.fileno(), stream.fileno())
    label = " ".join([snakemake.rule, *snakemake.wildcards])
    log.info("Started %s", label)
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else traceback.format_exc()
        message = f"\n{ERROR_PREFIX}{label}:\n{cause}\n"
        log.error("%s", message)
        sys.exit(1 if is_brief else message)
    log.info("Finished")
    # The process ends next, and need not look for garbage first.
    gc.freeze()
