"""A symmetric matrix of which only the upper band is stored, in strips of rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from signfit.jit import kernel

ROWS_AT_ONCE = 8
"""A product reads this many rows side by side. A strip's height is a multiple of it."""


class Band(NamedTuple):
    """Strip b holds the rows from b × height on, and of those the columns from b × height to stops[b]."""

    values: np.ndarray
    offsets: np.ndarray
    """Strip b is values[offsets[b] : offsets[b + 1]], row by row."""
    stops: np.ndarray
    height: int

    def strips(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each strip's first row, and a view of its values."""
        for b, stop in enumerate(self.stops):
            start = b * self.height
            yield start, self.values[self.offsets[b] : self.offsets[b + 1]].reshape(-1, stop - start)


def empty_band(row_stops: np.ndarray, height: int) -> Band:
    """Row i is zero from column row_stops[i] on. These stops lie beyond the diagonal, and never fall."""
    starts = np.arange(0, len(row_stops), height)
    ends = np.minimum(starts + height, len(row_stops))
    stops = row_stops[ends - 1]
    offsets = np.append(0, np.cumsum((ends - starts) * (stops - starts)))
    return Band(np.empty(offsets[-1]), offsets, stops, height)


@kernel(fastmath={"reassoc", "contract"})
def add_moments(strip: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> None:
    """Add a strip's share of each row's sum and sum of squares. Both arrays begin at the strip's first row."""
    height, width = strip.shape
    for k in range(height):
        row, total, squared = strip[k], 0.0, 0.0
        for j in range(width):
            total += row[j]
            squared += row[j] * row[j]
        sums[k] += total
        squares[k] += squared
        row, later_sums, later_squares = row[height:], sums[height:], squares[height:]
        for j in range(len(row)):
            later_sums[j] += row[j]
            later_squares[j] += row[j] * row[j]


@kernel
def read_row(band: Band, index: int, out: np.ndarray) -> tuple[int, int]:
    """Fill `out` with a whole row. Return the range outside which it is zero."""
    values, offsets, stops, height = band
    own, first = index // height, index // height * height
    for j in range(len(out)):
        out[j] = 0.0
    for b in range(own):
        if stops[b] > index:
            start = b * height
            first = min(first, start)
            for k in range(height):
                out[start + k] = values[offsets[b] + k * (stops[b] - start) + index - start]
    start, stop = own * height, stops[own]
    for j in range(stop - start):
        out[start + j] = values[offsets[own] + (index - start) * (stop - start) + j]
    return first, stop


@kernel(fastmath={"reassoc", "contract"})
def add_product(band: Band, vector: np.ndarray, first: int, stop: int, out: np.ndarray) -> None:
    """out += matrix @ vector, for a vector that is zero outside [first, stop)."""
    values, offsets, stops, height = band
    for b in range(len(stops)):
        start, end = b * height, min((b + 1) * height, len(vector))
        if start >= stop or stops[b] <= first:
            continue
        width, own = stops[b] - start, vector[start:end]
        for k in range(end - start):
            row, total = values[offsets[b] + k * width :], 0.0
            for j in range(len(own)):
                total += row[j] * own[j]
            out[start + k] += total
        low, high = (first, min(stop, stops[b])) if end <= first else (end, stops[b])
        if low < high:
            for k in range(start, end, ROWS_AT_ONCE):
                rows = values[offsets[b] + (k - start) * width + low - start :]
                _add_both_ways(rows, width, vector[k:], out[k:], vector[low:high], out[low:high])


@kernel(fastmath={"reassoc", "contract"}, _nrt=False)
def _add_both_ways(
    rows: np.ndarray, stride: int, own: np.ndarray, own_out: np.ndarray, later: np.ndarray, later_out: np.ndarray
) -> None:
    """For a block B of eight rows: own_out += B later, and later_out += Bᵀ own, reading B once."""
    r0, r1, r2, r3 = rows, rows[stride:], rows[2 * stride :], rows[3 * stride :]
    r4, r5, r6, r7 = rows[4 * stride :], rows[5 * stride :], rows[6 * stride :], rows[7 * stride :]
    v0, v1, v2, v3, v4, v5, v6, v7 = own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]
    t0 = t1 = t2 = t3 = t4 = t5 = t6 = t7 = 0.0
    for j in range(len(later)):
        x, a0, a1, a2, a3, a4, a5, a6, a7 = later[j], r0[j], r1[j], r2[j], r3[j], r4[j], r5[j], r6[j], r7[j]
        t0, t1, t2, t3 = t0 + a0 * x, t1 + a1 * x, t2 + a2 * x, t3 + a3 * x
        t4, t5, t6, t7 = t4 + a4 * x, t5 + a5 * x, t6 + a6 * x, t7 + a7 * x
        later_out[j] += a0 * v0 + a1 * v1 + a2 * v2 + a3 * v3 + a4 * v4 + a5 * v5 + a6 * v6 + a7 * v7
    for k, total in enumerate((t0, t1, t2, t3, t4, t5, t6, t7)):
        own_out[k] += total
