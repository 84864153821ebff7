"""Smith-Waterman scores of protein sequences."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopal
from tqdm import tqdm

from signfit.pairwise.byte_alignment import LANES, TOO_HIGH, byte_scores

MAX_SCORES = 30_000**2
_QUERIES_A_BLOCK = 512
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
        return self._scores(sequences, sequences, threads, progress, symmetric=True)

    def between(
        self, queries: Sequence[str], targets: Sequence[str], threads: int = 1, progress: bool = False
    ) -> np.ndarray:
        """One row a query, one column a target."""
        return self._scores(queries, targets, threads, progress, symmetric=False)

    def self_scores(self, sequences: Sequence[str]) -> np.ndarray:
        return np.array([self._wide_scores(sequence, [sequence])[0] for sequence in sequences], dtype=np.float32)

    @property
    def _aligner(self) -> pyopal.Aligner:
        return pyopal.Aligner(self.matrix, gap_open=self.gap_open, gap_extend=self.gap_extend)

    def _wide_scores(self, query: str, targets: Sequence[str]) -> list[int]:
        aligner = self._aligner
        database = pyopal.Database([_residues(target) for target in targets], alphabet=aligner.alphabet)
        return [hit.score for hit in aligner.align(_residues(query), database, algorithm="sw", overflow="simple")]

    def _scores(
        self, queries: Sequence[str], targets: Sequence[str], threads: int, progress: bool, symmetric: bool
    ) -> np.ndarray:
        scores = _allocate(len(queries), len(targets))
        # Neighbours of like length keep the vectors' lanes full.
        rows, columns = (
            np.argsort([-len(sequence) for sequence in side], kind="stable") for side in (queries, targets)
        )
        encode, matrix = self._aligner.alphabet.encode, np.array(self._aligner.scoring_matrix, np.int8)
        left, right = (
            [np.frombuffer(encode(_residues(one).encode()), np.uint8) for one in side] for side in (queries, targets)
        )

        def fill_block(block: tuple[np.ndarray, np.ndarray]) -> None:
            own = [left[row] for row in block[0]], [right[column] for column in block[1]]
            scores[np.ix_(*block)] = found = byte_scores(*own, matrix, self.gap_open, self.gap_extend)
            if symmetric:
                scores[np.ix_(*block[::-1])] = found.T

        def mend_row(row: int) -> None:
            high = np.flatnonzero(scores[row, row * symmetric :] == TOO_HIGH) + row * symmetric
            if high.size:
                scores[row, high] = self._wide_scores(queries[row], [targets[column] for column in high.tolist()])
            if symmetric:
                scores[high, row] = scores[row, high]

        blocks = [
            (rows[first : first + _QUERIES_A_BLOCK], columns[start : start + LANES])
            for start in range(0, len(columns), LANES)
            for first in range(start * symmetric, len(rows), _QUERIES_A_BLOCK)
        ]
        _run("Aligning", fill_block, blocks, threads, progress)
        _run("Scoring homologues", mend_row, range(len(queries)), threads, progress)
        return scores


def _residues(sequence: str) -> str:
    return sequence.upper().translate(_RARE_RESIDUES)


def _allocate(rows: int, columns: int) -> np.ndarray:
    if rows * columns > MAX_SCORES:
        raise ValueError(f"{rows:,} by {columns:,} sequences is past the limit of {MAX_SCORES:,} alignment scores.")
    # float32 holds integer scores exactly up to 16 million.
    return np.zeros((rows, columns), dtype=np.float32)


def _run(title: str, fill: Callable[[Any], None], tasks: Sequence[Any], threads: int, progress: bool) -> None:
    # In a random order, the long sequences do not all come first, and the estimate of the time left holds.
    shuffled = [tasks[index] for index in np.random.default_rng(0).permutation(len(tasks))]
    with ThreadPoolExecutor(threads) as pool:
        list(tqdm(pool.map(fill, shuffled), title, len(tasks), mininterval=5, disable=not progress))
