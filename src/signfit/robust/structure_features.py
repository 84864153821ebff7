"""The inner loops of the structure kernel's fast form, in single precision. Distances are in units of σ."""

import numpy as np

from signfit.jit import kernel

# Nodes are σ/2 apart, and a distance reaches the nearest seven of them. Both errors are near 1e-4.
_WINDOW = 7
# The residues whose features are summed at a time.
_BLOCK = 256
# Rows of Ψ are added in strips of this fixed length, which the compiler unrolls.
_STRIP = 32
_SINGLE = np.float32


@kernel(fastmath={"contract", "nnan", "nsz"}, inline="always")
def _exp(x: np.float32) -> np.float32:
    """exp(max(x, −40)) for x below 80, in a form that vectorises. The floor keeps clear of slow subnormal numbers."""
    x = max(x, _SINGLE(-40))
    power = np.rint(x * _SINGLE(1.442695041))
    # log 2 comes in two parts, of which the first multiplies exactly. The coefficients are those of Cephes' expf.
    rest = x - power * _SINGLE(0.693359375) + power * _SINGLE(2.12194440e-4)
    series = (_SINGLE(1.9875691500e-4) * rest + _SINGLE(1.3981999507e-3)) * rest + _SINGLE(8.3334519073e-3)
    series = ((series * rest + _SINGLE(4.1665795894e-2)) * rest + _SINGLE(1.6666665459e-1)) * rest + _SINGLE(0.5)
    return ((series * rest + _SINGLE(1)) * rest + _SINGLE(1)) * np.int32((np.int32(power) + 127) << 23).view(_SINGLE)


@kernel(fastmath={"contract", "nnan", "nsz"})
def landmark_similarity(edges: np.ndarray, orderings: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """(residues, landmarks): Σ over the rows π of `orderings` of exp(−‖edges[π] − landmark‖²).

    `edges` has one row a residue, and `landmarks` one column a landmark.
    """
    count = landmarks.shape[1]
    similarity, exponents = np.zeros((len(edges), count), _SINGLE), np.empty(count, _SINGLE)
    for a in range(len(edges)):
        for ordering in range(len(orderings)):
            for m in range(count):
                exponents[m] = 0
            for e in range(len(landmarks)):
                length = edges[a, orderings[ordering, e]]
                for m in range(count):
                    exponents[m] -= (length - landmarks[e, m]) * (length - landmarks[e, m])
            for m in range(count):
                similarity[a, m] += _exp(exponents[m])
    return similarity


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
            weights[b] = _exp(_SINGLE(-0.5) * offsets[b] * offsets[b])
        for b in range(a + 1):
            ratios[b] = _exp(offsets[b])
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
