"""The exact line search of Frank-Wolfe (Tajima §6.2) and of exact SDCA (Nakajima §5).

Both maximise, over η in [0, 1],

    slope·η − ½ curvature·η² − ½ ‖Π(origin + η·direction)‖²,

where Π sets each entry with a forbidden sign to zero. The last term is quadratic between the knots at which a
constrained entry crosses zero. `pieces` is a work array of shape (3, entries + 1). Its rows receive, for piece k, the
right end, Σ origin·direction and Σ direction², both sums over the entries that Π keeps there.
"""

import numpy as np

from signfit.jit import kernel

END, CROSS, SQUARE = 0, 1, 2


@kernel
def _crosses(start: float, step: float, sign: int) -> bool:
    stop = start + step
    return (sign != 0) & (((start > 0) & (stop < 0)) | ((start < 0) & (stop > 0)))


@kernel(fastmath={"reassoc", "contract"})
def _sums_at(origin: np.ndarray, direction: np.ndarray, signs: np.ndarray, eta: float) -> tuple[float, float]:
    cross = square = 0.0
    for h in range(origin.size):
        kept = direction[h] if signs[h] * (origin[h] + eta * direction[h]) >= 0 else 0.0
        cross += kept * origin[h]
        square += kept * kept
    return cross, square


@kernel
def _sift(keys: np.ndarray, entries: np.ndarray, root: int, count: int) -> None:
    key, entry = keys[root], entries[root]
    while 2 * root + 1 < count:
        child = 2 * root + 1
        if child + 1 < count and keys[child + 1] > keys[child]:
            child += 1
        if keys[child] <= key:
            break
        keys[root], entries[root] = keys[child], entries[child]
        root = child
    keys[root], entries[root] = key, entry


@kernel
def _sorted_knots(
    origin: np.ndarray, direction: np.ndarray, signs: np.ndarray, pieces: np.ndarray, sort_all: bool
) -> int:
    """Fill row END with the crossings in order, and row CROSS with the entry that crosses at each.

    With `sort_all`, the zeros outside (0, 1) are sorted too, and dropped afterwards.
    """
    knots, entries = pieces[END], pieces[CROSS]
    count = 0
    for h in range(origin.size):
        if (signs[h] != 0 and direction[h] != 0) if sort_all else _crosses(origin[h], direction[h], signs[h]):
            knots[count], entries[count] = -origin[h] / direction[h], h
            count += 1
    # A heapsort in place: np.argsort would allocate at every step, and takes seconds to compile.
    for root in range(count // 2 - 1, -1, -1):
        _sift(knots, entries, root, count)
    for last in range(count - 1, 0, -1):
        knots[0], knots[last] = knots[last], knots[0]
        entries[0], entries[last] = entries[last], entries[0]
        _sift(knots, entries, 0, last)
    inside = 0
    for k in range(count):
        h = int(entries[k])
        if _crosses(origin[h], direction[h], signs[h]):
            knots[inside], entries[inside] = knots[k], h
            inside += 1
    return inside


@kernel
def sweep_pieces(
    origin: np.ndarray, direction: np.ndarray, signs: np.ndarray, pieces: np.ndarray, sort_all: bool = False
) -> int:
    """Derive each piece from the one before, in O(d log d) (Nakajima §5.3). Return the number of pieces.

    The paper sorts the zeros of all constrained entries, as `sort_all` does. Only those inside (0, 1) need it.
    """
    crossings = _sorted_knots(origin, direction, signs, pieces, sort_all)
    cross, square = _sums_at(origin, direction, signs, 0.5 * pieces[END, 0] if crossings else 0.5)
    count, previous = 0, 0.0
    for k in range(crossings):
        knot, h = pieces[END, k], int(pieces[CROSS, k])
        if knot > previous:
            pieces[END, count], pieces[CROSS, count], pieces[SQUARE, count] = knot, cross, square
            count, previous = count + 1, knot
        entering = 1.0 if signs[h] * direction[h] > 0 else -1.0
        cross += entering * origin[h] * direction[h]
        square += entering * direction[h] ** 2
    pieces[END, count], pieces[CROSS, count], pieces[SQUARE, count] = 1.0, cross, square
    return count + 1


@kernel
def rescan_pieces(origin: np.ndarray, direction: np.ndarray, signs: np.ndarray, pieces: np.ndarray) -> int:
    """Sum each piece afresh, in O(d²) at worst (Nakajima §5.2). Return the number of pieces."""
    crossings = _sorted_knots(origin, direction, signs, pieces, np.bool_(False))
    pieces[END, crossings] = 1.0
    count, previous = 0, 0.0
    for k in range(crossings + 1):
        knot = pieces[END, k]
        if knot > previous:
            cross, square = _sums_at(origin, direction, signs, 0.5 * (previous + knot))
            pieces[END, count], pieces[CROSS, count], pieces[SQUARE, count] = knot, cross, square
            count, previous = count + 1, knot
    return count


@kernel
def best_step(pieces: np.ndarray, count: int, slope: float, curvature: float) -> float:
    """The maximiser. It lies in the first piece at whose right end the derivative is not positive."""
    left = 0.0
    for k in range(count):
        rise, bend = slope - pieces[CROSS, k], curvature + pieces[SQUARE, k]
        if rise <= bend * left:
            return left
        if rise < bend * pieces[END, k]:
            return rise / bend
        left = pieces[END, k]
    return 1.0
