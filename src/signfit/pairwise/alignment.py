"""Smith-Waterman scores of protein sequences."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyopal
from tqdm import tqdm

MAX_SCORES = 30_000**2
# Amino acids that the BLOSUM and PAM matrices lack count as unknown.
_RARE_RESIDUES = str.maketrans("UOJ", "XXX")


@dataclass(frozen=True)
class SmithWaterman:
    """Raw local alignment scores. A gap of k residues costs `gap_open + (k - 1) * gap_extend`."""

    matrix: str = "BLOSUM62"
    gap_open: int = 11
    gap_extend: int = 1

    def all_pairs(self, sequences: Sequence[str], threads: int = 1, progress: bool = False) -> np.ndarray:
        """The symmetric matrix of scores; each pair is aligned once."""
        scores = _allocate(len(sequences), len(sequences))
        # Neighbours of like length keep the SIMD lanes full.
        lengths = np.array([len(sequence) for sequence in sequences], dtype=np.int64)
        order = np.argsort(-lengths, kind="stable")
        search = self._searcher([sequences[index] for index in order])

        def fill(rank: int) -> None:
            item, others = order[rank], order[rank:]
            scores[item, others] = scores[others, item] = search(sequences[item], rank)

        _run(fill, lengths[order] * np.cumsum(lengths[order][::-1])[::-1], threads, progress)
        return scores

    def between(
        self, queries: Sequence[str], targets: Sequence[str], threads: int = 1, progress: bool = False
    ) -> np.ndarray:
        """One row a query, one column a target."""
        scores = _allocate(len(queries), len(targets))
        search = self._searcher(targets)

        def fill(row: int) -> None:
            scores[row] = search(queries[row], 0)

        _run(fill, np.array([len(query) for query in queries]) * sum(map(len, targets)), threads, progress)
        return scores

    def self_scores(self, sequences: Sequence[str]) -> np.ndarray:
        return np.array([self._searcher([sequence])(sequence, 0)[0] for sequence in sequences], dtype=np.float32)

    def _searcher(self, targets: Sequence[str]) -> Callable[[str, int], list[int]]:
        aligner = pyopal.Aligner(self.matrix, gap_open=self.gap_open, gap_extend=self.gap_extend)
        database = pyopal.Database([_residues(target) for target in targets], alphabet=aligner.alphabet)

        def search(query: str, start: int) -> list[int]:
            hits = aligner.align(_residues(query), database, algorithm="sw", overflow="simple", start=start)
            return [hit.score for hit in hits]

        return search


def _residues(sequence: str) -> str:
    return sequence.upper().translate(_RARE_RESIDUES)


def _allocate(rows: int, columns: int) -> np.ndarray:
    if rows * columns > MAX_SCORES:
        raise ValueError(f"{rows:,} by {columns:,} sequences is past the limit of {MAX_SCORES:,} alignment scores.")
    # float32 holds integer scores exactly up to 16 million.
    return np.zeros((rows, columns), dtype=np.float32)


def _run(fill: Callable[[int], None], cells: np.ndarray, threads: int, progress: bool) -> None:
    bar = tqdm(
        total=int(cells.sum()), desc="Aligning", unit="cell", unit_scale=True, mininterval=5, disable=not progress
    )
    with bar, ThreadPoolExecutor(threads) as pool:
        for work, _ in zip(cells, pool.map(fill, range(len(cells))), strict=True):
            bar.update(int(work))
