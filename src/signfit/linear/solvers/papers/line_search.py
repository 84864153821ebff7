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
# Runs of this many knots are sorted by insertion before any are merged.
_RUN = 8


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


@kernel(_nrt=False)
def _merge_runs(source: np.ndarray, target: np.ndarray, count: int, run: int) -> None:
    """Merge each two sorted runs of the first `count` columns, without a branch on the keys."""
    for start in range(0, count, 2 * run):
        middle, stop = np.uint64(min(start + run, count)), np.uint64(min(start + 2 * run, count))
        left, right, place, one = np.uint64(start), middle, np.uint64(start), np.uint64(1)
        while left < middle and right < stop:
            from_right = np.uint64(source[END, right] < source[END, left])
            taken = left + from_right * (right - left)
            target[END, place], target[CROSS, place] = source[END, taken], source[CROSS, taken]
            left, right, place = left + one - from_right, right + from_right, place + one
        for rest in range(left, middle) if left < middle else range(right, stop):
            target[END, place], target[CROSS, place] = source[END, rest], source[CROSS, rest]
            place += one


@kernel
def _sort(pieces: np.ndarray, count: int) -> np.ndarray:
    """An array with the first `count` columns of rows END and CROSS, in the order of END. It may be `pieces` itself.

    np.argsort would allocate for the fewest knots, and takes seconds to compile.
    """
    for k in range(1, count):
        knot, entry, place = pieces[END, k], pieces[CROSS, k], k
        while place % _RUN and pieces[END, place - 1] > knot:
            pieces[END, place], pieces[CROSS, place] = pieces[END, place - 1], pieces[CROSS, place - 1]
            place -= 1
        pieces[END, place], pieces[CROSS, place] = knot, entry
    if count > _RUN:
        spare, run = np.empty((2, count)), _RUN
        while run < count:
            _merge_runs(pieces, spare, count, np.int64(run))
            pieces, spare, run = spare, pieces, 2 * run
    return pieces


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
    ordered = _sort(pieces, np.int64(count))
    inside = 0
    for k in range(count):
        h = int(ordered[CROSS, k])
        if _crosses(origin[h], direction[h], signs[h]):
            knots[inside], entries[inside] = ordered[END, k], h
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
