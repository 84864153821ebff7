"""Both solvers and the certificate against cvxpy and scikit-learn's lasso."""

from functools import cache
from itertools import product

import cvxpy as cp
import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso
from sklearn.metrics.pairwise import rbf_kernel

from signfit.potential import cholesky
from signfit.potential.design import dyadic_design
from signfit.potential.gram import GramCache
from signfit.potential.optimality import Penalty
from signfit.potential.path import epsilon_path
from signfit.potential.problem import Problem, certify
from signfit.potential.smo import Variant, solve_smo
from signfit.potential.smo_pairs import Variable, pair_minimum
from signfit.potential.working_set import solve_working_set

SHAPES = ["tall", "wide", "duplicates", "constant", "indefinite"]
SETTINGS = [(0.3, np.inf), (0.02, 100.0), (0.1, 0.4), (0.0, 0.4), (0.0, 1000.0), (0.0, np.inf)]
VARIANTS = [Variant(*switches) for switches in product([True, False], repeat=3)]


def normalised(matrix):
    centred = matrix - matrix.mean(axis=0)
    norms = np.linalg.norm(centred, axis=0)
    return centred / np.where(norms > 1e-12, norms, np.inf)


def objective(matrix, target, alpha, epsilon):
    return 0.5 * np.sum((target - target.mean() - normalised(matrix) @ alpha) ** 2) + epsilon * np.abs(alpha).sum()


def example(shape):
    rng = np.random.default_rng(SHAPES.index(shape))
    matrix = rng.normal(size=(15, 40) if shape == "wide" else (40, 12))
    if shape == "duplicates":
        matrix[:, 6:9] = matrix[:, :3] * [1, -2, 1] + [0, 0, 5]
        matrix[:, 9] = matrix[:, 3] + matrix[:, 4]
    if shape == "constant":
        matrix[:, [0, 5]] = [0.1, 0.0]
    if shape == "indefinite":
        matrix = np.sin(matrix @ matrix.T)
    return matrix, matrix[:, :4].sum(axis=1) + rng.normal(size=len(matrix)) + 3


def cvxpy_optimum(matrix, target, epsilon, C):
    alpha = cp.Variable(matrix.shape[1])
    value = 0.5 * cp.sum_squares(target - target.mean() - normalised(matrix) @ alpha) + epsilon * cp.norm1(alpha)
    cp.Problem(cp.Minimize(value), [cp.abs(alpha) <= C] if np.isfinite(C) else []).solve(cp.CLARABEL)
    return objective(matrix, target, np.clip(alpha.value, -C, C), epsilon)


@cache
def reference(shape, epsilon, C):
    return cvxpy_optimum(*example(shape), epsilon, C)


@pytest.mark.parametrize("solver", ["auto", "smo"])
@pytest.mark.parametrize(("epsilon", "C"), SETTINGS)
@pytest.mark.parametrize("shape", SHAPES)
def test_solvers_reach_the_optimum_of_cvxpy(shape, epsilon, C, solver):
    matrix, target = example(shape)
    problem = Problem(dyadic_design(matrix), target, epsilon, C)
    solution = solve_working_set(problem, 1e-9, 100) if solver == "auto" else solve_smo(problem, Variant(), 1e-9, 1000)
    reached = objective(matrix, target, solution.alpha, epsilon)
    assert solution.certificate.gap <= 1e-9
    assert reached == pytest.approx(solution.certificate.objective, abs=1e-12)
    assert reached == pytest.approx(reference(shape, epsilon, C), rel=1e-6, abs=1e-7)
    assert reached <= reference(shape, epsilon, C) * (1 + 1e-9) + 1e-15
    assert np.abs(solution.alpha).max() <= C
    if C < 1:
        assert np.any(np.abs(solution.alpha) == C)
    if shape == "constant":
        assert not solution.alpha[[0, 5]].any()


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
@pytest.mark.parametrize(("epsilon", "C"), [(0.3, np.inf), (0.1, 0.4), (0.0, 0.4)])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_smo_variant_converges(shape, epsilon, C, variant):
    matrix, target = example(shape)
    solution = solve_smo(Problem(dyadic_design(matrix), target, epsilon, C), variant, 1e-7, 10_000)
    assert solution.certificate.gap <= 1e-7
    assert objective(matrix, target, solution.alpha, epsilon) == pytest.approx(reference(shape, epsilon, C), rel=1e-6)


