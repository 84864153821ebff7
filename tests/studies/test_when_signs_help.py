from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sign_study_helpers import river
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from study_helpers import as_run, build_page, params_of

from signfit.errors import InputError
from signfit.studies.base import generator
from signfit.studies.linear.small_draws import SmallDraws
from signfit.studies.linear.when_signs_help import protocol

SMALL = {"sizes": [10, 20, 500], "costs": [0.1, 1], "wrong_shares": [0, 1], "repeats": 3}


def run_study(data, **settings):
    params = params_of("when_signs_help", **SMALL | settings)
    return as_run("when_signs_help", params, protocol.run(data, params, range(1)))


def set_aside(data):
    return protocol._set_aside(data, data.targets[:, 0], generator(0, protocol._SET_ASIDE))


def logistic_weights(X, y, signs, C):
    scaler = StandardScaler().fit(X)
    X, bounds = scaler.transform(X), [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in [*signs, 0]]

    def objective(model):
        return model[:-1] @ model[:-1] / 2 + C * np.logaddexp(0, (1 - 2 * y) * (X @ model[:-1] + model[-1])).sum()

    return minimize(objective, np.zeros(len(bounds)), bounds=bounds, tol=1e-13).x[:-1] / scaler.scale_


def test_scores_equal_those_of_scipy_on_the_rows_that_are_not_set_aside():
    data = river()
    run, aside = run_study(data), set_aside(data)
    right = np.sign(logistic_weights(data.features[aside], data.targets[aside, 0], np.zeros(5), 1))
    X, y = data.features[~aside], data.targets[~aside, 0].astype(int)
    assert len(run.scores) == 3 * (2 + 2 + 2)
    for row in run.scores.itertuples():
        size, C = int(row.value) if row.factor == "size" else 20, row.value if row.factor == "C" else 1
        signs = right * (1 - 2 * row.value) if row.factor == "wrong_share" else data.signs
        train, test = SmallDraws(y, None, 2000).draw(size, generator(0, protocol._DRAWS, row.split, size))
        areas = [
            roc_auc_score(y[test], X[test] @ logistic_weights(X[train], y[train], s, C)) for s in (0 * signs, signs)
        ]
        assert [row.conventional, row.sign_constrained] == pytest.approx(areas, abs=1e-3)
    design = run.tables["design"].iloc[0]
    assert design[["declared", "signs", "wrong", "set_aside"]].tolist() == [True, 4, 1 + (right[3] < 0), 67]


@pytest.mark.parametrize("groups", [None, np.arange(200) // 10])
def test_rows_set_aside_give_the_right_signs_and_reach_neither_training_nor_testing(groups):
    data = river(groups=groups)
    aside = set_aside(data)
    assert 0.3 < aside.mean() < 0.36 and (groups is None or not set(groups[aside]) & set(groups[~aside]))
    # Reversing their labels reverses the right signs, so a share of 1 takes the place of a share of 0.
    flipped = replace(data, targets=np.where(aside[:, None], 1 - data.targets, data.targets))
    before, after = run_study(data).scores, run_study(flipped, wrong_shares=[1, 0]).scores
    pd.testing.assert_frame_equal(before.drop(columns="value"), after.drop(columns="value"))
    means = before.query("factor == 'wrong_share'").groupby("value")["sign_constrained"].mean()
    assert means[0] > 0.9 and means[1] < 0.6


def test_without_declared_signs_the_right_ones_are_used():
    run = run_study(river(signs=None))
    by_setting = run.scores.groupby(["factor", "value"])["sign_constrained"].agg(list)
    assert by_setting["size", 20] == by_setting["C", 1] == by_setting["wrong_share", 0]
    assert run.tables["design"].iloc[0][["declared", "signs", "wrong"]].tolist() == [False, 5, 0]


def test_the_share_of_wrong_signs_is_exact_on_average():
    params, right = params_of("when_signs_help", wrong_shares=[0.3]), np.int8([1, -1, 0, 1, 1, -1])
    rng = np.random.default_rng(0)
    wrong = np.array([list(protocol._settings(20, right, right, params, rng))[-1][-1] != right for _ in range(1000)])
    assert wrong.mean(axis=0) == pytest.approx(0.3 * abs(right), abs=0.05)


def test_the_page_gives_the_mean_gains(tmp_path):
    run = run_study(river())
    gains = (
        (run.scores["sign_constrained"] - run.scores["conventional"])
        .groupby([run.scores["factor"], run.scores["value"]])
        .mean()
    )
    assert gains["wrong_share", 1] < 0 < gains["wrong_share", 0]
    assert build_page(run, tmp_path).finding == (
        f"On river, signs change the ROC score by {gains['size', 10]:+.3f} with 10 training rows, "
        "and lose on average once 100% of them are wrong."
    )
    for factor in ("size", "C", "wrong_share"):
        table = pd.read_csv(tmp_path / f"table_{factor}.csv", index_col="Data")
        assert table.loc["river"].tolist() == pytest.approx(gains[factor].tolist(), abs=5e-4)


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (river(kind="number"), {}, "needs two classes"),
        (river(groups=np.zeros(200, int)), {}, "too few rows or groups"),
        (river(n=30), {}, r"\[20\] fits its 20 rows"),
        (river(), {"sizes": [500]}, r"none of the `sizes` \[500\]"),
    ],
    ids=["a number", "one group", "size is too large", "all sizes are too large"],
)
def test_refusals(data, settings, message):
    with pytest.raises(InputError, match=message):
        run_study(data, **settings)
