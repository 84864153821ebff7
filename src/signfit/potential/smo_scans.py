"""The update of the gradient and the search for the worst violator, which every SMO step makes.

Nearly all variables are 0, and for those the gradient alone says whether they matter. So the search skips whole chunks
by their largest magnitude, and the few other variables are kept in a list.
"""

import numpy as np

from signfit.jit import kernel
from signfit.lanes import WIDTH, largest, load, multiply_add, raise_to_magnitude, spread, store
from signfit.potential.optimality import Penalty, violation

CHUNK = 8 * WIDTH


@kernel(fastmath={"contract"}, _nrt=False)
def move_gradient(
    gradient: np.ndarray, change: float, row: np.ndarray, other_change: float, other_row: np.ndarray, peaks: np.ndarray
) -> None:
    """gradient += other_change × other_row + change × row. `peaks` receives its largest magnitude in each chunk."""
    whole, factor, other_factor = len(gradient) // CHUNK, spread(change), spread(other_change)
    for chunk in range(whole):
        top = spread(0.0)
        for j in range(chunk * CHUNK, (chunk + 1) * CHUNK, WIDTH):
            moved = load(gradient, j)
            if other_change != 0:
                moved = multiply_add(other_factor, load(other_row, j), moved)
            moved = multiply_add(factor, load(row, j), moved)
            store(gradient, j, moved)
            top = raise_to_magnitude(top, moved)
        peaks[chunk] = largest(top)
    peak = 0.0
    for j in range(whole * CHUNK, len(gradient)):
        gradient[j] = gradient[j] + other_change * other_row[j] + change * row[j]
        peak = max(peak, abs(gradient[j]))
    peaks[whole] = peak


@kernel(_nrt=False)
def drop_zeros(support: np.ndarray, count: int, alpha: np.ndarray) -> int:
    """Keep those of support[:count] that are not 0, and return their number."""
    kept = 0
    for place in range(count):
        support[kept] = support[place]
        kept += alpha[support[place]] != 0
    return kept


@kernel(_nrt=False)
def worst_violator(
    alpha: np.ndarray, gradient: np.ndarray, penalty: Penalty, support: np.ndarray, peaks: np.ndarray
) -> tuple[int, float]:
    """A variable with the largest KKT violation, and that violation. `support` lists all that are not 0."""
    index, worst = 0, 0.0
    for j in support:
        rate = violation(alpha[j], gradient[j], penalty)
        if rate > worst:
            index, worst = int(np.int64(j)), rate
    for chunk in range(len(peaks)):
        if peaks[chunk] - penalty.epsilon > worst:
            for j in range(np.uint64(chunk * CHUNK), np.uint64(min((chunk + 1) * CHUNK, len(alpha)))):
                if abs(gradient[j]) - penalty.epsilon > worst and alpha[j] == 0:
                    index, worst = int(np.int64(j)), abs(gradient[j]) - penalty.epsilon
    return index, worst
