"""The float32 numbers that NumPy's default generator would draw, several times faster.

NumPy takes one step of PCG64 at a time. Here many interleaved streams each jump over the others, which vectorises.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from signfit.jit import kernel

_MULTIPLIER, _MODULUS = 0x2360ED051FC65DA44385DF649FCCF645, 2**128
_STREAMS = 32
# Words are made this many (512 KiB) at a time, which stay in the cache.
_CHUNK = 131072
_UNIT = np.float32(2.0**-24)
# The ziggurat of Marsaglia and Tsang (2000): where its tail begins, and the bits of a word that give the magnitude.
_TAIL, _LAYERS, _MAGNITUDES = 3.6541528853610088, 256, 2**23
# A word is rejected about once in 50 draws. This share more is made than is needed, and the rest again if they run out.
_SPARE = 1 / 32


def fill_uniform(rng: np.random.Generator, out: np.ndarray, width: float = 1.0, low: float = 0.0) -> None:
    """Set the flat float32 array `out` to `rng.random(len(out), np.float32) * width + low`."""
    if not isinstance(rng.bit_generator, np.random.PCG64):
        out[:] = rng.random(len(out), np.float32) * np.float32(width) + np.float32(low)
        return
    for start in range(0, len(out), _CHUNK):
        part = out[start : start + _CHUNK]
        _to_uniform(_next_words(rng, len(part)), np.float32(width), np.float32(low), part)
        _skip_words(rng, len(part))


def fill_normal(rng: np.random.Generator, out: np.ndarray) -> None:
    """Set the flat float32 array `out` to `rng.standard_normal(len(out), np.float32)`."""
    if not isinstance(rng.bit_generator, np.random.PCG64):
        rng.standard_normal(dtype=np.float32, out=out)
        return
    while len(out):
        words = _next_words(rng, min(int(len(out) * (1 + _SPARE)) + 2 * _STREAMS, _CHUNK))
        filled, used = _to_normal(words, *_ziggurat(), out)
        _skip_words(rng, used)
        out = out[filled:]


def _next_words(rng: np.random.Generator, count: int) -> np.ndarray:
    """At least `count` of the 32-bit words that the generator will give next. It does not move."""
    state = rng.bit_generator.state
    jumps = _jumps(state["state"]["inc"])
    value = state["state"]["state"]
    high, low = _halves([multiplier * value + increment for multiplier, increment in jumps])
    outputs = np.empty(1 + _STREAMS * (count // (2 * _STREAMS) + 1), np.uint64)
    _run_streams(high, low, _halves(jumps[-1]), outputs[1:].reshape(-1, _STREAMS))
    # Each output gives its low half first, and the generator may still hold the high half of its last one.
    outputs[0] = state["uinteger"] << 32
    return outputs.astype("<u8", copy=False).view("<u4").astype(np.uint32, copy=False)[2 - state["has_uint32"] :]


@lru_cache(maxsize=1)
def _jumps(increment: int) -> list[tuple[int, int]]:
    """The multiplier and the increment that take 1, 2, ... steps at once, one for each stream."""
    jumps = [(_MULTIPLIER, increment)]
    while len(jumps) < _STREAMS:
        times, plus = jumps[-1]
        jumps.append((times * _MULTIPLIER % _MODULUS, (plus * _MULTIPLIER + increment) % _MODULUS))
    return jumps


def _halves(numbers: Sequence[int]) -> np.ndarray:
    """The upper and the lower 64 of each number's last 128 bits, in two rows."""
    joined = b"".join([(number & (_MODULUS - 1)).to_bytes(16, "big") for number in numbers])
    return np.ascontiguousarray(np.frombuffer(joined, ">u8").reshape(-1, 2).T, np.uint64)


def _skip_words(rng: np.random.Generator, count: int) -> None:
    assert isinstance(rng.bit_generator, np.random.PCG64)
    outputs, half = divmod(count - rng.bit_generator.state["has_uint32"], 2)
    rng.bit_generator.advance(outputs)
    if half:
        rng.random(dtype=np.float32)


