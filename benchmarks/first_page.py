"""The time from a config to its page, for a synthetic table of 500 rows: python -m benchmarks.first_page"""

import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import SIGNFIT, markdown_table

ROWS, COLUMNS = 500, 8
CONFIG = """
papers: false
datasets:
  table: {format: table, path: table.csv, target: outcome, signs: {x0: "+", x1: "+", x2: "-"}}
experiments:
  table: {dataset: table, STUDY}
"""
STUDIES = {"table_model": "study: table_model", "small_sample": "study: small_sample, final_model: true"}


def seconds_to_page(study: str, numba_cache: str) -> list[str]:
    """Wall and CPU seconds of `signfit run` in a new folder."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, COLUMNS))).add_prefix("x")
    table["outcome"] = (table["x0"] + table["x1"] - table["x2"] + rng.normal(size=ROWS) > 0).astype(int)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        Path(folder, "config.yaml").write_text(CONFIG.replace("STUDY", STUDIES[study]))
        start, cpu_start = time.perf_counter(), _children_cpu()
        subprocess.run([*SIGNFIT, "run"], cwd=folder, env=os.environ | {"NUMBA_CACHE_DIR": numba_cache}, check=True)
        return [f"{time.perf_counter() - start:.1f}", f"{_children_cpu() - cpu_start:.1f}"]


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    rows = []
    for study in STUDIES:
        with tempfile.TemporaryDirectory() as cache:
            rows += [[f"`{study}`", state, *seconds_to_page(study, cache)] for state in ("empty", "warm")]
    print(markdown_table(["Study", "numba's cache", "Seconds", "CPU seconds"], rows))


if __name__ == "__main__":
    main()
