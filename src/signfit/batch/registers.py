"""Two operations on square tiles, written as LLVM vector code so that their sums stay in the processor's registers.

numba does not vectorise across the rows of a product. LLVM maps these vectors onto whatever the processor has.
All arrays are C-contiguous, of one floating-point type, and addressed by flat offsets that are not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

TILE = 64
MOST_ROWS = 6
_WORD, _INDEX = ir.IntType(32), ir.IntType(64)


class _Vectors:
    """Emits loads, stores and shuffles of vectors of one number type."""

    def __init__(self, context: Any, builder: Any, dtype: Any) -> None:
        self.context, self.builder = context, builder
        # Of AVX-512's 32 registers, 6 rows × 4 vectors hold sums. Others have room for half as many, half as wide.
        bits, self.per_row = (512, 4) if "+avx512f" in context.codegen().magic_tuple()[2] else (256, 2)
        self.lanes = bits // dtype.bitwidth
        self.type = ir.VectorType(context.get_value_type(dtype), self.lanes)

    def start(self, array_type: Any, array: Any, offset: Any) -> Any:
        return self.move(self.context.make_array(array_type)(self.context, self.builder, array).data, offset)

    def move(self, pointer: Any, count: Any, size: int = 1) -> Any:
        count = _INDEX(count) if isinstance(count, int) else count
        return self.builder.gep(pointer, [self.builder.mul(count, _INDEX(size))])

    def load(self, pointer: Any) -> Any:
        return self.builder.load(self.builder.bitcast(pointer, self.type.as_pointer()), align=4)

    def store(self, vector: Any, pointer: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(pointer, self.type.as_pointer()), align=4)

    def shuffle(self, first: Any, second: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_WORD, self.lanes), lanes))

    def broadcast(self, pointer: Any) -> Any:
        single = self.builder.insert_element(self.type(None), self.builder.load(pointer), _WORD(0))
        return self.shuffle(single, single, [0] * self.lanes)

    def prefetch(self, pointer: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _WORD, _WORD, _WORD])
        hint = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.prefetch.p0")
        # For reading, into the second level, as data.
        self.builder.call(hint, [self.builder.bitcast(pointer, cgutils.voidptr_t), _WORD(0), _WORD(2), _WORD(1)])


def _emit_product(emit: _Vectors, totals: list[Any], rows: list[Any], tile: Any, ahead: Any, pace: Any) -> None:
    builder, width = emit.builder, emit.per_row * emit.lanes
    with cgutils.for_range(builder, _INDEX(TILE // width)) as strip:
        offsets = range(0, width, emit.lanes)
        places = [[emit.move(emit.move(total, strip.index, width), at) for at in offsets] for total in totals]
        sums = [[cgutils.alloca_once_value(builder, emit.type(None)) for _ in offsets] for _ in totals]
        with cgutils.for_range(builder, _INDEX(TILE)) as line:
            start = emit.move(emit.move(tile, line.index, TILE), strip.index, width)
            entries = [emit.load(emit.move(start, at)) for at in offsets]
            wanted = emit.move(ahead, builder.mul(line.index, pace), 2)
            emit.prefetch(wanted)
            emit.prefetch(emit.move(wanted, pace))
            for row, own in zip(rows, sums, strict=True):
                factor = emit.broadcast(emit.move(row, line.index))
                for entry, slot in zip(entries, own, strict=True):
                    product = builder.fmul(factor, entry, flags=["contract"])
                    builder.store(builder.fadd(builder.load(slot), product, flags=["contract"]), slot)
        for own, own_places in zip(sums, places, strict=True):
            for slot, place in zip(own, own_places, strict=True):
                emit.store(builder.fadd(emit.load(place), builder.load(slot)), place)


def _add_product(
    _: Any, totals: Any, total_at: Any, rows: Any, row_at: Any, count: Any, tile: Any, tile_at: Any, ahead: Any
) -> tuple[Any, Callable[..., Any]]:
    """Add `count` (at most MOST_ROWS) pieces of `rows`, times a tile, to as many pieces of `totals`.

    `ahead` is (array, offset, pace): meanwhile, 2 × TILE places of that array, `pace` apart, are fetched from memory.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit, kinds = _Vectors(context, builder, totals.dtype), signature.args
        source, offset, pace = cgutils.unpack_tuple(builder, values[7])
        shared = emit.start(kinds[5], values[5], values[6]), emit.start(kinds[7][0], source, offset), pace

        def pieces(argument: int, number: int) -> list[Any]:
            shape = context.make_array(kinds[argument])(context, builder, values[argument]).shape
            first = emit.start(kinds[argument], values[argument], values[argument + 1])
            return [emit.move(first, builder.extract_value(shape, 1), row) for row in range(number)]

        for number in range(1, MOST_ROWS + 1):
            with builder.if_then(builder.icmp_signed("==", values[4], _INDEX(number))):
                _emit_product(emit, pieces(0, number), pieces(2, number), *shared)
        return context.get_dummy_value()

    return types.void(totals, types.int64, rows, types.int64, types.int64, tile, types.int64, ahead), generate


def _transpose(_: Any, tiles: Any, tile_at: Any, result: Any) -> tuple[Any, Callable[..., Any]]:
    """Write the transpose of one tile to `result`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit = _Vectors(context, builder, tiles.dtype)
        source, target = emit.start(tiles, values[0], values[1]), emit.start(result, values[2], 0)
        lanes, half, blocks = emit.lanes, emit.lanes // 2, _INDEX(TILE // emit.lanes)
        zips = [[start + lane // 2 + lane % 2 * lanes for lane in range(lanes)] for start in (0, half)]
        with cgutils.for_range(builder, blocks) as down, cgutils.for_range(builder, blocks) as across:
            corner = emit.move(emit.move(source, down.index, lanes * TILE), across.index, lanes)
            lines = [emit.load(emit.move(corner, line, TILE)) for line in range(lanes)]
            # Interleaving the upper half of a block with the lower, log₂(lanes) times over, transposes it.
            for _ in range(half.bit_length()):
                lines = [emit.shuffle(lines[i], lines[half + i], order) for i in range(half) for order in zips]
            corner = emit.move(emit.move(target, across.index, lanes * TILE), down.index, lanes)
            for line, vector in enumerate(lines):
                emit.store(vector, emit.move(corner, line, TILE))
        return context.get_dummy_value()

    return types.void(tiles, types.int64, result), generate


add_product: Any = intrinsic(_add_product)
transpose: Any = intrinsic(_transpose)
