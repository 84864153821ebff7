import numpy as np
import pytest
from robust_reference import random_stack

from signfit.robust.certificate import certify
from signfit.robust.incremental_products import IncrementalProducts
from signfit.robust.kernel_set import KernelSet
from signfit.robust.kernel_subset import KernelSubset, by_pair
from signfit.robust.problem import Problem
from signfit.robust.solvers import fss
from signfit.robust.synthetic import synthetic_problem


@pytest.mark.parametrize("n_base", [0, 1, 4, 7])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products_equal_those_of_the_full_matrices(n_base, dtype):
    stack = random_stack(0, 37, 7, "gaussian")[0][:, :, : 1 + n_base].astype(dtype)
    coef = np.random.default_rng(0).normal(size=37)
    np.testing.assert_allclose(KernelSet.from_stack(stack).products(coef), (coef @ stack).T, atol=1e-12)


@pytest.mark.parametrize("size", [1, 6, 19, 20, 21])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_subset_equals_the_slices_of_the_stack(size, dtype):
    kernels, rng = KernelSet.from_stack(random_stack(0, 40, 5, "gaussian")[0].astype(dtype)), np.random.default_rng(0)
    stack, (rows, others) = kernels.to_stack(), np.split(rng.permutation(40), [size])
    subset, own = KernelSubset(kernels.nominal, by_pair(kernels), rows), stack[np.ix_(rows, rows)]
    coefs, eta = rng.normal(size=(3, size)) * (rng.random((3, size)) < [[0.2], [0.6], [1]]), rng.random(5)
    for weights in (eta, 3 * eta, 0 * eta, eta + 1e-9, eta[::-1].copy()):
        np.testing.assert_allclose(subset.effective(weights), own @ [1, *weights], rtol=1e-13)
    for coef in coefs:
        np.testing.assert_allclose(subset.products(coef), (coef @ own).T, atol=1e-12)
    expected = np.einsum("fj,ijk->fik", coefs, stack[np.ix_(others, rows)])
    np.testing.assert_allclose(subset.responses(others, coefs), expected, atol=1e-12)
    np.testing.assert_array_equal(kernels.subset(rows).to_stack(), own)


@pytest.mark.parametrize("scale", [1e-60, 1.0, 1e60])
def test_the_error_of_incremental_products_falls_with_the_moves(scale):
    stack, rng = scale * random_stack(1, 50, 3, "gaussian")[0], np.random.default_rng(0)
    stack[:, :, 2] = scale * np.eye(50)
    curvature = np.linalg.eigvalsh(stack.sum(axis=2))[-1]
    products, coef = IncrementalProducts(KernelSet.from_stack(stack), np.ones(3), curvature), rng.normal(size=50)
    moves = 0.95 ** np.arange(400)[:, None] * rng.normal(size=(400, 50))
    half_unit, errors = stack.max() / scale / 254, []
    for index, move in enumerate(moves):
        coef = coef + move
        errors.append(np.abs(products(coef / scale) - (coef @ stack).T / scale).max())
        assert errors[-1] <= half_unit * np.abs(moves[max(index - 63, 0) : index + 1]).sum()
    assert np.mean(np.array(errors) > 1e-12) > 0.8


@pytest.mark.parametrize("tol", [1e-4, 1e-8])
@pytest.mark.parametrize("kind", ["synthetic", "gaussian", "linear"])
def test_fss_follows_the_same_path_on_incremental_products(kind, tol, monkeypatch):
    if kind == "synthetic":
        kernels, labels, _ = synthetic_problem(40, 5, "uniform", np.random.default_rng(0), (40, 40))
    else:
        stack, labels = random_stack(2, 60, kind=kind)
        kernels = KernelSet.from_stack(stack)
    problem = Problem(kernels, labels.astype(float), 0.3, 1.0, 2.0)
    exact, exact_passes = fss.solve_fss(problem, tol, 50_000)
    monkeypatch.setattr(fss, "_CACHED_BYTES", 0)
    model, passes = fss.solve_fss(problem, tol, 50_000)
    assert model.gap <= tol
    assert certify(problem, model.coef, model.eta).gap <= 1.001 * tol
    assert model.upper == pytest.approx(exact.upper, rel=tol)
    assert passes == pytest.approx(exact_passes, rel=0.2)
