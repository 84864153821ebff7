"""The design of an RBF kernel, from half of its matrix or less. Reading that matrix is most of a fit's time."""

import numpy as np

from signfit.potential.design import StoredDesign
from signfit.potential.symmetric_band import ROWS_AT_ONCE, add_moments, add_product, empty_band, read_row

# exp(−40) is 4e-18, which is lost in rounding beside the 1 that every column holds.
_NEGLIGIBLE_EXPONENT = 40.0
# Centring after a product magnifies its rounding errors by up to mean² / variance of a column.
_MOST_MAGNIFICATION = 16.0
# With many features the matrix product dominates, and it runs faster on a taller strip.
_FEWEST_ROWS, _MOST_ROWS = 16, 256


def suits_raw_values(means: np.ndarray, variances: np.ndarray) -> bool:
    """Whether columns with these moments may be centred after each product rather than before."""
    return bool(np.all(means**2 < _MOST_MAGNIFICATION * variances))


class RbfDesign(StoredDesign):
    """Holds the raw, symmetric matrix, and lays out a normalised column when it is first asked for.

    Inside, the samples are sorted by their widest feature. Where the kernel is narrow beside that feature's range,
    all but a band of the matrix is then negligible. Use the design only if `is_accurate`.
    """

    def __init__(self, samples: np.ndarray, gamma: float, memory_limit: float) -> None:
        size = self.n_samples = self.n_columns = len(samples)
        self.memory_limit = memory_limit
        # Far from the origin, ‖a‖² + ‖b‖² − 2ab would lose the distance to cancellation.
        points = (samples - samples.mean(axis=0, dtype=np.float64)) * np.sqrt(gamma)
        widest = int(np.einsum("ij,ij->j", points, points).argmax())
        self._order = np.argsort(points[:, widest], kind="stable")
        self._ranks = np.argsort(self._order)
        sums, squares = self._fill_band(points[self._order], widest)

        self.means = sums[self._ranks] / size
        variances = squares[self._ranks] / size - self.means**2
        self.is_accurate = suits_raw_values(self.means, variances)
        self.scales = (size * variances) ** -0.5 if self.is_accurate else np.zeros(size)
        self._columns, self._places, self._n_stored = np.empty((0, size)), np.full(size, -1), 0

    def _fill_band(self, points: np.ndarray, widest: int) -> np.ndarray:
        """Return each row's sum and sum of squares."""
        size, n_features = points.shape
        height = min(max(n_features, _FEWEST_ROWS), _MOST_ROWS) // ROWS_AT_ONCE * ROWS_AT_ONCE
        positions = points[:, widest]
        self._band = empty_band(np.searchsorted(positions, positions + np.sqrt(_NEGLIGIBLE_EXPONENT), "right"), height)
        # With these two more features, one matrix product gives the exponents.
        norms, ones = -np.einsum("ij,ij->i", points, points), np.ones(size)
        left, right = np.column_stack([2 * points, norms, ones]), np.column_stack([points, ones, norms])
        moments = np.zeros((2, size))
        for start, strip in self._band.strips():
            np.matmul(left[start : start + height], right[start : start + strip.shape[1]].T, out=strip)
            # The floor also keeps products of two values from underflowing, which is slow.
            np.exp(np.clip(strip, -_NEGLIGIBLE_EXPONENT, 0.0, out=strip), out=strip)
            add_moments(strip, moments[0, start:], moments[1, start:])
        return moments

    def _correlate_sorted(self, vector: np.ndarray, first: int, stop: int) -> np.ndarray:
        """Kᵀ vector, for a vector in the band's order that is zero outside [first, stop)."""
        product = np.zeros(self.n_samples)
        add_product(self._band, vector, first, stop, product)
        return (product[self._ranks] - self.means * vector.sum()) * self.scales

    def correlate(self, vector: np.ndarray) -> np.ndarray:
        return self._correlate_sorted(vector[self._order], 0, self.n_samples)

    def gram_row(self, index: int) -> np.ndarray:
        # K's columns sum to zero, so the other factor need not be centred, and is zero outside its band.
        raw = np.empty(self.n_samples)
        first, stop = read_row(self._band, self._ranks[index], raw)
        return self._correlate_sorted(raw, first, stop) * self.scales[index]

    def stored(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if len(self._columns) == 0 and len(indices):
            # Only the rows that are written take up memory.
            self._columns = np.empty((self.n_columns, self.n_samples))
        raw = np.empty(self.n_samples)
        for index in np.unique(indices[self._places[indices] < 0]):
            read_row(self._band, self._ranks[index], raw)
            column = np.subtract(raw[self._ranks], self.means[index], out=self._columns[self._n_stored])
            column *= self.scales[index]
            self._places[index] = self._n_stored
            self._n_stored += 1
        return self._columns, self._places[indices]
