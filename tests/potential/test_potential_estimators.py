import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from signfit import PotentialSVC, PotentialSVR


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 5))
    return X[:70], np.sin(X[:70, 0]) + X[:70, 1] + 0.1 * rng.normal(size=70) + 2, X[20:]


@parametrize_with_checks(
    [
        PotentialSVC(),
        PotentialSVR(),
        PotentialSVC(kernel=None),
        PotentialSVR(kernel=None, solver="smo"),
        PotentialSVC(solver="smo"),
    ]
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", "polynomial", "sigmoid"])
def test_a_kernel_predicts_like_the_lasso_on_its_normalised_matrix(data, kernel, container):
    X, y, new = data
    options = {"gamma": 0.7, "degree": 2, "coef0": -0.5}
    train, test = (pairwise_kernels(rows, X, metric=kernel, filter_params=True, **options) for rows in (X, new))
    means, norms = train.mean(axis=0), train.std(axis=0) * np.sqrt(70)
    lasso = Lasso(0.2 / 70, tol=1e-12, max_iter=10**6).fit((train - means) / norms, y)
    model = PotentialSVR(kernel, epsilon=0.2, tol=1e-10, **options).fit(container(X), y)
    np.testing.assert_allclose(model.predict(container(new)), lasso.predict((test - means) / norms), atol=1e-6)
    np.testing.assert_allclose(model.transform(new), test[:, model.support_], atol=1e-12)
    assert model.duality_gap_ <= 1e-10


def test_a_callable_kernel_may_be_indefinite_and_asymmetric(data):
    X, y, new = data

    def kernel(rows, columns):
        return np.sin(rows @ columns.T) + rows[:, :1] * columns[:, 1]

    assert np.linalg.eigvalsh(kernel(X, X) + kernel(X, X).T)[0] < -1
    dyadic = PotentialSVR(None).fit(kernel(X, X), y)
    np.testing.assert_allclose(PotentialSVR(kernel).fit(X, y).predict(new), dyadic.predict(kernel(new, X)), atol=1e-8)


def test_rbf_does_not_depend_on_the_origin(data):
    X, y, new = data
    far = PotentialSVR(gamma=0.2).fit(X + 1e8, y).predict(new + 1e8)
    np.testing.assert_allclose(far, PotentialSVR(gamma=0.2).fit(X, y).predict(new), atol=1e-5)


def test_precomputed_columns_are_split_by_cross_validation(data):
    X, y, _ = data
    from_matrix = cross_val_predict(PotentialSVR("precomputed"), rbf_kernel(X, gamma=0.2), y)
    np.testing.assert_allclose(from_matrix, cross_val_predict(PotentialSVR(gamma=0.2), X, y), atol=1e-8)


def test_only_the_support_is_kept_and_evaluated():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(800, 10))
    widths = []

    def kernel(rows, columns):
        widths.append(len(columns))
        return rbf_kernel(rows, columns, gamma=0.01)

    model = PotentialSVR(kernel, epsilon=2.0).fit(X, X[:, 0])
    widths.clear()
    model.predict(X[:5])
    assert sum(widths) == len(model.support_) < 40
    assert len(pickle.dumps(PotentialSVR(gamma=0.01, epsilon=2.0).fit(X, X[:, 0]))) < X.nbytes / 10


def test_prediction_in_batches_equals_the_formula(data):
    X, y, _ = data
    model = PotentialSVR(gamma=0.3, epsilon=0.01).fit(X, y)
    new = np.random.default_rng(2).normal(size=(40_000, 5))
    expected = rbf_kernel(new, X[model.support_], gamma=0.3) @ model.support_coef_[0] + model.intercept_[0]
    np.testing.assert_allclose(model.predict(new), expected, atol=1e-10)


@pytest.mark.parametrize("kernel", [None, "linear"])
def test_coef_gives_the_scores(data, kernel):
    X, y, new = data
    model = PotentialSVR(kernel).fit(X, y)
    np.testing.assert_allclose(new @ model.coef_ + model.intercept_, model.predict(new))
    assert not hasattr(PotentialSVR().fit(X, y), "coef_")


@pytest.mark.parametrize("solver", ["auto", "smo"])
def test_sparse_dyadic_input_equals_dense_and_is_left_alone(solver):
    matrix = sparse.random_array((80, 200), density=0.1, rng=np.random.default_rng(3), format="csr")
    dense = matrix.toarray()
    y = dense[:, :10].sum(axis=1)
    expected = PotentialSVR(None, tol=1e-10).fit(dense, y).predict(dense)
    model = PotentialSVR(None, tol=1e-10, solver=solver).fit(matrix, y)
    np.testing.assert_allclose(model.predict(matrix), expected, atol=1e-7)
    np.testing.assert_array_equal(matrix.toarray(), dense)


