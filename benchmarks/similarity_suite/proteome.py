"""Time and memory of calling many proteins, through the pipeline and through the saved model."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.common import SIGNFIT, timed
from benchmarks.similarity_suite.datasets import aligned
from signfit.pairwise.alignment import SmithWaterman
from signfit.project import project_root
from signfit.similarity.sources import SequenceSources
from signfit.similarity.spectra import AMINO_ACIDS

RESIDUES = 40
"""Synthetic proteins are short, so that all but the alignment shows, and a run takes minutes."""


def _measured(folder: Path, *arguments: str) -> dict[str, float]:
    """The CPU time of all its processes, and the peak memory of the largest."""
    start = time.perf_counter()
    with (folder / "output.log").open("w") as log:
        process = subprocess.Popen([*SIGNFIT, *arguments], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"signfit {arguments[0]} failed; see {folder / 'output.log'}.")
    wall = time.perf_counter() - start
    return {"CPU (s)": usage.ru_utime + usage.ru_stime, "Wall (s)": wall, "Peak (MB)": usage.ru_maxrss / 1024}


def _project(folder: Path, dataset: dict[str, object], **settings: object) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    experiment = {"study": "similarity_model", "dataset": "proteins", **settings}
    config = {
        "papers": False,
        "datasets": {"proteins": {"format": "fasta", **dataset}},
        "experiments": {"proteins": experiment},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


def first_page(folder: Path) -> dict[str, float]:
    embedded = project_root() / "data" / "embedded"
    dataset: dict[str, object] = {
        "path": str(embedded / "phage_tail.fasta"),
        "labels": str(embedded / "phage_tail.labels.tsv"),
    }
    return _measured(_project(folder / "first_page", dataset), "run", "--cores", "2")


def proteome(folder: Path, queries: int) -> dict[str, dict[str, float]]:
    """Random queries against the starts of the yeast proteins, with their twelve tasks."""
    yeast = aligned("yeast", folder)
    dataset: dict[str, object] = {"path": "labelled.fasta", "labels": "labels.csv", "predict": "queries.fasta"}
    work = _project(folder / f"proteome_{queries}", dataset, folds=2, folds_per_job=2, baselines=["best_hit"])
    records = zip(yeast.ids, yeast.sequences, strict=True)
    (work / "labelled.fasta").write_text("".join(f">{name}\n{sequence[:RESIDUES]}\n" for name, sequence in records))
    pd.DataFrame(yeast.targets.astype(int), yeast.ids, yeast.task_names).to_csv(work / "labels.csv", index_label="id")
    random, letters = np.random.default_rng(0), list(AMINO_ACIDS)
    with (work / "queries.fasta").open("w") as file:
        file.writelines(f">q{number}\n{''.join(random.choice(letters, RESIDUES))}\n" for number in range(queries))
    measured = {
        "signfit run": _measured(work, "run", "--cores", "1"),
        "signfit predict": _measured(
            work, "predict", "results/proteins/model.json", "queries.fasta", "--output", "calls.csv"
        ),
    }
    for table in (work / "results/proteins/predictions.csv", work / "calls.csv"):
        with table.open() as file:
            if sum(1 for _ in file) != 1 + queries * len(yeast.task_names):
                raise RuntimeError(f"{table} lacks rows.")
    return measured


def alignment_rate(folder: Path, queries: int = 100) -> dict[str, float]:
    """Whole yeast proteins against all 1,000."""
    labelled = aligned("yeast", folder).sequences
    some = labelled[:: len(labelled) // queries]
    _, seconds = timed(lambda: SequenceSources(SmithWaterman(), ()).queries(some, labelled, None))
    cells = sum(map(len, some)) * sum(map(len, labelled))
    return {"Residue pairs a second": cells / seconds, "Mean length": np.mean(list(map(len, labelled))).item()}
