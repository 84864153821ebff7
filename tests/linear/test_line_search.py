import numpy as np
import pytest

from signfit.linear.solvers.papers.line_search import CROSS, END, SQUARE, best_step, rescan_pieces, sweep_pieces

both = pytest.mark.parametrize("build", [sweep_pieces, rescan_pieces])

# Nakajima's §5.1.
ORIGIN, DIRECTION, SIGNS = np.array([0.5, 0.75, -0.5]), np.array([0.5, -1.0, 1.0]), np.ones(3, np.int8)


def pieces_of(build, origin=ORIGIN, direction=DIRECTION, signs=SIGNS):
    pieces = np.empty((3, len(origin) + 1))
    return pieces, build(origin, direction, signs, pieces)


def objective(etas, origin, direction, signs, slope, curvature):
    points = origin + np.multiply.outer(etas, direction)
    # π adds the violation; as printed, it subtracts it and the result still breaks the sign.
    projected = points + signs * np.maximum(0, -signs * points)
    return slope * etas - 0.5 * curvature * etas**2 - 0.5 * (projected**2).sum(axis=-1)


@both
def test_nakajimas_worked_example(build):
    pieces, count = pieces_of(build)
    assert count == 3
    assert pieces[END, :count].tolist() == [0.5, 0.75, 1.0]
    for k, kept in enumerate(([0, 1], [0, 1, 2], [0, 2])):
        assert pieces[CROSS, k] == ORIGIN[kept] @ DIRECTION[kept]
        assert pieces[SQUARE, k] == DIRECTION[kept] @ DIRECTION[kept]


def test_an_entering_coordinate_lowers_a_k():
    """Eq. 23 as printed raises it, against eq. 22."""
    pieces, _ = pieces_of(sweep_pieces)
    a = -0.5 * pieces[SQUARE]
    assert a[1] == a[0] - 0.5 * DIRECTION[2] ** 2


def test_pieces_need_their_constants():
    """Without them, as in eq. 21, the function would jump at a knot."""
    pieces, _ = pieces_of(sweep_pieces)
    left, right = -pieces[CROSS, :2] * 0.5 - 0.5 * pieces[SQUARE, :2] * 0.5**2
    assert right - left == 0.5 * ORIGIN[2] ** 2


@both
def test_the_ends(build):
    """A falling start gives 0 and a rising end gives 1; Tajima's Figure 2 swaps the two."""
    pieces, count = pieces_of(build)
    assert best_step(pieces, count, -5.0, 0.0) == 0
    assert best_step(pieces, count, 5.0, 0.0) == 1


@both
def test_beats_a_fine_grid(build):
    rng, grid, inside = np.random.default_rng(0), np.linspace(0, 1, 501), 0
    for trial in range(300):
        d = rng.integers(1, 30)
        # Small integers give shared knots, zero starts, and knots at both ends.
        origin, direction = rng.integers(-3, 4, (2, d)).astype(float) if trial % 2 else rng.normal(size=(2, d))
        signs = rng.integers(-1, 2, d).astype(np.int8)
        line = (origin, direction, signs, rng.normal() * d / 2, rng.choice([0.0, 2.0]))
        pieces, count = pieces_of(build, origin, direction, signs)
        eta = np.float64(best_step(pieces, count, *line[3:]))
        assert objective(eta, *line) >= objective(grid, *line).max() - 1e-10
        inside += count > 2 and 0 < eta < 1
    assert inside > 50


def test_sorting_all_zeros_gives_the_same_pieces():
    rng, counts = np.random.default_rng(1), []
    for trial in range(200):
        d = rng.integers(1, 30)
        origin, direction = rng.integers(-3, 4, (2, d)).astype(float) if trial % 2 else rng.normal(size=(2, d))
        line = origin, direction, rng.integers(-1, 2, d).astype(np.int8)
        pieces, count = pieces_of(lambda *arguments: sweep_pieces(*arguments, True), *line)
        expected, expected_count = pieces_of(rescan_pieces, *line)
        np.testing.assert_allclose(pieces[:, :count], expected[:, :expected_count], atol=1e-12)
        counts.append(count)
    assert min(counts) == 1 and max(counts) > 5


@pytest.mark.parametrize("count", [1, 8, 9, 16, 17, 100, 1000])
def test_the_knots_come_in_order(count):
    knots = np.random.default_rng(count).uniform(0.01, 0.99, count)
    pieces, found = pieces_of(sweep_pieces, -knots, np.ones(count), np.ones(count, np.int8))
    assert pieces[END, :found].tolist() == [*np.sort(knots), 1.0]
    np.testing.assert_allclose(pieces[CROSS, 1:found], -np.sort(knots).cumsum())
