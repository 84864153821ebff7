"""The halved RBF design and the scans of SMO against plain NumPy."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from signfit.potential.design import DenseDesign, dyadic_design
from signfit.potential.kernels import Kernel, kernel_design
from signfit.potential.optimality import Penalty
from signfit.potential.problem import Problem, certify
from signfit.potential.rbf_design import RbfDesign
from signfit.potential.smo import Variant, solve_smo
from signfit.potential.smo_pairs import Variable, choose_partner, pair_minimum, partner_scratch
from signfit.potential.smo_scans import CHUNK, move_gradient, worst_violator
from signfit.potential.working_set import solve_working_set


def designs(size, stretch):
    """The larger the stretch, the narrower the band."""
    samples = np.random.default_rng(size).normal(size=(size, 3)) * [1, stretch, 1] + 100
    samples[-1] = samples[0]
    return RbfDesign(samples, 0.5, 1.0), dyadic_design(np.exp(-0.5 * cdist(samples, samples, "sqeuclidean")))


@pytest.mark.parametrize("stretch", [1, 20, 5000])
@pytest.mark.parametrize("size", [5, 32, 203])
def test_the_halved_design_has_the_products_of_the_whole_matrix(size, stretch):
    halved, whole = designs(size, stretch)
    vector, some, others = np.random.default_rng(0).normal(size=size), np.array([4, 0, 2]), np.array([1, 4])
    # The exponents carry the rounding errors of the squared norms.
    close = {"atol": 1e-13 * stretch**2}
    assert halved.is_accurate
    np.testing.assert_allclose(halved.cross(some, others), whole.cross(some, others), **close)
    np.testing.assert_allclose(halved.correlate(vector), whole.correlate(vector), **close)
    np.testing.assert_allclose(halved.combine(vector), whole.combine(vector), **close)
    np.testing.assert_allclose([halved.means, halved.scales], [whole.means, whole.scales], **close)
    np.testing.assert_allclose([halved.gram_row(j) for j in range(size)], whole.columns @ whole.columns.T, **close)


def test_fits_on_the_halved_design_are_optimal_for_the_whole_matrix():
    halved, whole = designs(600, 20)
    target = np.random.default_rng(0).normal(size=600)
    problem = Problem(halved, target, 0.1)
    for solution in solve_working_set(problem, 1e-8, 100), solve_smo(problem, Variant(), 1e-8, 100):
        assert certify(Problem(whole, target, 0.1), solution.alpha).gap < 2e-8


def test_nearly_constant_columns_are_centred_before_any_product():
    samples = np.random.default_rng(0).normal(size=(900, 2))
    assert isinstance(kernel_design(Kernel("rbf", gamma=1.0), samples), RbfDesign)
    assert isinstance(kernel_design(Kernel("rbf", gamma=1e-6), samples), DenseDesign)
    assert isinstance(kernel_design(Kernel("rbf", gamma=1.0), samples, whole=True), DenseDesign)


@pytest.mark.parametrize("size", [2, CHUNK, 3 * CHUNK + 5])
@pytest.mark.parametrize("epsilon", [0.1, 1.5, 2.5])
def test_the_scans_find_the_violator_and_the_partner_of_a_full_search(size, epsilon):
    rng, penalty, scratch = np.random.default_rng(size), Penalty(epsilon, 1.0), partner_scratch(size)
    for _ in range(20):
        alpha = np.clip(rng.normal(size=size), -1, 1) * (rng.random(size) < 0.1)
        gradient, (row, other), peaks = (
            rng.normal(size=size),
            rng.uniform(-1, 1, (2, size)),
            np.empty(size // CHUNK + 1),
        )
        expected = gradient + 0.3 * row - 0.2 * other
        move_gradient(gradient, 0.3, row, -0.2, other, peaks)
        np.testing.assert_allclose(gradient, expected, atol=1e-14)

        rates = np.where(alpha == 0, abs(gradient) - epsilon, np.sign(alpha) * gradient + epsilon)
        rates = np.where((alpha != 0) & (abs(alpha) < 1), abs(rates), rates)
        i, worst = worst_violator(alpha, gradient, penalty, np.flatnonzero(alpha).astype(np.uint64), peaks)
        assert worst == max(rates.max(), 0)
        if worst > 0:
            assert i == rates.argmax()
            violator = Variable(alpha[i], gradient[i])
            moved = np.array(
                [
                    pair_minimum(violator, Variable(*own), q, penalty)
                    for *own, q in zip(alpha, gradient, row, strict=True)
                ]
            )
            lengths = np.maximum(abs(moved[:, 0] - alpha[i]), abs(moved[:, 1] - alpha))
            lengths[i] = 0
            assert choose_partner(i, row, alpha, gradient, penalty, scratch) == lengths.argmax()
