import cvxpy as cp
import numpy as np
import pytest

from signfit.pairwise import grid
from signfit.pairwise.grid import fit_grid, fit_signed_grid


def log_scores(seed, n=70):
    """Like log alignment scores: a large mean, a heavy diagonal and two loose families."""
    random = np.random.default_rng(seed)
    labels = np.where(np.arange(n) < n // 3, 1.0, -1.0)
    noise = random.normal(size=(n, n)) * 0.2
    return 3.5 + noise + noise.T + 0.1 * np.outer(labels, labels) + 2 * np.eye(n), labels


def objective(X, y, C, w):
    return 0.5 * w @ w + C * np.maximum(1 - y * (X @ w), 0).sum()


def optimum(X, y, C, constrained):
    w = cp.Variable(len(y))
    loss = cp.sum(cp.pos(1 - cp.multiply(y, X @ w)))
    problem = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * loss), [cp.multiply(y, w) >= 0] * constrained)
    return problem.solve(cp.CLARABEL)


@pytest.fixture
def admm_alone(monkeypatch):
    monkeypatch.setattr(grid, "solve", lambda *_, **__: pytest.fail("ADMM needed the general solver"))


def check(X, labels, Cs, tol):
    fits = fit_grid(X, np.array([labels, labels]), [False, True], Cs, tol)
    assert np.all(fits.weights[1] * labels >= 0)
    for (row, step), gap in np.ndenumerate(fits.gaps):
        reached = objective(X, labels, Cs[step], fits.weights[row, step])
        assert gap <= tol
        assert -1e-6 <= 1 - optimum(X, labels, Cs[step], row) / reached <= gap + 1e-7
    return fits


@pytest.mark.parametrize(("seed", "tol"), [(0, 1e-3), (1, 1e-3), (2, 1e-5)])
def test_gaps_bound_the_distance_from_cvxpy(admm_alone, seed, tol):
    check(*log_scores(seed), [100, 0.01, 1e4, 1], tol)


def test_asymmetric_scores(admm_alone):
    X, labels = log_scores(3, n=61)
    check(X + np.random.default_rng(0).normal(size=X.shape) * 0.1, labels, [0.1, 10], 1e-3)


def test_twins_with_opposite_labels_do_not_blur_the_weights(admm_alone):
    X, labels = log_scores(4)
    X[-1] = X[0]
    X[:, -1] = X[:, 0]
    fits = check(X, labels, [1e3, 1e5], 1e-3)
    # The twins' fixed loss makes a relative gap of 1e-3 lax, yet both fits should be near the same hard-margin model.
    assert np.linalg.norm(fits.weights[:, 0] - fits.weights[:, 1]) < 0.02 * np.linalg.norm(fits.weights[:, 0])


@pytest.mark.parametrize("n", [8, 60])
def test_small_and_low_rank_matrices(n):
    points = np.random.default_rng(0).normal(size=(n, 2))
    check(points @ points.T, np.where(points[:, 0] + np.sin(9 * points[:, 1]) > 0, 1.0, -1.0), [1, 100], 1e-3)


def test_zero_matrix_gives_zero_weights():
    fits = fit_grid(np.zeros((60, 60)), np.resize([1, -1], (1, 60)), [True], [1.0])
    assert not fits.weights.any()
    assert fits.gaps.max() <= 1e-3


def test_refuses_labels_other_than_plus_and_minus_one():
    with pytest.raises(ValueError, match=r"-1 or \+1"):
        fit_grid(np.eye(2), [[0, 1]], [True], [1.0])


def test_nearly_equal_items_with_opposite_labels_need_no_fallback(monkeypatch):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(120, 30))
    points[1] = points[0] + 0.1 * rng.normal(size=30)
    X = np.exp(-np.square(points[:, None] - points).sum(axis=2) / 10)
    labels = rng.choice([-1, 1], 120)
    labels[:2] = 1, -1
    monkeypatch.delattr("signfit.pairwise.grid.solve")
    assert fit_grid(X, [labels, labels], [False, True], [1, 1e4]).gaps.max() <= 1e-3


@pytest.mark.parametrize(("shape", "Cs"), [((55, 90), [10, 0.1]), ((90, 55), [1, 0.1])])
def test_a_rectangular_matrix_with_some_free_signs(admm_alone, shape, Cs):
    rng = np.random.default_rng(0)
    X = 1 + rng.normal(size=shape)
    labels, signs = rng.choice([-1.0, 1.0], (2, shape[0])), rng.choice([-1.0, 0.0, 1.0], (2, shape[1]))
    fits = fit_signed_grid(X, labels, signs, Cs, 1e-3)
    assert (fits.weights * signs[:, None] >= 0).all()
    for (row, step), gap in np.ndenumerate(fits.gaps):
        w = cp.Variable(shape[1])
        value = cp.sum_squares(w) / 2 + Cs[step] * cp.sum(cp.pos(1 - cp.multiply(labels[row], X @ w)))
        best = cp.Problem(cp.Minimize(value), [cp.multiply(signs[row], w) >= 0]).solve(cp.CLARABEL)
        assert gap <= 1e-3
        assert -1e-6 <= 1 - best / objective(X, labels[row], Cs[step], fits.weights[row, step]) <= gap + 1e-7


@pytest.mark.parametrize("scale", [1e-25, 1e12, 1e20])
def test_scores_at_the_ends_of_single_precision_are_certified(scale):
    random = np.random.default_rng(0)
    half, labels = random.random((70, 70)), random.choice([-1, 1], (2, 70))
    assert fit_grid(scale * (half + half.T + 5 * np.eye(70)), labels, [False, True], [0.01, 1e4]).gaps.max() <= 1e-3
