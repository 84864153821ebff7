import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sign_study_helpers import river
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, mean_absolute_error, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from study_helpers import as_run, build_page, params_of

from signfit.errors import InputError
from signfit.model_file import load_model
from signfit.studies.base import generator
from signfit.studies.linear.sign_gain import gain_finding, gain_summary
from signfit.studies.linear.small_draws import SmallDraws, TableDraws
from signfit.studies.linear.small_sample import protocol as small_sample
from signfit.studies.linear.tasks import Standardiser


def quick(**settings):
    return params_of("small_sample", **{"sizes": [10], "bootstraps": 40} | settings)


@pytest.mark.parametrize(
    ("kind", "settings", "peer"),
    [
        ("binary", {}, LogisticRegression(tol=1e-10)),
        ("binary", {"losses": ["hinge"], "intercept": "constant"}, LinearSVC(loss="hinge", tol=1e-9, max_iter=10**6)),
        ("number", {}, TransformedTargetRegressor(Ridge(), transformer=StandardScaler())),
    ],
)
def test_conventional_scores_equal_a_scikit_learn_pipeline_on_the_training_rows(kind, settings, peer):
    data = river(kind=kind)
    X, y = data.features, data.targets[:, 0]
    scores = small_sample.run(data, quick(**settings), range(1, 5))["scores"]
    draws = SmallDraws(y.astype(int) * (kind == "binary"), None, 1000)
    for row in scores.query("method == 'conventional'").itertuples():
        train, test = draws.draw(10, generator(0, row.split, 10))
        model = make_pipeline(StandardScaler(), peer).fit(X[train], y[train])
        if kind == "binary":
            assert row.roc_auc == pytest.approx(roc_auc_score(y[test], model.decision_function(X[test])))
            assert row.accuracy == pytest.approx(accuracy_score(y[test], model.predict(X[test])))
        else:
            assert row.mae == pytest.approx(mean_absolute_error(y[test], model.predict(X[test])))
    assert scores["duality_gap"].max() < 1e-6


def test_scores_depend_on_neither_the_jobs_nor_the_layout():
    data, params = river(), quick()
    whole = small_sample.run(data, params, range(1, 5))["scores"]
    parts = [small_sample.run(data, params, part)["scores"] for part in (range(1, 3), range(3, 5))]
    pd.testing.assert_frame_equal(whole, pd.concat(parts, ignore_index=True))
    data.features = sparse.csr_array(data.features)
    assert small_sample.run(data, params, range(1, 5))["scores"]["roc_auc"].tolist() == pytest.approx(whole["roc_auc"])


def test_signs_that_force_zero_score_as_chance():
    data = river(features=river().targets + 0.0, feature_names=["x"], signs=np.array([-1], np.int8))
    scores = small_sample.run(data, quick(), range(1, 3))["scores"].groupby("method")[["roc_auc", "accuracy"]].mean()
    assert scores.to_numpy().tolist() == [[1, 1], [0.5, 0.5]]


def test_draws_are_stratified_disjoint_and_keep_groups_apart():
    rng = np.random.default_rng(0)
    for _ in range(30):
        strata = rng.choice(3, 90, p=[0.6, 0.3, 0.1])
        groups = rng.choice([None, 8, 30])
        groups = None if groups is None else rng.integers(groups, size=90) * 3
        draws = SmallDraws(strata, groups, 40)
        for size in draws.fitting([3, 11, 60], "made up"):
            train, test = draws.draw(size, rng)
            assert len(set(train)) == size and len(test) <= 40 and not set(train) & set(test)
            assert set(strata[train]) == set(strata[test]) == {0, 1, 2}
            if groups is not None:
                assert not set(groups[train]) & set(groups[test])
            elif size == 60:
                assert abs(np.bincount(strata[train]) - np.bincount(strata) * 60 / 90).max() < 2