@pytest.mark.parametrize(("epsilon", "C"), SETTINGS)
@pytest.mark.parametrize("shape", ["tall", "duplicates", "wide"])
def test_the_gap_bounds_the_suboptimality_of_any_feasible_point(shape, epsilon, C):
    matrix, target = example(shape)
    problem = Problem(dyadic_design(matrix), target, epsilon, C)
    best = solve_working_set(problem, 1e-9, 100).alpha
    rng = np.random.default_rng(0)
    for size in (1e-3, 1e-2, 0.1, 1.0, 10.0):
        alpha = np.clip(best + size * rng.normal(size=len(best)) * (rng.random(len(best)) < 0.5), -C, C)
        value = objective(matrix, target, alpha, epsilon)
        assert (value - reference(shape, epsilon, C)) / value - 1e-12 <= certify(problem, alpha).gap <= 1


def test_a_point_outside_the_box_gets_no_certificate():
    matrix, target = example("tall")
    with pytest.raises(ValueError, match="outside the box"):
        certify(Problem(dyadic_design(matrix), target, 0.1, 1.0), np.full(12, 1.5))


def smooth_kernel(n):
    rng = np.random.default_rng(1)
    samples = rng.uniform(-1, 1, size=(n, 2))
    return rbf_kernel(samples, gamma=1.0), np.sin(4 * samples[:, 0]) * samples[:, 1] + 0.1 * rng.normal(size=n)


@pytest.mark.parametrize("C", [np.inf, 5.0])
def test_an_ill_conditioned_kernel(C):
    matrix, target = smooth_kernel(150)
    problem = Problem(dyadic_design(matrix), target, 1e-3, C)
    for solution in (solve_working_set(problem, 1e-9, 100), solve_smo(problem, Variant(), 1e-9, 1000)):
        assert solution.certificate.gap <= 1e-9
        assert solution.certificate.objective == pytest.approx(cvxpy_optimum(matrix, target, 1e-3, C), rel=1e-6)


def test_each_switch_of_smo_has_its_effect_and_rows_are_counted(monkeypatch):
    matrix, target = smooth_kernel(300)
    problem = Problem(dyadic_design(matrix), target, 0.01)
    taken = []
    take = problem.design.take
    monkeypatch.setattr(problem.design, "take", lambda indices: taken.extend(indices) or take(indices))
    full = solve_smo(problem, Variant(), None, 10_000)
    assert np.count_nonzero(full.alpha) <= full.q_rows == len(taken) == len(set(taken)) < 300

    def solve(*switches):
        return solve_smo(problem, Variant(*switches), None, 10_000)

    assert solve(True, True, False).q_rows > full.q_rows
    assert solve(False, False, True).steps > solve(True, False, True).steps > full.steps


@pytest.mark.parametrize(("shared", "C"), [(0.0, np.inf), (0.0, 1.0), (5.0, np.inf)])
def test_large_supports(shared, C):
    rng = np.random.default_rng(2)
    matrix = rng.normal(size=(700, 600)) + shared * rng.normal(size=(700, 1))
    target = normalised(matrix) @ rng.normal(size=600) + 0.1 * rng.normal(size=700)
    epsilon = 0.05 / (1 + shared**2)
    solution = solve_working_set(Problem(dyadic_design(matrix), target, epsilon, C), 1e-10, 100)
    assert solution.certificate.gap <= 1e-10
    assert np.count_nonzero(solution.alpha) > 400
    if shared == 0 and np.isinf(C):
        lasso = Lasso(epsilon / 700, tol=1e-13, max_iter=10_000).fit(normalised(matrix), target)
        np.testing.assert_allclose(solution.alpha, lasso.coef_, atol=1e-6)


