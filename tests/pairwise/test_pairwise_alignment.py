import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices

from signfit.pairwise.alignment import SmithWaterman
from signfit.pairwise.representations import represent


@pytest.fixture(scope="module")
def sequences():
    random = np.random.default_rng(0)
    drawn = ["".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), size)) for size in random.integers(5, 200, 9)]
    # A gapped copy, and scores past 8 and 16 bits.
    return [*drawn, drawn[0][:40] + drawn[0][44:], "W" * 3100]


@pytest.mark.parametrize("threads", [1, 3])
def test_scores_equal_biopython(sequences, threads):
    matrix = substitution_matrices.load("BLOSUM62")
    reference = PairwiseAligner(mode="local", substitution_matrix=matrix, open_gap_score=-11, extend_gap_score=-1)
    expected = np.array([[reference.score(a, b) for b in sequences] for a in sequences])
    aligner = SmithWaterman()
    np.testing.assert_array_equal(aligner.all_pairs(sequences, threads), expected)
    np.testing.assert_array_equal(aligner.between(sequences[:3], sequences[2:], threads), expected[:3, 2:])
    np.testing.assert_array_equal(aligner.self_scores(sequences), expected.diagonal())


@pytest.mark.parametrize(
    ("matrix", "opening", "extension"), [("BLOSUM62", 11, 1), ("PAM30", 9, 2), ("BLOSUM45", 1, 1), ("PAM250", 100, 100)]
)
def test_scores_on_both_sides_of_a_byte_equal_biopython(matrix, opening, extension):
    random = np.random.default_rng(1)
    ancestor = random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 60)
    # More sequences than a vector has lanes, from one residue to near copies.
    family = ["".join(ancestor[random.random(60) < share]) or "A" for share in np.linspace(0, 1, 140)]
    table = substitution_matrices.load(matrix)
    gaps = {"open_gap_score": -opening, "extend_gap_score": -extension}
    reference = PairwiseAligner(mode="local", substitution_matrix=table, **gaps)
    expected = np.array([[reference.score(a, b) for b in family] for a in family])
    assert np.isin(range(105, 135), expected).mean() > 0.5
    aligner = SmithWaterman(matrix, opening, extension)
    np.testing.assert_array_equal(aligner.all_pairs(family, threads=2), expected)
    np.testing.assert_array_equal(aligner.between(family[::9], family), expected[::9])


def test_no_sequences_give_no_scores():
    assert SmithWaterman().between([], ["MKV"]).shape == (0, 1)
    assert SmithWaterman().between(["MKV"], []).shape == (1, 0)


def test_letter_case_and_rare_residues():
    assert np.ptp(SmithWaterman().all_pairs(["mkwUvw", "MKWXVW"])) == 0


def test_too_many_sequences_are_refused_at_once():
    with pytest.raises(ValueError, match="past the limit"):
        SmithWaterman().all_pairs(["A"] * 30_001)


def test_representations():
    scores = np.array([[4.0, 0.0, 6.0]])
    np.testing.assert_allclose(represent("log", scores), [[np.log(4), 0, np.log(6)]])
    np.testing.assert_allclose(represent("normalised", scores, [4], [4, 1, 36]), [[1, 0, 0.5]])
    with pytest.raises(ValueError, match="above 0"):
        represent("normalised", scores, [4], [4, 0, 36])
