"""New items for a pairwise model that was trained on ready scores: search hits, or rows of a matrix."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from signfit.data.names import as_text
from signfit.data.proteins.hit_file import hit_rows
from signfit.data.proteins.hits import HitsSpec
from signfit.data.proteins.identifiers import IdIndex, id_key
from signfit.data.proteins.query_blocks import QueryBlock, matrix_blocks
from signfit.data.proteins.similarity import SimilaritySpec
from signfit.data.tables.file_rows import Layout, is_workbook, read_rows
from signfit.data.text import examples, read_lines
from signfit.errors import InputError
from signfit.saved_models.new_tables import note
from signfit.settings.messages import checked


def score_blocks(path: Path, items: Sequence[str], reading: Mapping[str, Any], size: int) -> Iterator[QueryBlock]:
    """`items` are the training items. Release 0.1.0 stored no `format`, and then the file's header shows it."""
    encoding = reading.get("encoding", "utf-8")
    if not is_workbook(path) and next(read_lines(path, encoding), "").startswith(">"):
        raise InputError(f"{path}: the model learnt from ready scores, and needs those of the new items, not FASTA.")
    if "format" not in reading:
        header = next(read_rows(path, Layout(encoding, reading.get("sheet"))))[1]
        is_matrix = len(IdIndex(items, path).match(filter(None, map(as_text, header)), path)) > min(2, len(items) - 1)
        reading = {**reading, "format": "similarity" if is_matrix else "hits"}
        if not reading.keys() & {"max_distance", "score"}:
            taken = "similarities, not distances (`max_distance`)" if is_matrix else "hits, by bit score (`score`)"
            note(f"The model does not record how its scores were read. {path.name} is read as {taken}.")
    if reading["format"] == "similarity":
        return matrix_blocks(path, checked(SimilaritySpec, reading), items, size)
    return _hit_blocks(path, checked(HitsSpec, reading), items, size)


def _hit_blocks(path: Path, spec: HitsSpec, items: Sequence[str], size: int) -> Iterator[QueryBlock]:
    """As in training, a query without a hit to itself takes its best score against a training item, or 1."""
    best: dict[str, dict[str, float]] = {}
    for query, target, score in hit_rows(path, spec):
        hits = best.setdefault(query, {})
        hits[target] = max(score, hits.get(target, 0.0))
    matched = IdIndex(items, path).match((target for hits in best.values() for target in hits), path)
    if not matched:
        raise InputError(f"{path}: none of its hits is to a training item, such as {examples(items)}.")
    queries = list(best)
    for start in range(0, len(queries), size):
        block = queries[start : start + size]
        scores, own = np.zeros((len(block), len(items))), np.zeros(len(block))
        for row, query in enumerate(block):
            for target, score in best[query].items():
                if target in matched:
                    scores[row, matched[target]] = max(scores[row, matched[target]], score)
                if id_key(target) == id_key(query):
                    own[row] = score
        own = np.where(own > 0, own, scores.max(axis=1))
        yield QueryBlock(list(map(as_text, block)), scores=scores, self_scores=np.where(own > 0, own, 1.0))
