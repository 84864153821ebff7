from dataclasses import replace

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from study_helpers import as_run, build_page, params_of

from signfit.data.dataset import TRAIN, Dataset
from signfit.errors import InputError
from signfit.report.page import Page
from signfit.studies.pairwise.sensitivity import page as sensitivity_page
from signfit.studies.pairwise.sensitivity import protocol
from signfit.studies.pairwise.sensitivity.parameters import LEAK
from signfit.studies.pairwise.splits import splits

STUDY = "pairwise_sensitivity"


def parameters(**changes):
    return params_of(STUDY, **{"splits": 1, "lambda_times_n": [0.1, 10], "tol": 1e-5} | changes)


@pytest.fixture(scope="module")
def data():
    """Enough items for the batch solver, in which the leak shares a matrix with `all_columns`."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(110, 6))
    lengths = rng.uniform(3, 9, 110)
    similarity = np.outer(lengths, lengths) * np.exp(-np.square(points[:, None] - points).sum(axis=2) / 6)
    targets = (points[:, :2] + rng.normal(size=(110, 2)) > 0.4).astype(float)
    return Dataset(name="toy", targets=targets, task_names=["a", "b"], similarity=similarity)


@pytest.fixture(scope="module")
def split(data):
    """That of the main study."""
    return next(splits(data, params_of("pairwise"), range(1)))


@pytest.fixture(scope="module")
def scores(data):
    return protocol.run(data, parameters(), range(1))["scores"]


def transcribe(variant, raw, split):
    """The features of all items."""
    normalised = raw / np.sqrt(np.outer(raw.diagonal(), raw.diagonal()))
    log, raw = np.log(raw.clip(1))[:, split.train], raw[:, split.train]
    log_unit, raw_unit = (X / np.linalg.norm(X, axis=1, keepdims=True) for X in (log, raw))
    return {
        "log": log,
        "normalised": normalised[:, split.train],
        "raw_unit": raw_unit,
        "log_unit": log_unit,
        "log_unit_centred": log_unit - log_unit[split.train].mean(axis=0),
        "raw_unit_intercept": np.insert(raw_unit, len(split.train), 10, axis=1),
        "log_unit_intercept": np.insert(log_unit, len(split.train), 10, axis=1),
    }.get(variant, normalised[:, [*split.train, *split.test]])


@pytest.mark.parametrize("variant", [name for name in parameters().variants if name != "raw_unit_stopped"])
def test_each_variant_scores_as_cvxpy_does_on_its_transcription(variant, data, split, scores):
    X, y = transcribe(variant, data.similarity, split), 2 * data.targets[:, 1] - 1
    signs = y[[*split.train, *split.test]] if variant == LEAK else y[split.train]
    w = cp.Variable(X.shape[1])
    objective = 0.1 * cp.sum_squares(w) / 2 + cp.sum(cp.pos(1 - cp.multiply(y[split.train], X[split.train] @ w)))
    own = scores.set_index(["variant", "task", "lambda_times_n", "method"])["roc_auc"]
    for method, limits in {"conventional": [], "sign_constrained": [cp.multiply(signs, w[: len(signs)]) >= 0]}.items():
        cp.Problem(cp.Minimize(objective), limits).solve(cp.CLARABEL)
        expected = roc_auc_score(y[split.test], X[split.test] @ w.value)
        assert own[variant, "b", 0.1, method] == pytest.approx(expected, abs=3e-3)


def test_the_stopped_variant_is_raw_unit_before_it_converges(data, scores):
    converged = scores.query("variant == 'raw_unit' and lambda_times_n == 10")["roc_auc"].tolist()
    early, late = (
        protocol.run(data, parameters(variants=["raw_unit_stopped"], lambda_times_n=[10], iterations=count), range(1))[
            "scores"
        ]
        for count in (1, 500)
    )
    assert late["roc_auc"].tolist() == pytest.approx(converged, abs=0.01)
    assert early["duality_gap"].min() > late["duality_gap"].max()


def test_only_the_deliberate_leak_depends_on_the_test_labels(data, split, scores):
    targets = data.targets.copy()
    targets[split.test] = 1 - targets[split.test]
    after = protocol.run(replace(data, targets=targets), parameters(), range(1))["scores"]
    # The same model has the opposite score against the opposite labels.
    has_changed = (scores["roc_auc"] + after["roc_auc"] - 1).abs() > 1e-9
    assert set(scores[has_changed].groupby(["variant", "method"]).groups) == {(LEAK, "sign_constrained")}


def test_the_page_marks_the_leak_and_keeps_it_out_of_its_finding(scores, tmp_path):
    shown = scores[scores["variant"].isin(["log", LEAK])].copy()
    shown["roc_auc"] = 0.7 + (shown["method"] == "sign_constrained") * np.where(shown["variant"] == LEAK, 0.2, 0.01)
    page = build_page(
        as_run(STUDY, parameters(variants=["log", LEAK]), {"scores": shown}, "toy", "tajima2021"), tmp_path
    )
    assert "by +0.010 at the best λ" in page.finding and "0.200" not in page.finding + page.summaries[0]
    captions = [block.caption for block in page.blocks if hasattr(block, "caption")]
    assert len(captions) == 2 and all("no evidence of what the authors did" in caption for caption in captions)
    table = pd.read_csv(tmp_path / "table_variants_toy.csv")
    assert table["Variant"][table["Gain"] > 0.19].str.startswith("DELIBERATE LEAK").tolist() == [True, True]


def test_the_page_of_the_leak_alone_gives_no_gain(scores, tmp_path):
    page, tables = Page(tmp_path), {"scores": scores[scores["variant"] == LEAK]}
    sensitivity_page.build(as_run(STUDY, parameters(variants=[LEAK]), tables, "toy"), page)
    assert page.finding == "On toy, only the deliberate leak was run."


@pytest.mark.parametrize("changes", [{"target_kind": "number"}, {"roles": np.full((110, 2), TRAIN)}])
def test_refusals(data, changes):
    with pytest.raises(InputError, match=r"datasets\.toy: the study pairwise_sensitivity needs"):
        protocol.run(replace(data, **changes), parameters(), range(1))


def test_the_flat_objectives_get_the_smaller_gap(data):
    params = parameters(variants=["log_unit", "log"], tol=0.05, flat_tol=1e-7)
    gaps = protocol.run(data, params, range(1))["scores"].groupby(["variant", "lambda_times_n"])["duality_gap"].max()
    assert gaps.index[gaps <= 1e-7].tolist() == [("log_unit", 10)]