@cache
def _ziggurat() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By layer: how many magnitudes lie wholly under the density, their spacing, and the density at its edge."""
    density = math.exp(-(_TAIL**2) / 2)
    area = _TAIL * density + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = np.zeros(_LAYERS)
    edges[-1] = _TAIL
    for layer in range(_LAYERS - 2, 0, -1):
        edges[layer] = math.sqrt(-2 * math.log(area / edges[layer + 1] + math.exp(-(edges[layer + 1] ** 2) / 2)))
    # Layer 0 is the base, with the tail.
    widths = np.concatenate(([area / density], edges[1:]))
    inside = np.rint(np.roll(edges, 1) / widths * _MAGNITUDES)
    densities = np.exp(-(edges**2) / 2)
    return inside.astype(np.int64), (widths / _MAGNITUDES).astype(np.float32), densities.astype(np.float32)


@kernel
def _run_streams(high: np.ndarray, low: np.ndarray, step: np.ndarray, outputs: np.ndarray) -> None:
    """Each stream's 128-bit state is in two halves. `step` holds those of the multiplier and the increment."""
    times_high, times_low, plus_high, plus_low = step[0, 0], step[1, 0], step[0, 1], step[1, 1]
    half, mask, last_bit = np.uint64(32), np.uint64(2**32 - 1), np.uint64(63)
    for row in range(len(outputs)):
        for k in range(len(low)):
            top, bottom = high[k], low[k]
            folded, turn = top ^ bottom, top >> np.uint64(58)
            outputs[row, k] = (folded >> turn) | (folded << (-turn & last_bit))
            # The upper 64 bits of bottom × times_low, from 32-bit pieces.
            inner = (bottom >> half) * (times_low & mask) + ((bottom & mask) * (times_low & mask) >> half)
            outer = (bottom & mask) * (times_low >> half) + (inner & mask)
            carried = (bottom >> half) * (times_low >> half) + (inner >> half) + (outer >> half)
            new_low = bottom * times_low + plus_low
            high[k] = carried + top * times_low + bottom * times_high + plus_high + np.uint64(new_low < plus_low)
            low[k] = new_low


@kernel
def _unit(word: int) -> np.float32:
    return np.float32(np.int32(word >> 8)) * _UNIT


@kernel
def _to_uniform(words: np.ndarray, width: np.float32, low: np.float32, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = _unit(words[i]) * width + low


@kernel
def _to_normal(
    words: np.ndarray, inside: np.ndarray, widths: np.ndarray, densities: np.ndarray, out: np.ndarray
) -> tuple[int, int]:
    """Fill `out` as far as `words` last. Returns the numbers filled and the words used."""
    filled = used = 0
    while filled < len(out) and used + 1 < len(words):
        word = np.int64(words[np.uint64(used)])
        layer, magnitude = word & 255, word >> 9
        # The sign comes by arithmetic, as a branch on it would be mispredicted half the time.
        value, following = np.float32(magnitude) * widths[layer] * np.float32(1 - (word >> 7 & 2)), used + 1
        if magnitude >= inside[layer]:
            if layer > 0:
                height = (densities[layer - 1] - densities[layer]) * _unit(words[following]) + densities[layer]
                following += 1
                if height >= np.exp(-0.5 * value * value):
                    used = following
                    continue
            else:
                while True:
                    if following + 1 >= len(words):
                        return filled, used
                    beyond = np.float32(-1 / _TAIL) * np.log1p(-_unit(words[following]))
                    depth = -np.log1p(-_unit(words[following + 1]))
                    following += 2
                    if depth + depth > beyond * beyond:
                        break
                value = (np.float32(_TAIL) + beyond) * np.float32(1 - (magnitude >> 7 & 2))
        out[np.uint64(filled)] = value
        filled, used = filled + 1, following
    return filled, used
