"""ADMM's linear step for a batch of problems, in one pass over the eigenvectors.

With a few dozen problems, one large matrix product spends most of its time on repacking the large matrix. Here a block
of eigenvectors stays in the cache for the product into their basis and the product back.
"""

import numpy as np

from signfit.jit import kernel

# OpenBLAS multiplies without repacking up to this many multiplications, and fastest on whole cache lines.
_SMALL_PRODUCT, _CACHE_LINE = 10**6, 64
_FEWEST_VECTORS, _MOST_VECTORS = 8, 32


def aligned(rows: np.ndarray, dtype: np.typing.DTypeLike) -> np.ndarray:
    """A copy in which each row starts a cache line, and is filled up with zeros to the end of one."""
    per_line = _CACHE_LINE // np.dtype(dtype).itemsize
    count, width = len(rows), rows.shape[1] + -rows.shape[1] % per_line
    memory = np.zeros(count * width + per_line, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    copy = memory[start : start + count * width].reshape(count, width)
    copy[:, : rows.shape[1]] = rows
    return copy


def linear_step(
    images: np.ndarray,
    lengths: np.ndarray,
    vectors: np.ndarray,
    inverse: np.ndarray,
    score_pull: np.ndarray,
    weight_pull: np.ndarray,
    weight_rows: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return Xw and w for w = V diag(inverse) ((XV)ᵀ score_pull + Vᵀ weight_pull), one problem a row.

    `vectors` holds the columns of V, and `lengths[:, None] * images` those of XV, as `aligned` rows. `weight_pull`
    belongs to the last problems, and w is computed for the last `weight_rows`.
    """
    pulls = aligned(score_pull, vectors.dtype), aligned(weight_pull, vectors.dtype)
    scores, weights = aligned(0 * score_pull, vectors.dtype), np.zeros((weight_rows, vectors.shape[1]), vectors.dtype)
    block = _SMALL_PRODUCT // (len(scores) * max(images.shape[1], vectors.shape[1])) // 4 * 4
    block = min(block, _MOST_VECTORS) if block >= _FEWEST_VECTORS else 4 * _MOST_VECTORS
    space = aligned(np.zeros((len(scores), max(images.shape[1], vectors.shape[1]))), vectors.dtype).ravel()
    _take_step(images, lengths, vectors, inverse, *pulls, block, scores, weights, space)
    return scores[:, : score_pull.shape[1]], weights[:, : weight_pull.shape[1]]


@kernel(fastmath=True)
def _add_product(left: np.ndarray, right: np.ndarray, total: np.ndarray, space: np.ndarray) -> None:
    np.dot(left, right, space[: total.size].reshape(total.shape))
    flat = total.ravel()
    for i in range(flat.size):
        flat[i] += space[i]


@kernel(fastmath=True)
def _take_step(
    images: np.ndarray,
    lengths: np.ndarray,
    vectors: np.ndarray,
    inverse: np.ndarray,
    score_pull: np.ndarray,
    weight_pull: np.ndarray,
    block: int,
    scores: np.ndarray,
    weights: np.ndarray,
    space: np.ndarray,
) -> None:
    count, first_pulled = len(scores), len(scores) - len(weight_pull)
    for start in range(0, len(vectors), block):
        some_images, some_vectors = images[start : start + block], vectors[start : start + block]
        coordinates = np.dot(score_pull, some_images.T)
        pulled = np.dot(weight_pull, some_vectors.T) if len(weight_pull) else coordinates
        stretched = np.empty_like(coordinates)
        for row in range(count):
            for k in range(len(some_vectors)):
                value = coordinates[row, k] * lengths[start + k]
                if row >= first_pulled:
                    value += pulled[row - first_pulled, k]
                coordinates[row, k] = value * inverse[row, start + k]
                stretched[row, k] = coordinates[row, k] * lengths[start + k]
        _add_product(stretched, some_images, scores, space)
        if len(weights):
            _add_product(coordinates[count - len(weights) :], some_vectors, weights, space)
