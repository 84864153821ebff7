"""A matrix stored as tiles, for products with a few rows at a time.

Such a product spends as long on reading the matrix as on arithmetic, and BLAS does one after the other. Here the next
tile arrives while the present one is used, and a symmetric matrix is read only on and below its diagonal.
"""

import numpy as np

from signfit.batch.registers import MOST_ROWS, TILE, add_product, transpose
from signfit.jit import kernel
from signfit.lanes import CACHE_LINE, aligned_zeros


class TiledMatrix:
    def __init__(self, matrix: np.ndarray, symmetric: bool) -> None:
        """If `symmetric`, the entries above the diagonal are ignored."""
        self.shape, self._symmetric = matrix.shape, symmetric
        self.dtype: np.dtype = matrix.dtype
        self._counts = down, across = [-(-size // TILE) for size in matrix.shape]
        self._places = np.argwhere(np.tri(down) if symmetric else np.ones((down, across))) * TILE
        self._tiles = aligned_zeros((len(self._places), TILE, TILE), self.dtype)
        self._spare = aligned_zeros((TILE, TILE), self.dtype)
        _fill_tiles(np.ascontiguousarray(matrix), self._places, symmetric, self._tiles)

    def times(self, rows: np.ndarray, transposed: bool = False) -> np.ndarray:
        """`rows @ matrix`, or `rows @ matrix.T`, in the precision of the matrix."""
        inner, outer = (1, 0) if transposed else (0, 1)
        # One more cache line keeps the rows from competing for the same places in the cache.
        padded, totals = (
            aligned_zeros((len(rows), self._counts[axis] * TILE + CACHE_LINE // self.dtype.itemsize), self.dtype)
            for axis in (inner, outer)
        )
        padded[:, : self.shape[inner]] = rows
        if len(rows):
            uses = self._symmetric or not transposed, self._symmetric or transposed
            _multiply(self._tiles, self._places, *uses, padded, totals, self._spare)
        return totals[:, : self.shape[outer]]


@kernel
def _fill_tiles(matrix: np.ndarray, places: np.ndarray, symmetric: bool, tiles: np.ndarray) -> None:
    for index in range(len(tiles)):
        top, left = places[index]
        for i in range(min(TILE, matrix.shape[0] - top)):
            line, copy = matrix[top + i, left : left + TILE], tiles[index, i]
            for j in range(len(line)):
                copy[j] = line[j]
            if symmetric and top == left:
                # The tile is used both as it is and transposed.
                copy[i] /= 2
                for j in range(i + 1, TILE):
                    copy[j] = 0


@kernel
def _multiply(
    tiles: np.ndarray,
    places: np.ndarray,
    as_it_is: bool,
    transposed: bool,
    rows: np.ndarray,
    totals: np.ndarray,
    spare: np.ndarray,
) -> None:
    groups, area = -(-len(rows) // MOST_ROWS), TILE * TILE
    share = area // (groups * (as_it_is + transposed))
    pace = -(-share // (2 * TILE))
    for index in range(len(tiles)):
        top, left, ahead = places[index, 0], places[index, 1], (index + 2) * area
        for turned in range(0 if as_it_is else 1, 2 if transposed else 1):
            if turned:
                transpose(tiles, index * area, spare)
            for group in range(groups):
                first, end = group * len(rows) // groups, (group + 1) * len(rows) // groups
                total_at, row_at, fetch = first * totals.shape[1], first * rows.shape[1], (tiles, ahead, pace)
                if turned:
                    add_product(totals, total_at + top, rows, row_at + left, end - first, spare, 0, fetch)
                else:
                    add_product(totals, total_at + left, rows, row_at + top, end - first, tiles, index * area, fetch)
                ahead += share
