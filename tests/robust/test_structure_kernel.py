from itertools import combinations, permutations

import numpy as np
import pytest
from robust_reference import random_chain
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from signfit.robust import structure_features
from signfit.robust.structure_kernel import StructureKernel


def printed_sum(first, second, size, sigma):
    """Appendix C, term by term."""
    one, other = cdist(first, first), cdist(second, second)

    def within(distances, residues):
        return np.array([distances[a, b] for a, b in combinations(residues, 2)])

    similarity = np.zeros((len(first), len(second)))
    for a, c in np.ndindex(similarity.shape):
        own = within(one, np.argsort(one[a])[:size])
        for order in permutations(np.argsort(other[c])[:size]):
            similarity[a, c] += np.exp(-np.square(own - within(other, order)).sum() / sigma**2)
    agreement = np.exp(-np.square(one[:, :, None, None] - other) / sigma**2)
    return np.einsum("ac,bd,abcd->", similarity, similarity, agreement)


def chains(lengths):
    rng = np.random.default_rng(0)
    return [random_chain(rng, length) + rng.normal(0, 0.1, (length, 3)) for length in lengths]


@pytest.mark.parametrize(("size", "sigma"), [(2, 0.7), (3, 1.0), (4, 2.0), (5, 3.0)])
def test_both_forms_match_the_printed_sum(size, sigma):
    structures = chains([7, 9, 12])
    printed = np.array([[printed_sum(a, b, size, sigma) for b in structures] for a in structures])
    kernel = StructureKernel(size, sigma, normalise=False).fit(structures)
    np.testing.assert_allclose(kernel.exact(structures), printed, rtol=1e-7)
    np.testing.assert_allclose(kernel(structures), printed, rtol=1e-3)


def test_the_compiled_exponential_is_right_to_single_precision():
    powers = np.arange(-70, 5, 1 / 512)
    found = structure_features.sum_powers(np.ones((3, 1), np.float32), np.float32([[powers, powers / 2]]))
    np.testing.assert_allclose(found, [2 ** powers.clip(-58) + 2 ** (powers / 2)] * 3, rtol=4e-7)


@pytest.mark.parametrize("rank", [5, 32, 40])
def test_the_features_are_the_quadratures_products(rank):
    points, embedding = chains([300])[0] / 2, np.random.default_rng(0).random((300, rank), np.float32)
    distances = cdist(points, points)
    features = structure_features.node_features(distances, embedding)
    rows, columns = np.tril_indices(rank)
    for node in range(0, len(features), 5):
        offsets = 2 * distances - (node - 3)
        product = embedding.T @ (np.exp(-(offsets**2) / 2) * (np.abs(offsets) < 3.5)) @ embedding / np.pi**0.25
        expected = product[rows, columns] * np.where(rows == columns, 1, np.sqrt(2))
        np.testing.assert_allclose(features[node], expected, rtol=1e-5)


def test_a_low_rank_stays_close_on_new_structures_and_semidefinite():
    structures = chains([40] * 12 + [25, 50, 70])
    kernel = StructureKernel(n_landmarks=300).fit(structures[:12])
    # Random chains have far more varied neighbourhoods than proteins, so they need a higher rank.
    exact, finer = kernel.exact(structures[12:]), StructureKernel(rank=300).fit(structures[:12])
    assert np.abs(finer(structures[12:]) / exact - 1).max() < np.abs(kernel(structures[12:]) / exact - 1).max() < 0.06
    gram = kernel(structures + structures[:2])
    np.testing.assert_allclose(gram.diagonal(), 1)
    assert np.linalg.eigvalsh(gram)[0] > -1e-12
    np.testing.assert_allclose(kernel(structures[12:], structures[:3]), gram[12:15, :3], rtol=1e-12)


def test_pose_residue_order_and_blocking_do_not_matter(monkeypatch):
    structures = chains([30, 20])
    kernel = StructureKernel(normalise=False).fit(structures)
    expected = kernel(structures)
    monkeypatch.setattr(structure_features, "_BLOCK", 7)
    moved = Rotation.from_rotvec([1, 2, 3]).apply(structures[0])[::-1] + 100
    np.testing.assert_allclose(kernel([moved, structures[1]]), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("structure", "message"),
    [
        (np.zeros((3, 3)), "Structure 1 has 3 residues"),
        (np.zeros((5001, 3)), "Structure 1 has 5001 residues"),
        (np.zeros((3, 9)), r"shape \(residues, 3\)"),
        (np.full((9, 3), np.nan), "must be finite"),
        (1000 * chains([9])[0], "Check its units"),
        (10 * chains([9])[0], "resembles no landmark"),
    ],
)
def test_unusable_structures_are_refused(structure, message):
    with pytest.raises(ValueError, match=message):
        StructureKernel().fit(chains([20]))([chains([9])[0], structure])
