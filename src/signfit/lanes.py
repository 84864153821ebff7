"""Eight float64 numbers that a kernel handles as one value, for loops that numba does not vectorise by itself.

LLVM splits them over whatever registers the processor has.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8
CACHE_LINE = 64
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


def aligned_zeros(shape: tuple[int, ...], dtype: np.typing.DTypeLike = np.float64) -> np.ndarray:
    """Zeros that start a cache line, so that no vector has to be loaded from two."""
    size = math.prod(shape)
    memory = np.zeros(size + CACHE_LINE, dtype)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + size].reshape(shape)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _is_float_array(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float64 and array.layout == "C"


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _shuffle(builder: Any, lanes: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), order))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _load(typing_context: Any, array: Any, start: Any) -> Any:
    """array.flat[start : start + WIDTH], without a check of the bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return (_LANES(array, types.int64), generate) if _is_float_array(array) else None


def _store(typing_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    """array.flat[start : start + WIDTH] = lanes, without a check of the bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return (types.void(array, types.int64, _LANES), generate) if _is_float_array(array) else None


def _spread(typing_context: Any, value: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * WIDTH)

    return _LANES(types.float64), generate


def _largest(typing_context: Any, lanes: Any) -> Any:
    """The largest of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (top,) = arguments
        for distance in (4, 2, 1):
            top = _larger(builder, top, _shuffle(builder, top, [lane ^ distance for lane in range(WIDTH)]))
        return builder.extract_element(top, ir.IntType(32)(0))

    return types.float64(_LANES), generate


def _call(builder: Any, name: str, arguments: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64"), arguments)


def _multiply_add(typing_context: Any, left: Any, right: Any, addend: Any) -> Any:
    """left × right + addend."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "fmuladd", arguments)

    return _LANES(_LANES, _LANES, _LANES), generate


def _raise_to_magnitude(typing_context: Any, top: Any, lanes: Any) -> Any:
    """max(top, |lanes|), lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _larger(builder, _call(builder, "fabs", arguments[1:]), arguments[0])

    return _LANES(_LANES, _LANES), generate


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
spread: Any = intrinsic(_spread)
largest: Any = intrinsic(_largest)
multiply_add: Any = intrinsic(_multiply_add)
raise_to_magnitude: Any = intrinsic(_raise_to_magnitude)