def test_the_study_passes_the_groups_on():
    data = river(groups=np.arange(200) // 10)
    # Each group has its own label and its own column, so only a leak can beat chance.
    data.targets, data.features = (data.groups[:, None] % 2).astype(float), np.eye(20)[data.groups]
    data.signs = np.ones(20, np.int8)
    assert small_sample.run(data, quick(sizes=[50]), range(1, 4))["scores"]["roc_auc"].tolist() == [0.5] * 6


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_constant_column_is_not_blown_up(layout):
    X = np.column_stack([np.full(7, 0.1), np.arange(7.0)])
    assert Standardiser.of(layout(X)).scale.tolist() == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (river(kind="multiclass"), {}, "more than two classes.*positive"),
        (river(signs=None), {}, "declares no `signs`"),
        (river(n=6), {}, r"none of the `sizes` \[10\] fits its 6 rows"),
        (river(groups=np.zeros(200, int)), {}, "in 1 groups"),
        (river(), {"rows_per_class": [101, 20]}, r"asks for \[101, 20\] rows, and there are \[100, 100\]"),
        (river(), {"rows_per_class": [5, 5]}, "all `sizes` are above 80%"),
        (river(kind="number"), {"rows_per_class": [20, 20]}, "`rows_per_class` needs a target with two classes"),
        (river(groups=np.arange(200) // 10), {"rows_per_class": [20, 20]}, "and no `groups`"),
        (river(), {"losses": ["squared_error"]}, "`losses` cannot hold squared_error"),
        (river(kind="number"), {"metrics": ["roc_auc"]}, "`metrics` cannot hold roc_auc"),
    ],
)
def test_refusals(data, settings, message):
    with pytest.raises(InputError, match=message):
        small_sample.run(data, quick(**settings), range(2))


@pytest.mark.parametrize(("kind", "sizes"), [("binary", [5, 60, 500]), ("number", [60, 500])])
def test_page_and_final_model(kind, sizes, tmp_path):
    data = river(kind=kind, predict_ids=["low", "high"])
    data.predict_features = np.array([[-2, 5200, 0, 0, 0], [2, 4800, 0, 0, 0.0]])
    params = quick(sizes=sizes, repeats=10, bootstraps=1000)
    final, model = small_sample.finalise(data, params)
    tables = small_sample.run(data, params, range(10)) | final
    signs = tables["signs"]
    assert signs["verdict"].tolist() == ["supported", "supported", "contradicted", "open", "free"]
    assert signs["multiplier"].argmax() == 2 and signs["constrained_weight"][2] == 0
    assert (model.coef[0] * data.signs >= 0).all() and final["weights"]["binds"][2]

    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert final["predictions"]["id"].tolist() == ["high", "low"]
    assert final["predictions"]["score"].tolist() == loaded.decision_function(data.predict_features)[::-1, 0].tolist()
    if kind == "number":
        assert loaded.decision_function(data.features).mean() == pytest.approx(data.targets.mean())
    else:
        assert final["predictions"]["predicted"].tolist() == ["dirty", "clean"]

    page = build_page(as_run("small_sample", params, tables, substitute=True), tmp_path)
    assert page.finding.startswith("On river (substitute data), the signs take the")
    assert "hurt with 60" in page.summaries[0] and "contradict 1 (wrong)" in page.summaries[1]
    assert any(getattr(block, "text", "").endswith("for them: 500.") for block in page.blocks)
    assert {"weights_river.png", "signs_river.png", "table_predictions_river.csv"} <= set(page.files)


def test_the_answer_names_the_sizes_and_knows_that_less_error_is_better():
    rows = [
        {"loss": "a", "size": size, "split": split, "method": method, "rmse": 5 - used * (gain + (-1) ** split / 10)}
        for size, gain in {5: 2, 10: 1, 20: 0, 40: -1}.items()
        for split in range(6)
        for used, method in enumerate(["conventional", "sign_constrained"])
    ]
    assert gain_summary(pd.DataFrame(rows), "rmse") == (
        "the signs help with 5 to 10 training rows, make no clear difference with 20 and hurt with 40. "
        "The mean RMSE goes from 5.00 to 3.00 with 5 rows, and from 5.00 to 6.00 with 40 rows."
    )
    assert gain_finding(pd.DataFrame(rows), "rmse", "river") == (
        "On river, the signs take the RMSE from 5.00 to 3.00 with 5 training rows; "
        "they help at 2 of 4 sizes, by up to 2.00, and hurt at 1."
    )


def test_rows_per_class_draws_a_new_table_and_an_unstratified_training_set_from_it():
    classes, rng = (np.arange(200) % 4 > 0).astype(int), np.random.default_rng(0)
    splits = [TableDraws(classes, [12, 8]).draw(5, rng) for _ in range(100)]
    for train, test in splits:
        assert len(train) == 5 and np.bincount(classes[np.union1d(train, test)]).tolist() == [12, 8]
    assert {classes[train].sum() for train, _ in splits} == {1, 2, 3, 4}
    assert len({row for split in splits for row in np.concatenate(split)}) > 190


def test_rows_per_class_scores_the_rest_of_that_table():
    data = river()
    X, y = data.features, data.targets[:, 0].astype(int)
    scores = small_sample.run(data, quick(rows_per_class=[30, 15]), range(1, 4))["scores"]
    expected = []
    for split in range(1, 4):
        train, test = TableDraws(y, [30, 15]).draw(10, generator(0, split, 10))
        model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(X[train], y[train])
        expected.append(roc_auc_score(y[test], model.decision_function(X[test])))
    assert scores.query("method == 'conventional'")["roc_auc"].tolist() == pytest.approx(expected)


def test_halve_squared_hinge_halves_that_losss_cost_alone():
    data, losses = river(), ["squared_hinge", "logistic"]
    halved, whole, half = (
        small_sample.run(data, quick(losses=losses, **settings), range(1, 4))["scores"].set_index("loss")["roc_auc"]
        for settings in ({"halve_squared_hinge": True}, {}, {"C": 0.5})
    )
    assert halved["squared_hinge"].tolist() == half["squared_hinge"].tolist() != whole["squared_hinge"].tolist()
    assert halved["logistic"].tolist() == whole["logistic"].tolist() != half["logistic"].tolist()
    final, same = (
        small_sample.finalise(data, quick(losses=losses, **settings))[1]
        for settings in ({"halve_squared_hinge": True}, {"C": 0.5})
    )
    assert final.coef.tolist() == same.coef.tolist() and final.info["C"] == 0.5
