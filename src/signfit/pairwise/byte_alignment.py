"""Smith-Waterman scores in single bytes, one target in each lane of a vector.

Nearly all pairs of proteins are unrelated, and their scores fit in a byte. The rest are marked for a wider aligner.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from signfit.jit import kernel
from signfit.lanes import aligned_zeros

LANES = 64
TOO_HIGH = -1
_LARGEST = 127
# This many columns of the alignment matrix stay in registers during one pass down the query.
_COLUMNS = 4


def _sweep(
    _: Any, query: Any, profile: Any, state: Any, best: Any, gap_open: Any, gap_extend: Any
) -> tuple[Any, Callable[..., Any]]:
    """Advance by the columns of `profile`. `state` has, for each residue of the query, the last H and the next E."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = LANES if "+avx512bw" in context.codegen().magic_tuple()[2] else LANES // 2
        vector, index, parts = ir.VectorType(ir.IntType(8), width), ir.IntType(64), LANES // width
        arrays = [context.make_array(signature.args[k])(context, builder, values[k]) for k in range(4)]
        letters = builder.extract_value(arrays[1].shape, 1)

        def place(array: int, number: Any) -> Any:
            offset = builder.add(builder.mul(number, index(parts)), part.index)
            return builder.gep(builder.bitcast(arrays[array].data, vector.as_pointer()), [offset])

        def call(name: str, *operands: Any) -> Any:
            kind = ir.FunctionType(vector, [vector, vector])
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{width}i8")
            return builder.call(function, operands)

        def broadcast(value: Any) -> Any:
            single = builder.insert_element(vector(None), value, index(0))
            return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), width)(None))

        opening, extension = broadcast(values[4]), broadcast(values[5])
        with cgutils.for_range(builder, index(parts)) as part:
            top = cgutils.alloca_once_value(builder, builder.load(place(3, index(0))))
            slots = [[cgutils.alloca_once_value(builder, vector(None)) for _ in "HF"] for _ in range(_COLUMNS)]
            with cgutils.for_range(builder, arrays[0].nitems) as row:
                letter = builder.zext(builder.load(builder.gep(arrays[0].data, [row.index])), index)
                first = builder.mul(row.index, index(2))
                kept = place(2, first), place(2, builder.add(first, index(1)))
                score, across = map(builder.load, kept)
                for column, (diagonal, down) in enumerate(slots):
                    substitution = builder.load(place(1, builder.add(builder.mul(letters, index(column)), letter)))
                    matched = builder.add(builder.load(diagonal), substitution)
                    builder.store(score, diagonal)
                    score = call("smax", call("smax", matched, builder.load(down)), across)
                    builder.store(call("smax", builder.load(top), score), top)
                    # Stopping at zero here keeps both gap scores, and so every score, from falling below it.
                    opened = call("usub.sat", score, opening)
                    across = call("smax", builder.sub(across, extension), opened)
                    builder.store(call("smax", builder.sub(builder.load(down), extension), opened), down)
                builder.store(score, kept[0])
                builder.store(across, kept[1])
            builder.store(builder.load(top), place(3, index(0)))
        return context.get_dummy_value()

    return types.void(query, profile, state, best, types.int8, types.int8), generate


sweep: Any = intrinsic(_sweep)


@kernel
def _score_queries(
    residues: np.ndarray,
    starts: np.ndarray,
    profile: np.ndarray,
    gap_open: int,
    gap_extend: int,
    state: np.ndarray,
    best: np.ndarray,
) -> None:
    for k in range(len(best)):
        query = residues[starts[k] : starts[k + 1]]
        state[: 2 * LANES * len(query)] = 0
        for columns in profile:
            sweep(query, columns, state, best[k], gap_open, gap_extend)


def byte_scores(
    queries: Sequence[np.ndarray], targets: Sequence[np.ndarray], matrix: np.ndarray, gap_open: int, gap_extend: int
) -> np.ndarray:
    """(queries, targets) scores, or TOO_HIGH. Sequences are uint8 indices of `matrix`; at most LANES are targets."""
    if not (0 <= gap_open <= _LARGEST and 0 <= gap_extend <= _LARGEST):
        return np.full((len(queries), len(targets)), TOO_HIGH)
    passes, letters = -(-max(map(len, targets)) // _COLUMNS), len(matrix)
    profile = aligned_zeros((passes * _COLUMNS, letters, LANES), np.int8)
    # Past a target's end every substitution scores 0, which cannot raise the best score.
    for lane, target in enumerate(targets):
        profile[: len(target), :, lane] = matrix.T[target]
    starts = np.cumsum([0, *map(len, queries)])
    state = aligned_zeros((2 * LANES * max(map(len, queries)),), np.int8)
    best = aligned_zeros((len(queries), LANES), np.int8)
    by_pass = profile.reshape(passes, _COLUMNS, letters, LANES)
    _score_queries(np.concatenate(queries), starts, by_pass, gap_open, gap_extend, state, best)
    # One more substitution could have carried a higher score past the end of the byte.
    return np.where(best <= _LARGEST - int(matrix.max()), best, TOO_HIGH)[:, : len(targets)]