@pytest.mark.parametrize("seed", range(25))
def test_the_solvers_agree_on_random_degenerate_problems(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-1, 2, size=(rng.integers(2, 25), rng.integers(1, 50))).astype(float)
    target = rng.integers(0, 3, size=len(matrix)).astype(float)
    problem = Problem(dyadic_design(matrix), target, rng.choice([0, 1e-3, 0.2]), rng.choice([0.05, 1, np.inf]))
    first, second = solve_working_set(problem, 1e-8, 100), solve_smo(problem, Variant(), 1e-8, 10_000)
    assert max(first.certificate.gap, second.certificate.gap) <= 1e-8
    assert first.certificate.objective == pytest.approx(second.certificate.objective, rel=2e-8, abs=1e-18)


def test_the_dual_step_is_the_minimum_over_its_box():
    rng = np.random.default_rng(3)
    for _ in range(300):
        q, epsilon = rng.choice([rng.uniform(-1, 1), 1.0, -1.0]), rng.choice([0.0, 0.3])
        alpha = rng.choice([0.0, 1.0, -1.0, rng.uniform(-1, 1)], size=2)
        gradient = rng.normal(size=2)
        gram = np.array([[1, q], [q, 1]])

        def value(point, alpha=alpha, gradient=gradient, gram=gram, epsilon=epsilon):
            return (point - alpha) @ (gram @ (point - alpha) / 2 + gradient) + epsilon * np.abs(point).sum()

        sides_i, sides_k = [np.sign(alpha[0] or -gradient[0])], [np.sign(alpha[1])] if alpha[1] else [-1, 1]
        best = min(
            optimize.minimize(lambda z, sides=sides: value(z * sides), [0.5, 0.5], bounds=[(0, 1)] * 2, tol=1e-12).fun
            for sides in map(np.array, product(sides_i, sides_k))
        )
        step = np.array(pair_minimum(*map(Variable, alpha, gradient), q, Penalty(epsilon, 1.0)))
        assert np.abs(step).max() <= 1
        assert value(step) == pytest.approx(best, abs=1e-6)


def test_the_cholesky_factor_follows_its_variables():
    columns = normalised(np.random.default_rng(4).normal(size=(30, 9)))
    gram = columns.T @ columns
    factor = cholesky.factorise(gram[:8, :8], 9)
    cholesky.remove(factor, 8, 2, np.empty(9))
    kept = [0, 1, 3, 4, 5, 6, 7, 8]
    cholesky.append(factor, 7, gram[8, kept], gram[8, 8])
    vector = np.arange(8.0)
    cholesky.solve(factor, 8, vector)
    np.testing.assert_allclose(gram[np.ix_(kept, kept)] @ vector, np.arange(8.0), atol=1e-10)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_designs_and_gram_blocks_equal_the_explicit_matrix(container):
    rng = np.random.default_rng(5)
    matrix = rng.normal(size=(30, 70)) * (rng.random((30, 70)) < 0.3)
    matrix[:, 0], matrix[:, 1], matrix[:, 2] = 0.0, 0.3, 2**30 + np.arange(30)
    expected = normalised(matrix)
    matrix[:, 3] *= 1e200
    matrix[:, 4] *= 1e-200
    design = dyadic_design(container(matrix))
    vector, alpha = rng.normal(size=30), rng.normal(size=70)
    np.testing.assert_allclose(design.correlate(vector), vector @ expected, atol=1e-12)
    np.testing.assert_allclose(design.combine(alpha), expected @ alpha, atol=1e-12)
    np.testing.assert_allclose(design.take(np.arange(70)), expected.T, atol=1e-12)
    blocks = GramCache(design)
    for _ in range(12):
        wanted = np.sort(rng.choice(70, 20, replace=False))
        order, gram = blocks.block(wanted)
        assert sorted(order) == list(wanted)
        np.testing.assert_allclose(gram, expected[:, order].T @ expected[:, order], atol=1e-12)


