"""The inner loops of the structure kernel's fast form, in single precision. Distances are in units of σ."""

import numpy as np

from signfit.jit import kernel

# Nodes are σ/2 apart, and a distance reaches the nearest seven of them. Both errors are near 1e-4.
_WINDOW = 7
# The residues whose features are summed at a time.
_BLOCK = 256
# Rows of Ψ are added in strips of this fixed length, which the compiler unrolls.
_STRIP = 32
# Exponents are made this many (384 KiB) at a time, which stay in the cache.
_CHUNK = 98304
_SINGLE = np.float32
_LOG2_E = _SINGLE(np.log2(np.e))
# Adding this rounds a number to a whole one, and leaves it in the last bits with the bias of a float32's exponent.
_ROUNDER = _SINGLE(1.5 * 2**23 + 127)


@kernel(fastmath={"contract", "nnan", "nsz"}, inline="always")
def _exp2(x: np.float32) -> np.float32:
    """2^max(x, −58) within 3e-7, for x below 127, in a form that vectorises. The floor avoids subnormal products."""
    x = max(x, _SINGLE(-58))
    shifted = _SINGLE(x + _ROUNDER)
    rest = x - (shifted - _ROUNDER)
    series = (_SINGLE(1.327647e-3) * rest + _SINGLE(9.675541e-3)) * rest + _SINGLE(5.550713e-2)
    series = ((series * rest + _SINGLE(0.2402212)) * rest + _SINGLE(0.693147)) * rest + _SINGLE(1.0000001)
    return series * np.int32(shifted.view(np.int32) << 23).view(_SINGLE)


def sum_powers(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Σ over t of 2^(left @ right[:, t]), for float32 arrays. No exponent may reach 127."""
    _, terms, count = right.shape
    totals, step = np.zeros((len(left), count), _SINGLE), 1 + _CHUNK // (terms * count)
    for start in range(0, len(left), step):
        _add_powers(left[start : start + step] @ right.reshape(len(right), -1), totals[start : start + step])
    return totals


@kernel(fastmath={"contract", "nnan", "nsz"})
def _add_powers(exponents: np.ndarray, totals: np.ndarray) -> None:
    count = totals.shape[1]
    for row in range(len(totals)):
        for term in range(exponents.shape[1] // count):
            own = exponents[row, term * count :]
            for m in range(count):
                totals[row, m] += _exp2(own[m])


def node_features(distances: np.ndarray, embedding: np.ndarray) -> np.ndarray:
    """(nodes, r(r+1)/2): the triangle of each ΨᵀA_mΨ, weighted so that dot products give the kernel."""
    # From the centre outwards, a residue lies close to all that come before it, and so reaches few nodes.
    order = np.argsort(distances.max(axis=1))
    distances, rank = distances.take(order, axis=0).take(order, axis=1), embedding.shape[1]
    padded = np.zeros((len(order), rank + -rank % _STRIP), _SINGLE)
    padded[:, :rank] = embedding = embedding[order]
    reach = (2 * np.maximum.accumulate(np.tril(distances).max(axis=1)) + 0.5).astype(np.int64) + _WINDOW
    features = np.zeros((reach[-1], rank * (rank + 1) // 2), _SINGLE)
    for start in range(0, len(order), _BLOCK):
        own_reach = reach[start : start + _BLOCK]
        sums = np.empty((own_reach[-1], len(own_reach), padded.shape[1]), _SINGLE)
        _sum_shells(distances, start, padded, own_reach, sums)
        _add_triangles(embedding[start : start + _BLOCK], own_reach, sums, features)
    return features


@kernel(fastmath={"contract", "nnan", "nsz"})
def _sum_shells(distances: np.ndarray, start: int, embedding: np.ndarray, reach: np.ndarray, sums: np.ndarray) -> None:
    """Rows of each A_mΨ, from the lower triangle of A_m and half its diagonal. Nodes out of `reach` are not written."""
    n, width = embedding.shape
    firsts = np.empty(n, np.int32)
    offsets, weights, ratios = np.empty(n, _SINGLE), np.empty(n, _SINGLE), np.empty(n, _SINGLE)
    shells = np.zeros((width // _STRIP, len(sums) * _STRIP), _SINGLE)
    for row in range(len(reach)):
        a = start + row
        for b in range(a + 1):
            firsts[b] = np.int32(2 * distances[a, b] + 0.5)
            offsets[b] = 2 * distances[a, b] - firsts[b]
        for b in range(a + 1):
            weights[b] = _exp2(_SINGLE(-0.5) * _LOG2_E * offsets[b] * offsets[b])
        for b in range(a + 1):
            ratios[b] = _exp2(_LOG2_E * offsets[b])
        weights[a] *= _SINGLE(0.5)
        for b in range(a + 1):
            # j nodes from the nearest one, the Gaussian is its value there times ratio^j exp(−j²/2).
            middle, up, down = weights[b], ratios[b], _SINGLE(1) / ratios[b]
            up1, down1 = middle * up * _SINGLE(np.exp(-0.5)), middle * down * _SINGLE(np.exp(-0.5))
            up2, down2 = up1 * up * _SINGLE(np.exp(-1.5)), down1 * down * _SINGLE(np.exp(-1.5))
            up3, down3 = up2 * up * _SINGLE(np.exp(-2.5)), down2 * down * _SINGLE(np.exp(-2.5))
            first = np.int64(np.uint32(firsts[b])) * _STRIP
            for strip in range(len(shells)):
                for k in range(_STRIP):
                    value, at = embedding[b, strip * _STRIP + k], first + k
                    shells[strip, at] += down3 * value
                    shells[strip, at + _STRIP] += down2 * value
                    shells[strip, at + 2 * _STRIP] += down1 * value
                    shells[strip, at + 3 * _STRIP] += middle * value
                    shells[strip, at + 4 * _STRIP] += up1 * value
                    shells[strip, at + 5 * _STRIP] += up2 * value
                    shells[strip, at + 6 * _STRIP] += up3 * value
        for node in range(reach[row]):
            for strip in range(len(shells)):
                for k in range(_STRIP):
                    sums[node, row, strip * _STRIP + k] = shells[strip, node * _STRIP + k]
        for strip in range(len(shells)):
            for k in range(reach[row] * _STRIP):
                shells[strip, k] = 0


@kernel(fastmath=True)
def _add_triangles(embedding: np.ndarray, reach: np.ndarray, sums: np.ndarray, features: np.ndarray) -> None:
    rank, first = embedding.shape[1], 0
    half = np.empty((rank, sums.shape[2]), _SINGLE)
    off_diagonal, diagonal = _SINGLE(np.sqrt(2.0) * np.pi**-0.25), _SINGLE(2 * np.pi**-0.25)
    for node in range(len(sums)):
        while reach[first] <= node:
            first += 1
        np.dot(embedding[first:].T, sums[node, first:], half)
        for i in range(rank):
            row = features[node, i * (i + 1) // 2 :]
            for j in range(i):
                row[j] += off_diagonal * (half[i, j] + half[j, i])
            row[i] += diagonal * half[i, i]
