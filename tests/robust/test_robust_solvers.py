import cvxpy as cp
import numpy as np
import pytest
from robust_reference import full_coef, primal_optimum, random_stack
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from signfit.robust.certificate import best_intercept, certify
from signfit.robust.classifier import RobustKernelSVC
from signfit.robust.kernel_set import KernelSet
from signfit.robust.problem import Problem
from signfit.robust.projection import project_unit_ball, project_zero_sum
from signfit.robust.solvers.fss import printed_steps
from signfit.robust.synthetic import synthetic_problem


@pytest.mark.parametrize("solver", ["auto", "fss", "socp"])
@pytest.mark.parametrize(("p", "kappa"), [(1, 2.0), (1.5, 0.3), (2, 1.0), (2, 4.0), (4, 0.5), (np.inf, 0.5)])
def test_every_solver_agrees_with_a_primal_model(solver, p, kappa):
    stack, labels = random_stack(1)
    model = RobustKernelSVC(kappa, p, 0.7, solver=solver, tol=1e-5).fit(stack, labels)
    optimum = primal_optimum(stack, labels, kappa, p, 0.7)
    assert model.duality_gap_ <= 1e-5
    assert -1e-7 <= 1 - optimum / model.objective_ <= model.duality_gap_ + 1e-7
    assert model.eta_.min() >= 0
    assert np.linalg.norm(model.eta_, p) == pytest.approx(kappa, rel=1e-3)


@pytest.mark.parametrize("seed", range(60))
def test_auto_returns_a_feasible_model_with_the_stated_objective(seed):
    rng = np.random.default_rng(seed)
    n, kind = rng.choice([4, 20, 60, 120]), rng.choice(["linear", "mixed", "gaussian"])
    stack, labels = random_stack(seed, n, rng.integers(1, 8), kind, overlap=rng.choice([0, 1, 5]))
    if seed % 5 == 0:
        copies = rng.integers(n, size=n)
        stack = stack[np.ix_(copies, copies)]
    if seed % 7 == 0:
        stack[:, :, seed % 2] = 0
    C, p, kappa = 10 ** rng.uniform(-2, 3), rng.choice([1, 1.05, 2, 3, 50]), rng.choice([0.1, 1, 5])
    model = RobustKernelSVC(kappa, p, C, tol=1e-6).fit(stack, labels)

    coef, effective = full_coef(model), stack @ model.kernel_weights_
    hinge = np.maximum(1 - labels * model.decision_function(stack), 0).sum()
    assert model.objective_ == pytest.approx(coef @ effective @ coef / 2 + C * hinge, rel=1e-8)
    assert 0 <= (labels * coef).min() <= (labels * coef).max() <= C
    assert abs(coef.sum()) <= 1e-12 * np.abs(coef).sum()
    forms = np.einsum("i,ijk,j->k", coef, stack, coef).clip(0)
    worst = forms[0] + kappa * np.linalg.norm(forms[1:], np.inf if p == 1 else p / (p - 1))
    assert labels @ coef - worst / 2 == pytest.approx(model.objective_, rel=2e-6)


@pytest.mark.parametrize("solver", ["auto", "fss", "socp"])
@pytest.mark.parametrize("C", [0.001, 1.0])
def test_without_uncertainty_it_is_an_ordinary_svm(solver, C):
    stack, labels = random_stack(2, 60, kind="gaussian")
    model = RobustKernelSVC(0, C=C, solver=solver, tol=1e-8).fit(stack, labels)
    peer = SVC(kernel="precomputed", C=C, tol=1e-10).fit(stack[:, :, 0], labels)
    np.testing.assert_allclose(model.decision_function(stack), peer.decision_function(stack[:, :, 0]), atol=1e-4)
    assert not model.eta_.any()
    if solver == "auto":
        np.testing.assert_allclose(full_coef(model), full_coef(peer), atol=1e-4 * C)


def test_a_kernel_of_low_rank_with_a_huge_cost_is_solved():
    stack, labels = random_stack(3, 150, 2, "linear", overlap=3)
    model = RobustKernelSVC(C=1e5, tol=1e-6).fit(stack, labels)
    assert model.objective_ == pytest.approx(primal_optimum(stack, labels, 1, 2, 1e5), rel=1e-5)