def test_the_path_equals_separate_lasso_fits():
    rng = np.random.default_rng(6)
    matrix = rng.normal(size=(60, 80)) * rng.uniform(0.1, 10, 80) + 4
    labels = np.sign(rng.normal(size=(60, 3)))
    path = epsilon_path(matrix, labels, [0.2, 1.0, 0.5], tol=1e-10)
    assert path.gaps.max() <= 1e-10
    assert not path.support_counts[:, 1].any()
    for task, position in product(range(3), (0, 2)):
        lasso = Lasso(path.epsilons[task, position] / 60, tol=1e-13).fit(normalised(matrix), labels[:, task])
        scores = matrix @ path.weights[task, position] + path.intercepts[task, position]
        np.testing.assert_allclose(scores, lasso.predict(normalised(matrix)), atol=1e-8)
        assert path.support_counts[task, position] == np.count_nonzero(lasso.coef_) > 0


def test_the_path_refuses_bad_input_and_warns_when_it_stops_early():
    matrix, target = smooth_kernel(300)
    with pytest.raises(ValueError, match="fractions"):
        epsilon_path(matrix, target, [2.0])
    with pytest.raises(ValueError, match="300 rows"):
        epsilon_path(matrix, target[1:], [0.5])
    with pytest.warns(ConvergenceWarning, match="1 of 1 fits"):
        epsilon_path(matrix, target, [1e-4], tol=1e-9, max_iter=1)


@pytest.mark.parametrize("variant", [variant for variant in VARIANTS if variant.block_steps], ids=str)
@pytest.mark.parametrize(("epsilon", "C"), [(0.3, np.inf), (0.1, 0.4), (0.0, 0.4)])
@pytest.mark.parametrize("shape", SHAPES)
def test_blocks_of_the_changed_multipliers_converge(shape, epsilon, C, variant):
    matrix, target = example(shape)
    solution = solve_smo(Problem(dyadic_design(matrix), target, epsilon, C), variant, 1e-7, 10_000, blocks="changed")
    assert solution.certificate.gap <= 1e-7 and np.abs(solution.alpha).max() <= C
    assert objective(matrix, target, solution.alpha, epsilon) == pytest.approx(reference(shape, epsilon, C), rel=1e-6)


def test_blocks_of_the_changed_multipliers_save_steps_and_are_not_the_free_ones():
    matrix, target = smooth_kernel(300)
    problem = Problem(dyadic_design(matrix), target, 0.01)
    changed, free, none = (
        solve_smo(problem, Variant(block_steps=on), None, 10_000, blocks=blocks).steps
        for on, blocks in ((True, "changed"), (True, "free"), (False, "changed"))
    )
    assert free != changed < none


def test_the_batch_of_paths_equals_separate_lasso_fits_without_the_general_solver(monkeypatch):
    monkeypatch.setattr("signfit.potential.path.solve_working_set", lambda *_: pytest.fail("the batch fell back"))
    rng, fractions = np.random.default_rng(7), [0.05, 0.4, 0.01]
    matrix = rng.normal(size=(260, 210)) + rng.normal(size=(260, 1))
    matrix[:, :10] = matrix[:, 10:20] + 0.02 * rng.normal(size=(260, 10))
    matrix = matrix * rng.uniform(0.1, 10, 210) + 4
    labels = np.sign(normalised(matrix)[:, :20] @ rng.normal(size=(20, 4)) + 0.2 * rng.normal(size=(260, 4)))
    path, columns = epsilon_path(matrix, labels, fractions), normalised(matrix)
    assert path.gaps.max() <= 1e-3
    for (task, position), gap in np.ndenumerate(path.gaps):
        y, weights = labels[:, task], path.weights[task, position]
        epsilon = fractions[position] * np.abs(columns.T @ y).max()
        lasso = Lasso(epsilon / 260, tol=1e-8, max_iter=10**6, precompute=True).fit(columns, y)
        residuals = y - matrix @ weights - path.intercepts[task, position]
        reached = residuals @ residuals / 2 + epsilon * np.abs(weights) @ (np.sqrt(260) * matrix.std(axis=0))
        assert -1e-6 <= 1 - objective(matrix, y, lasso.coef_, epsilon) / reached <= gap + 1e-9
