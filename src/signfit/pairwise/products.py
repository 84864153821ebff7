"""ADMM's linear step in one pass over the eigenvectors.

With a few dozen problems or fewer, BLAS spends most of its time repacking the large matrices. Here four eigenvectors at
a time stay in the cache, for the product into their basis and the product back.
"""

import numpy as np

from signfit.jit import kernel

BLOCK = 4


@kernel(fastmath=True, inline="always")
def _dots(rows: np.ndarray, k: int, vector: np.ndarray, zero: float) -> tuple[float, float, float, float]:
    a = b = c = d = zero
    first, second, third, fourth = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
    for i in range(vector.size):
        a += first[i] * vector[i]
        b += second[i] * vector[i]
        c += third[i] * vector[i]
        d += fourth[i] * vector[i]
    return a, b, c, d


@kernel(fastmath=True, inline="always")
def _add(rows: np.ndarray, k: int, a: float, b: float, c: float, d: float, out: np.ndarray) -> None:
    first, second, third, fourth = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
    for i in range(out.size):
        out[i] += a * first[i] + b * second[i] + c * third[i] + d * fourth[i]


@kernel(fastmath=True)
def linear_step(
    images: np.ndarray,
    vectors: np.ndarray,
    inverse: np.ndarray,
    score_pull: np.ndarray,
    weight_pull: np.ndarray,
    constrained: np.ndarray,
    all_weights: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Return Xw and w for w = V diag(inverse) ((XV)ᵀ score_pull + Vᵀ weight_pull), one problem a row.

    `images` and `vectors` hold the columns of XV and V as rows, a multiple of BLOCK. A problem without signs has no
    `weight_pull`, and gets its w only with `all_weights`.
    """
    scores, weights = np.zeros_like(score_pull), np.zeros_like(score_pull)
    zero = scores[0, 0]
    for k in range(0, len(images), BLOCK):
        for row in range(len(scores)):
            a, b, c, d = _dots(images, k, score_pull[row], zero)
            if constrained[row]:
                e, f, g, h = _dots(vectors, k, weight_pull[row], zero)
                a, b, c, d = a + e, b + f, c + g, d + h
            scale = inverse[row]
            a, b, c, d = a * scale[k], b * scale[k + 1], c * scale[k + 2], d * scale[k + 3]
            _add(images, k, a, b, c, d, scores[row])
            if constrained[row] or all_weights:
                _add(vectors, k, a, b, c, d, weights[row])
    return scores, weights
