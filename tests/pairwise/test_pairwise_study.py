import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from study_helpers import as_run, build_page, params_of

from signfit import load_model
from signfit.data.dataset import TEST, TRAIN, Dataset
from signfit.errors import InputError
from signfit.pairwise.alignment import SmithWaterman
from signfit.studies.pairwise.fits import raw_scores
from signfit.studies.pairwise.splits import fold_numbers, splits
from signfit.studies.pairwise.svm_pairwise import protocol as pairwise


def parameters(**changes):
    return params_of("pairwise", **{"splits": 2, "folds": 3, "lambda_times_n": [0.01, 100]} | changes)


@pytest.fixture(scope="module")
def data():
    """Four families of mutated sequences. The last six items have no label."""
    random, letters = np.random.default_rng(0), np.array(list("ACDEFGHIKLMNPQRSTVWY"))
    family = np.arange(66) % 4
    ancestors = random.choice(letters, (4, 60))[family]
    mutated = np.where(random.random(ancestors.shape) < 0.55, random.choice(letters, ancestors.shape), ancestors)
    sequences = ["".join(row) for row in mutated]
    targets = np.column_stack([family == 0, family < 2]).astype(float)
    targets[60:] = np.nan
    return Dataset(
        name="toy",
        ids=[f"p{index}" for index in range(66)],
        targets=targets,
        task_names=["01", "<b>50% $x_"],
        sequences=sequences,
        similarity=SmithWaterman().all_pairs(sequences),
        arrays={"alignment": np.array(json.dumps({}))},
    )


def test_results_do_not_depend_on_how_jobs_are_cut(data):
    whole = pairwise.run(data, parameters(), range(2))["scores"]
    pieces = [pairwise.run(data, parameters(), range(start, start + 1))["scores"] for start in (0, 1)]
    pd.testing.assert_frame_equal(whole, pd.concat(pieces, ignore_index=True))
    assert set(whole["representation"]) == {"log", "normalised"}
    assert whole["roc_auc"].mean() > 0.8
    assert whole["duality_gap"].max() <= 1e-3


def test_test_items_cannot_reach_training_or_selection(data):
    (split,) = splits(data, parameters(), range(1))
    targets, similarity = data.targets.copy(), data.similarity.copy()
    targets[split.test] = 1 - targets[split.test]
    similarity[:, split.test] *= 3
    before, after = (
        pairwise.run(version, parameters(representations="log"), range(1))
        for version in (data, replace(data, targets=targets, similarity=similarity))
    )
    np.testing.assert_array_equal(before["all_fits"]["duality_gap"], after["all_fits"]["duality_gap"])
    np.testing.assert_array_equal(before["scores"]["value"], after["scores"]["value"])
    np.testing.assert_allclose(before["scores"]["roc_auc"], 1 - after["scores"]["roc_auc"])


def test_a_missing_self_hit_is_estimated_from_training_items_alone():
    hits = Dataset(format="hits", similarity=np.array([[0.0, 5, 90], [5, 50, 7], [90, 7, 0]]))
    block, own, _ = raw_scores(hits, np.arange(3), np.array([0, 1]))
    assert block.tolist() == [[5, 5], [5, 50], [90, 7]]
    assert own.tolist() == [5, 50, 90]


def test_groups_stay_whole_in_splits_and_folds(data):
    groups = np.random.default_rng(0).integers(0, 12, 66)
    for split in splits(replace(data, groups=groups), parameters(), range(5)):
        assert not set(groups[split.train]) & set(groups[split.test])
        assert sorted([*split.train, *split.test]) == list(range(60))
    folds = fold_numbers(groups, 3, np.random.default_rng(0))
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    with pytest.raises(InputError, match="one group"):
        list(splits(replace(data, groups=np.zeros(66, int)), parameters(), range(1)))


def test_predefined_splits_run_each_task_once(data):
    roles = np.column_stack([np.where(np.arange(66) < cut, TRAIN, TEST) for cut in (20, 40)]).astype(np.int8)
    scores = pairwise.run(replace(data, roles=roles), parameters(splits=3, representations="log"), range(3))["scores"]
    assert scores[["n_train", "n_test"]].to_numpy().tolist() == [[20, 40]] * 2 + [[40, 20]] * 2


def test_a_task_without_both_classes_is_skipped_and_listed(data):
    targets = data.targets.copy()
    targets[1:60, 0] = 0
    tables = pairwise.run(replace(data, targets=targets), parameters(representations="log"), range(1))
    assert tables["skipped"]["task"].tolist() == ["01"]
    assert "01" not in set(tables["scores"]["task"])


def test_saved_model_scores_sequences_as_the_ranking_does(data, tmp_path):
    tables, model = pairwise.finalise(data, parameters(representations="normalised"))
    model.save(tmp_path / "model.json")
    scores = load_model(tmp_path / "model.json").score_sequences(data.sequences[60:])
    ranked = tables["predictions"].pivot(index="id", columns="task", values="score")
    np.testing.assert_allclose(ranked.loc[data.ids[60:], data.task_names], scores)
    assert set(tables["predictions"].query("task == '01' and rank <= 2")["id"]) == {"p60", "p64"}
    assert ((2 * tables["weights"]["label"] - 1) * tables["weights"]["weight"]).min() >= 0


def test_page_shows_all_three_methods_and_the_final_model(data, tmp_path):
    params = parameters(methods=["conventional", "sign_constrained", "potential"], representations="log")
    tables = pairwise.run(data, params, range(2)) | pairwise.finalise(data, params)[0]
    page = build_page(as_run("pairwise", params, tables, "toy"), tmp_path)
    table = pd.read_csv(tmp_path / "table_roc_toy_log.csv", dtype=str)
    assert table["Task"].tolist() == [*data.task_names, "Mean"]
    assert {"Conventional", "Sign-constrained", "P-SVM", "Corrected p"} <= set(table)
    assert {"weights_toy.png", "table_top_toy.csv", "differences_toy.pdf"} <= set(page.files)
