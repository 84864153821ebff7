"""The surroundings of every job: its threads, its log, and errors without a traceback."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from signfit.errors import InputError


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Enter before importing NumPy. Linear algebra gets one thread, so that no result depends on `--cores`."""
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    handler = logging.FileHandler(snakemake.log[0], mode="w", encoding="utf-8")
    log = logging.getLogger("signfit")
    log.setLevel(logging.INFO)
    logging.captureWarnings(True)
    for logger in (log, logging.getLogger("py.warnings")):
        logger.addHandler(handler)
        logger.propagate = False
    label = " ".join([snakemake.rule, *snakemake.wildcards])
    log.info("Started %s", label)
    try:
        yield
    except InputError as error:
        log.error("%s", error)
        sys.exit(f"\nError in {label}: {error}\n")
    except Exception:
        log.exception("Failed")
        raise
    log.info("Finished")
