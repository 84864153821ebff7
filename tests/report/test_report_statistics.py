import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from signfit.report.statistics import confidence_band, holm, is_clearly_positive, mean_sd, nadeau_bengio, paired_t
from signfit.studies.metrics import prbep, roc50, roc_auc

SAMPLE = np.array([0.02, 0.01, -0.005, 0.03, 0.015])


def test_tests_and_bands_agree_with_scipy():
    reference = stats.ttest_1samp(SAMPLE, 0)
    assert paired_t(SAMPLE) == pytest.approx(reference.pvalue)
    # Equal halves widen the variance of a mean of five from 1/5 to 1/5 + 1.
    assert nadeau_bengio(SAMPLE, 1.0) == pytest.approx(2 * stats.t.sf(reference.statistic / np.sqrt(6), 4))
    assert confidence_band(SAMPLE)[1:] == pytest.approx(tuple(reference.confidence_interval()))
    assert mean_sd([1, 2, 3], 1) == "2.0 (1.0)"


def test_degenerate_differences():
    assert paired_t([0, 0, 0]) == 1
    assert paired_t([1, 1, 1]) == 0
    assert np.isnan(paired_t([1]))


def test_holm():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03, 0.9]), [0.09, np.nan, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("seed", range(5))
def test_roc_scores_with_ties_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    labels = random.random(300) < 0.3
    scores = np.round(random.normal(size=(2, 300)) + labels, 1)
    np.testing.assert_allclose(roc_auc(labels, scores), [roc_auc_score(labels, row) for row in scores])
    false, true, _ = roc_curve(labels, scores[0])
    midpoints = (np.arange(50) + 0.5) / (~labels).sum()
    assert roc50(labels, scores[0]) == pytest.approx(np.interp(midpoints, false, true).mean())
    assert roc50(labels[:40], scores[0, :40]) == pytest.approx(roc_auc_score(labels[:40], scores[0, :40]))


def test_break_even_point_shares_out_ties():
    labels = np.array([1, 0, 1, 0, 0])
    np.testing.assert_allclose(prbep(labels, np.array([[5, 4, 3, 2, 1], [5, 3, 3, 2, 1], [0] * 5])), [0.5, 0.75, 0.4])


def test_roc_scores_broadcast_and_are_unknown_without_both_classes_or_with_a_missing_score():
    rng = np.random.default_rng(0)
    labels, scores = rng.choice([-1, 1], (3, 1, 40)), rng.integers(5, size=(3, 2, 40)).astype(float)
    expected = np.array([[roc_auc_score(y, row) for row in own] for (y,), own in zip(labels, scores, strict=True)])
    labels[0], expected[0] = 1, np.nan
    scores[1, 0, 7] = expected[1, 0] = np.nan
    np.testing.assert_allclose(roc_auc(labels, scores), expected)


def test_a_mean_is_clearly_positive_just_where_scipys_interval_is():
    low = stats.ttest_1samp(SAMPLE, 0).confidence_interval().low
    assert is_clearly_positive(SAMPLE - low + 1e-6)
    assert not is_clearly_positive(SAMPLE - low - 1e-6)
    assert not is_clearly_positive([1.0])