@pytest.mark.parametrize("solver", ["auto", "fss", "socp"])
def test_multipliers_far_below_the_cost_are_certified(solver):
    kernels, labels, _ = synthetic_problem(20, 4, "gaussian", np.random.default_rng(0), (60, 60))
    model = RobustKernelSVC(C=100, solver=solver, tol=1e-5).fit(kernels.to_stack(), labels)
    assert np.abs(model.dual_coef_).max() < 1e-3
    assert model.duality_gap_ <= 1e-5


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
def test_the_bounds_enclose_the_optimum_at_any_point(p):
    stack, labels = random_stack(4, kind="gaussian")
    problem = Problem(KernelSet.from_stack(stack), labels.astype(float), 2.0, 1.5, float(p))
    optimum, rng = primal_optimum(stack, labels, 1.5, p, 2.0), np.random.default_rng(0)
    model = RobustKernelSVC(1.5, p, 2.0).fit(stack, labels)
    for noise in np.geomspace(1e-4, 10, 60):
        coef, eta = full_coef(model), model.eta_
        found = certify(problem, coef + noise * rng.normal(size=len(coef)), eta + noise * rng.normal(size=len(eta)))
        assert found.lower <= optimum * (1 + 1e-7)
        assert found.upper >= optimum * (1 - 1e-7)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"max_iter": 2}, "Raise max_iter"),
        ({"solver": "fss", "max_iter": 10}, "raise max_iter"),
        ({"solver": "socp", "max_iter": 3}, "solver='auto'"),
        ({"solver": "fss", "fss_steps": "printed", "max_iter": 200}, "fss_steps='adaptive'"),
    ],
)
def test_an_early_stop_warns_and_its_gap_still_holds(options, remedy):
    stack, labels = random_stack(1)
    with pytest.warns(ConvergenceWarning, match=f"duality gap of .* above tol=0.0001.*{remedy}"):
        model = RobustKernelSVC(**options).fit(stack, labels)
    assert 0 < 1 - primal_optimum(stack, labels, 1, 2, 1) / model.objective_ <= model.duality_gap_
    assert model.n_iter_ <= options["max_iter"]


def test_the_intercept_lies_midway_between_the_middle_kinks():
    rng = np.random.default_rng(0)
    for n in range(2, 200):
        positives = rng.integers(1, n)
        labels, scores = rng.permutation(np.where(np.arange(n) < positives, 1.0, -1.0)), rng.normal(size=n).round(n % 3)
        intercept, loss = best_intercept(scores, 2.0, labels)
        assert intercept == np.sort(labels - 2 * scores)[positives - 1 : positives + 1].mean()
        assert loss == pytest.approx(np.maximum(1 - labels * (2 * scores + intercept), 0).sum())


def test_printed_stages_meet_the_papers_bound_where_its_assumptions_hold():
    stack, labels = random_stack(5, 8, 2, "gaussian")
    stack[:, :, 0] = np.eye(8)
    steps = printed_steps(Problem(KernelSet.from_stack(stack), labels.astype(float), 0.5, 1.0, 2.0))
    ends = (step.model for step in steps if step.ends_stage)
    for stage, model in zip(range(5), ends, strict=False):
        assert model.upper - model.lower <= 8 * 2.0 ** (-2 * stage - 5)


def test_single_precision_kernels_are_certified_as_given():
    stack, labels = random_stack(6, 60, kind="gaussian")
    single = stack.astype(np.float32)
    fits = [RobustKernelSVC(tol=1e-9).fit(X, labels) for X in (single, single.astype(float))]
    assert fits[0].objective_ == pytest.approx(fits[1].objective_, rel=2e-9)


@pytest.mark.parametrize("seed", range(8))
def test_projection_onto_the_svm_set(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice([-1.0, 1.0], 15)
    point = np.round(rng.normal(size=15) * [0.1, 3][seed % 2], 1)
    alpha = cp.Variable(15)
    program = cp.Problem(cp.Minimize(cp.sum_squares(alpha - point)), [alpha >= 0, alpha <= 1, labels @ alpha == 0])
    found = labels * project_zero_sum(labels * point, np.minimum(labels, 0), np.maximum(labels, 0))
    assert np.square(found - point).sum() == pytest.approx(program.solve(cp.CLARABEL), rel=1e-6)
    assert 0 <= found.min() <= found.max() <= 1
    assert abs(labels @ found) < 1e-14


def test_projection_keeps_values_far_below_the_box():
    found = project_zero_sum(np.array([3e-12, -1e-12]), np.array([0, -1e6]), np.array([1e6, 0]))
    np.testing.assert_allclose(found, [2e-12, -2e-12], rtol=1e-12)


@pytest.mark.parametrize("p", [1, 1.01, 1.5, 2, 4, 200, np.inf])
def test_projection_onto_the_ball_is_optimal(p):
    rng = np.random.default_rng(0)
    for scale in (0.01, 1, 1000):
        point = scale * rng.normal(size=9)
        found = project_unit_ball(point, float(p))
        assert found.min() >= 0
        assert np.linalg.norm(found, p) <= 1 + 1e-12
        # No point of the ball reaches further along the residual.
        residual = (point - found) / scale
        reach = np.linalg.norm(residual.clip(0), np.inf if p == 1 else 1 / (1 - 1 / p))
        assert reach == pytest.approx(residual @ found, abs=1e-9)