def test_several_classes_are_one_against_the_rest():
    X, codes = load_iris(return_X_y=True)
    names = np.array(["c", "a", "b"])[codes]
    model = PotentialSVC(tol=1e-10).fit(X, names)
    for column, name in enumerate(model.classes_):
        alone = PotentialSVR(tol=1e-10).fit(X, np.where(names == name, 1, -1))
        np.testing.assert_allclose(model.decision_function(X)[:, column], alone.predict(X), atol=1e-6)
    assert model.score(X, names) > 0.95


def test_feature_selection_in_a_pipeline():
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(rng.normal(size=(200, 30)), columns=[f"gene{index}" for index in range(30)])
    y = frame["gene3"] - frame["gene17"] > 0
    selector = PotentialSVC(kernel=None, epsilon=3.0)
    for step in (selector, SelectFromModel(selector)):
        pipeline = make_pipeline(step, LogisticRegression()).set_output(transform="pandas").fit(frame, y)
        assert list(pipeline[-1].feature_names_in_) == ["gene3", "gene17"]
        assert pipeline.score(frame, y) > 0.95
    rescaled = selector.fit(frame * np.logspace(-9, 9, 30), y)
    assert list(rescaled.get_support(indices=True)) == list(np.flatnonzero(rescaled.feature_importances_)) == [3, 17]


def test_a_kernel_matrix_past_the_limit_is_refused_before_allocation():
    X = np.arange(200_000.0)[:, None]
    tracemalloc.start()
    with pytest.raises(ValueError, match=r"200,000 x 200,000\) would take 298 GiB.*memory_limit is 8"):
        PotentialSVR().fit(X, X[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


@pytest.mark.parametrize(
    ("container", "solver", "what"),
    [(np.asarray, "auto", "copy of X"), (sparse.csr_array, "auto", "Gram"), (sparse.csr_array, "smo", "rows of Q")],
)
def test_the_memory_limit_covers_dyadic_mode(data, container, solver, what):
    X, y, _ = data
    with pytest.raises(ValueError, match=what):
        PotentialSVR(None, solver=solver, memory_limit=5e-8).fit(container(X), y)


@pytest.mark.parametrize("solver", ["auto", "smo"])
def test_stopping_early_warns_with_the_gap(solver):
    X = np.random.default_rng(5).uniform(size=(300, 2))
    with pytest.warns(ConvergenceWarning, match="duality gap of .* Raise max_iter"):
        model = PotentialSVR(epsilon=1e-3, solver=solver, max_iter=1).fit(X, np.sin(9 * X[:, 0]))
    assert model.duality_gap_ > model.tol
    assert model.n_iter_ == 1


def test_an_unreachable_tolerance_ends_and_says_why():
    X = np.random.default_rng(5).uniform(size=(300, 2))
    with pytest.warns(ConvergenceWarning, match="Rounding errors"):
        model = PotentialSVR(epsilon=1e-4, tol=0).fit(X, np.sin(9 * X[:, 0]))
    assert model.n_iter_ < 100


@pytest.mark.parametrize("kernel", ["rbf", None])
def test_constant_models(data, kernel):
    X, y, new = data
    with pytest.warns(UserWarning, match="selects no column"):
        model = PotentialSVR(kernel, epsilon=1e3).fit(X, y)
    np.testing.assert_allclose(model.predict(new), y.mean())
    flat = PotentialSVR(kernel, epsilon=0).fit(X, np.full(70, 0.1))
    assert flat.duality_gap_ == 0
    np.testing.assert_array_equal(flat.predict(new), 0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "gauss"}, "'kernel' parameter"),
        ({"C": 0}, "'C' parameter"),
        ({"epsilon": np.nan}, "'epsilon' parameter"),
        ({"solver": "fast"}, "'solver' parameter"),
        ({"kernel": "precomputed"}, "square"),
        ({"kernel": lambda rows, columns: rows}, "must return a matrix of shape"),
        ({"kernel": lambda rows, columns: np.full((len(rows), len(columns)), np.nan)}, "Column 0 .* NaN"),
        ({"kernel": "poly", "gamma": 1e200}, "NaN, infinity"),
    ],
)
def test_bad_settings_are_named(data, options, message):
    with pytest.raises(ValueError, match=message):
        PotentialSVR(**options).fit(*data[:2])


def test_a_failed_refit_leaves_no_stale_model(data):
    X, y, _ = data
    model = PotentialSVC().fit(X, y > 2)
    with pytest.raises(ValueError, match="one class"):
        model.fit(X, np.ones(70))
    with pytest.raises(NotFittedError):
        model.predict(X)
