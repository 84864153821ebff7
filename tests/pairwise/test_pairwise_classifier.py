import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks

from signfit import PairwiseClassifier


def similarities(classes):
    points, labels = make_blobs(60, centers=classes, cluster_std=3, random_state=0)
    return rbf_kernel(points, gamma=0.1), np.array(["a", "b", "c"])[labels]


@pytest.mark.filterwarnings("ignore::signfit.linear.base.ZeroWeightsWarning")
@parametrize_with_checks([PairwiseClassifier(fit_intercept=True)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("classes", "loss"), [(2, "hinge"), (3, "hinge"), (3, "softmax"), (2, "max_hinge")])
def test_signs_follow_the_training_labels(classes, loss):
    X, y = similarities(classes)
    signed, free = (PairwiseClassifier(flag, C=100, loss=loss).fit(X, y) for flag in (True, False))
    own_class = np.where(signed.classes_[-len(signed.coef_) :, None] == y, 1, -1)
    assert np.all(signed.coef_ * own_class >= 0)
    assert np.any(free.coef_ * own_class < 0)
    assert signed.duality_gap_ <= 1e-4


def test_cross_validation_uses_only_training_items_as_features():
    X, y = similarities(2)
    result = cross_validate(PairwiseClassifier(), X, y, cv=3, return_estimator=True, return_indices=True)
    for model, train in zip(result["estimator"], result["indices"]["train"], strict=True):
        np.testing.assert_allclose(model.coef_, PairwiseClassifier().fit(X[np.ix_(train, train)], y[train]).coef_)


def test_refuses_a_matrix_that_is_not_square_or_not_in_one_order():
    X, y = similarities(2)
    with pytest.raises(ValueError, match="square"):
        PairwiseClassifier().fit(X[:, :10], y)
    names = [f"p{index}" for index in range(60)]
    with pytest.raises(ValueError, match="another in its columns"):
        PairwiseClassifier().fit(pd.DataFrame(X, names, names[::-1]), y)
