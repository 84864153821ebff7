import os
import subprocess
import sys

import numpy as np
import pytest

from signfit.batch.inverses import ShiftedInverses
from signfit.batch.tiled import TiledMatrix


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1, 1), (64, 64), (65, 130), (200, 63)])
def test_products_agree_with_numpy(shape, dtype):
    random = np.random.default_rng(0)
    # Small whole numbers make every sum exact, in any order.
    matrix = random.integers(-9, 10, shape).astype(dtype)
    square = matrix @ matrix.T
    tiled, lower = TiledMatrix(matrix, symmetric=False), TiledMatrix(np.tril(square), symmetric=True)
    for count in [*range(15), 40]:
        left, right = (random.integers(-3, 4, (count, size)) for size in shape)
        np.testing.assert_array_equal(tiled.times(left), left @ matrix)
        np.testing.assert_array_equal(tiled.times(right, transposed=True), right @ matrix.T)
        np.testing.assert_array_equal(lower.times(left), left @ square)


def test_products_and_alignment_on_a_processor_without_wide_vectors(tmp_path):
    script = """
import numpy as np
from signfit.batch.tiled import TiledMatrix
from signfit.pairwise.alignment import SmithWaterman
assert SmithWaterman().between(["WW"], ["W", "AWWA"] * 30).tolist() == [[11, 22] * 30]
matrix = np.arange(70.0 * 90, dtype=np.float32).reshape(70, 90) % 17
assert np.array_equal(TiledMatrix(matrix, False).times(matrix[:7], True), matrix[:7] @ matrix.T)
"""
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", script], env=os.environ | generic, check=False).returncode == 0


def gram_of(rank):
    factor = np.random.default_rng(1).normal(size=(80, rank))
    return factor @ factor.T


def test_each_row_is_solved_at_a_shift_near_its_own():
    gram, wanted = gram_of(80), np.array([1.0, 2.0, 100.0, 150.0, 1e4])
    inverses = ShiftedInverses(gram.astype, np.float32)
    shifts = inverses.nearest(wanted, slack=3)
    assert len(set(shifts)) == 3
    assert np.abs(np.log(shifts / wanted)).max() <= np.log(3)
    rows = np.random.default_rng(2).normal(size=(5, 80))
    for solved, row, shift in zip(inverses.times(rows, shifts), rows, shifts, strict=True):
        np.testing.assert_allclose(solved @ gram + shift * solved, row, atol=1e-3)


def test_a_shift_that_single_precision_would_lose_is_solved_in_double():
    gram, row = gram_of(5), np.ones((1, 80))
    inverses = ShiftedInverses(gram.astype, np.float32)
    solved = inverses.times(row, inverses.nearest(np.array([1e-6]), slack=3))
    np.testing.assert_allclose(solved @ gram + 1e-6 * solved, row, atol=1e-5)


def test_inverses_that_nobody_uses_make_room():
    inverses = ShiftedInverses(gram_of(80).astype, np.float64)
    for shift in 10.0 ** np.arange(10):
        assert inverses.nearest(np.array([shift]), slack=2) == shift


def test_only_the_row_with_less_slack_gets_a_new_inverse():
    inverses = ShiftedInverses(gram_of(80).astype, np.float64)
    inverses.nearest(np.array([1.0]), slack=1)
    assert inverses.nearest(np.array([10.0, 10.0]), slack=np.array([30, 3])).tolist() == [1, 10]
