from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from robust_reference import random_chain, random_stack
from sklearn.svm import SVC
from study_helpers import as_run, build_page, check_finding, params_of

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.report.claims import NOT_REPRODUCED, REPRODUCED
from signfit.report.published import paper_file, read_paper
from signfit.robust.chance_classifier import ChanceConstrainedSVC
from signfit.robust.classifier import RobustKernelSVC
from signfit.robust.kernel_set import KernelSet
from signfit.robust.prediction import ERRORS, mean_weight, sample_weights
from signfit.robust.problem import Problem
from signfit.robust.solvers import chance
from signfit.studies.registry import protocol_of
from signfit.studies.robust import bental2012
from signfit.studies.robust import timing as robust_timing
from signfit.studies.robust.bental2012 import judge
from signfit.studies.robust.fits import Items, Split, stratified_folds
from signfit.studies.robust.selection import choose_settings, nested_scores
from signfit.studies.robust.structures import protocol as robust_structures

PAPER = "bental2012"
SMALL = {"per_class": 10, "n_kernels": 3, "repeats": 2, "noise": ["beta"], "folds": 3, "dimensions": [20, 30]}


def reported(study, params, folder, data=None, repeats=range(1)):
    """Run a study, build its page, and return the run with its findings."""
    run = as_run(study, params, protocol_of(study).run(data or Dataset(), params, repeats), "made_up", PAPER)
    page = build_page(run, folder)
    if sentence := bental2012.finding(run):
        assert "synthetic" in check_finding(sentence) or data
    assert "nan" not in " ".join(page.summaries)
    findings = {finding.claim_id: finding for finding in judge(run)}
    assert set(findings) <= set(read_paper(paper_file(PAPER)).claims)
    return run, findings


def test_the_grids_shortcuts_give_the_estimators_fits():
    stack, labels = random_stack(0, 40, kind="gaussian")
    split = Split(Items(KernelSet.from_stack(stack), labels.astype(float)), np.arange(30, 40))
    train, test, known = stack[:30, :30], stack[30:, :30], labels[:30]
    costs, params = [1000.0, 500.0, 0.3], params_of("robust_methods", kappa=2, tol=1e-9)
    mean = np.array([1, *[mean_weight(3, 2, 2)] * 3])
    peers = {
        "robust": [(RobustKernelSVC(2, C=C, tol=1e-9), np.eye(4)) for C in costs],
        "chance": [(ChanceConstrainedSVC(epsilon, C), np.eye(4)) for C in costs for epsilon in (0.1, 0.4)],
        "mean_kernel": [(SVC(kernel="precomputed", C=C, tol=1e-8), mean) for C in costs],
        "nominal": [(SVC(kernel="precomputed", C=C, tol=1e-8), np.eye(4)[0]) for C in costs],
    }
    draws = sample_weights(3, 2, 2, 20, np.random.default_rng(0))
    for method, models in peers.items():
        fits = split.fit_grid(method, costs, [0.1, 0.4], params)
        for fit, wrong, (model, mix) in zip(fits, split.predict(fits).mistakes(draws), models, strict=True):
            scores = model.fit(train @ mix, known).decision_function(test @ mix)
            np.testing.assert_allclose(test @ fit.weights @ fit.coef + fit.intercept, scores, atol=2e-3)
            votes = np.sign([test @ [1, *eta] @ fit.coef + fit.intercept for eta in draws])
            assert (wrong[:, 0] == (np.sign(scores) != labels[30:])).all()
            assert (wrong[:, 3] == (votes != labels[30:]).any(axis=0)).all()


def test_a_test_folds_labels_do_not_reach_its_model():
    stack, labels = random_stack(1, 36, kind="gaussian", overlap=2)
    items, rng = Items(KernelSet.from_stack(stack), labels.astype(float)), np.random.default_rng(0)
    folds, draws = stratified_folds(labels, 4, rng), sample_weights(3, 1, 2, 11, rng)
    assert sorted(np.concatenate(folds)) == list(range(36))
    flipped = items.labels.copy()
    flipped[folds[1]] *= -1
    params = params_of("robust_methods", epsilon=[0.1, 0.5])
    before, after = (
        pd.DataFrame(nested_scores(given, folds, draws, params, []))
        for given in (items, replace(items, labels=flipped))
    )
    own = before["split"] == 1
    pd.testing.assert_frame_equal(before.loc[own, ["C", "epsilon"]], after.loc[own, ["C", "epsilon"]])
    np.testing.assert_allclose(before.loc[own, "effective_error"], 1 - after.loc[own, "effective_error"])
    assert (before.loc[~own, "C"] != after.loc[~own, "C"]).any()


def test_each_measure_chooses_its_own_setting():
    assert choose_settings(np.array([[0, 5, 2, 2], [3, 1, 2, 9], [3, 1, 2, 9], [9, 9, 2, 2]])).tolist() == [0, 2, 0, 0]


def test_kappa_study(tmp_path):
    params = params_of("robust_kappa", **SMALL, kappa=[2, 0])
    run, findings = reported("robust_kappa", params, tmp_path, repeats=range(2))
    rows = run.scores.groupby("method")["kappa"].agg(sorted).to_dict()
    assert rows == dict.fromkeys(["robust", "mean_kernel", "nominal"], [0] * 6 + [2] * 6) | {"libsvm": [0] * 6}
    assert run.scores["duality_gap"].max() <= 1e-4
    assert findings["kappa_zero"].verdict == REPRODUCED
    alone = protocol_of("robust_kappa").run(Dataset(), params, range(1, 2))["scores"]
    np.testing.assert_array_equal(alone["duality_gap"], run.scores.loc[run.scores["repeat"] == 1, "duality_gap"])


def test_methods_study(tmp_path):
    run, findings = reported("robust_methods", params_of("robust_methods", **SMALL, time_cap=600), tmp_path)
    assert set(run.scores["status"]) == {"solved"}
    assert run.scores["method"].nunique() == 6
    assert findings["solvers_agree"].verdict == REPRODUCED


def test_without_cvxpy_the_rows_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr(robust_timing, "socp_is_installed", lambda: False)
    run, findings = reported("robust_methods", params_of("robust_methods", **SMALL), tmp_path)
    assert run.scores.loc[run.scores["method"] == "robust_socp", "status"].str.contains("cvxpy is not installed").all()
    assert "cvxpy is not installed" in (tmp_path / "table_solvers.md").read_text()
    assert "faster_than_socp" not in findings


def test_convergence_study(tmp_path):
    params = params_of("robust_convergence", cases=[{"per_class": 15, "C": 1}], max_steps={"printed": 50})
    run, findings = reported("robust_convergence", params, tmp_path)
    assert run.scores.set_index("method").loc["adaptive", "duality_gap"] <= 1e-8
    assert (findings["rate_adaptive"].verdict, findings["rate_printed"].verdict) == (REPRODUCED, NOT_REPRODUCED)


def test_scaling_study_keeps_its_caps(tmp_path):
    params = params_of("robust_scaling", per_class=[100, 110, 5000], n_kernels=[8], time_cap=1e-6, max_gigabytes=0.1)
    run, _ = reported("robust_scaling", params, tmp_path)
    status = run.scores.set_index(["items", "method"])["status"]
    assert status[200].tolist() == ["solved", "stopped at the time cap", "stopped at the time cap"]
    assert status[220].str.contains("smaller case").tolist() == [False, True, True]
    assert status[10000].str.contains("max_gigabytes").all()
    assert "n = 10,000 with L = 8" in (tmp_path / "table_scaling.md").read_text()


def test_socp_is_not_given_more_than_its_limit():
    stack, labels = random_stack(0)
    problem = Problem(KernelSet.from_stack(stack), labels.astype(float), 1.0, 1.0, 2.0)
    result = robust_timing.timed_solve("socp", problem, params_of("robust_scaling", socp_max_entries=10))
    assert result.status.startswith("not run")


def made_up_structures(per_class=4):
    rng, count = np.random.default_rng(0), 3 * per_class
    classes = np.arange(count) % 3
    shapes = [random_chain(rng, 20, stiffness) for stiffness in (0.3, 1.5, 10)]
    coordinates = np.concatenate([shapes[code] + rng.normal(0, 0.1, (20, 3)) for code in classes])
    arrays = {"coordinates": coordinates, "lengths": np.full(count, 20), "resolution": np.full(count, 0.5)}
    ids = [f"s{index}" for index in range(count)]
    return Dataset("made_up", ids=ids, targets=classes[:, None] * 1.0, class_names=["a", "b", "c"], arrays=arrays)


def test_structure_study(tmp_path):
    data = made_up_structures()
    params = params_of("robust_structures", n_kernels=3, jobs=2, C=[1, 100], epsilon=[0.1], solvers=["fss"])
    data.arrays |= robust_structures.precompute(data, params, 2)
    np.testing.assert_array_equal(data.arrays["kernels"], robust_structures.precompute(data, params, 1)["kernels"])
    run, findings = reported("robust_structures", params, tmp_path, data, range(2))
    tuned = run.scores[(run.scores["tuned_for"] == ERRORS[0]) & (run.scores["method"] == "robust")]
    assert tuned.groupby("task").size().to_dict() == {"a vs b": 8, "a vs c": 8, "b vs c": 8}
    assert tuned["effective_error"].max() == 0
    np.testing.assert_allclose(run.tables["kernel_error"]["fast"], run.tables["kernel_error"]["exact"], rtol=0.02)
    assert set(robust_structures.run(data, params, range(1, 2))["scores"]["task"]) == {"a vs c"}
    assert "proteins_robust" in findings
    assert "listed_pairs" not in findings


@pytest.mark.parametrize(
    ("per_class", "folds", "message"),
    [(2, None, "class 'a' has 2 structures"), (51, None, "Set `folds: 5`"), (4, 9, "hold only 8"), (334, 5, "limit")],
)
def test_structure_study_refuses_unusable_sizes(per_class, folds, message):
    data, params = made_up_structures(per_class), params_of("robust_structures", n_kernels=1, rank=4, folds=folds)
    with pytest.raises(InputError, match=message):
        data.arrays |= robust_structures.precompute(data, params, 1)
        robust_structures.run(data, params, range(1))


@pytest.mark.parametrize("reading", ["printed", "rescaled", "single_rescaled"])
@pytest.mark.parametrize("method", ["robust", "chance", "mean_kernel", "nominal"])
def test_each_reading_equals_its_transcription(method, reading):
    """As for structures, the centre K̄ is the mean of the base kernels, and the nominal SVM trains on another kernel."""
    stack, labels = random_stack(2, 90, kind="gaussian")
    labels[:12] = 1  # Unequal classes give an intercept, without which the scale would not matter.
    plain, bases = stack[:, :, 0], stack[:, :, 1:]
    centre = bases.mean(axis=2)
    items = Items(KernelSet.from_stack(np.dstack([centre, bases])), labels.astype(float), plain)
    split, draws = Split(items, np.arange(30, 90)), sample_weights(3, 2, 2, 21, np.random.default_rng(0))
    fits = split.fit_grid(method, [10.0, 0.5], [0.3], params_of("robust_methods", kappa=2))
    for fit, wrong in zip(fits, split.predict(fits).mistakes(draws, reading=reading), strict=True):
        size = 1 if reading == "printed" else fit.weights.sum()
        tested = {
            "printed": [centre + bases @ eta for eta in draws],
            "rescaled": [size * (centre + bases @ eta) / (1 + eta.sum()) for eta in draws],
            "single_rescaled": [size * bases[:, :, index] for index in range(3)],
        }[reading]
        trained = plain if method == "nominal" else fit.weights[0] * centre + bases @ fit.weights[1:]
        effective, nominal, *votes = (
            np.sign(kernel[30:, :30] @ fit.coef + fit.intercept) != labels[30:]
            for kernel in (trained, size * centre, *tested)
        )
        np.testing.assert_array_equal(
            wrong.T, [effective, nominal, np.mean(votes, axis=0) > 0.5, np.any(votes, axis=0)]
        )


def test_the_nominal_svm_trains_on_the_unperturbed_kernel_and_its_nominal_rule_uses_the_mean():
    stack, labels = random_stack(3, 70, kind="gaussian")
    plain, centre = stack[:, :, 0], stack[:, :, 1:].mean(axis=2)
    items = Items(KernelSet.from_stack(np.dstack([centre, stack[:, :, 1:]])), labels.astype(float), plain)
    split = Split(items, np.arange(30, 70))
    fits = split.fit_grid("nominal", [10.0], [], params_of("robust_methods", tol=1e-9))
    peer = SVC(kernel="precomputed", C=10, tol=1e-8).fit(plain[:30, :30], labels[:30])
    on_plain, on_centre = ((peer.predict(kernel[30:, :30]) != labels[30:]).tolist() for kernel in (plain, centre))
    assert on_plain != on_centre
    assert split.predict(fits).mistakes(np.zeros((1, 3)))[0, :, :2].T.tolist() == [on_plain, on_centre]


def few_items():
    stack, labels = random_stack(1, 36, kind="gaussian", overlap=2)
    rng = np.random.default_rng(0)
    items = Items(KernelSet.from_stack(stack), labels.astype(float))
    return items, stratified_folds(labels, 3, rng), sample_weights(3, 1, 2, 11, rng)


def test_each_reading_is_tuned_as_if_it_were_alone():
    params, readings = params_of("robust_methods", epsilon=[0.1]), ["printed", "single_rescaled"]
    together, *alone = (
        pd.DataFrame(nested_scores(*few_items(), params, [], own)).drop(columns="seconds")
        for own in (readings, readings[:1], readings[1:])
    )
    for reading, expected in zip(readings, alone, strict=True):
        pd.testing.assert_frame_equal(together[together["reading"] == reading].reset_index(drop=True), expected)
    assert (alone[0]["C"] != alone[1]["C"]).any()


@pytest.mark.parametrize(("starts", "solvers", "restarted"), [(4, ["fss"], 3), (1, ["fss"], 0), (4, [], 0)])
def test_chance_starts_repeats_the_chosen_fit_where_the_solvers_run(starts, solvers, restarted, monkeypatch):
    params = params_of("robust_methods", C=[1, 10], epsilon=[0.1, 0.4], chance_starts=starts, tol=0.01)
    # The first call in a process also warms the solvers up, which must not be counted.
    next(nested_scores(*few_items(), params, solvers))
    points, solve = [], chance.solve_chance
    # The grid has a solver of its own, so only the restarts come through here.
    monkeypatch.setattr(chance, "solve_chance", lambda *given: points.append(given[1].copy()) or solve(*given))
    scores = pd.DataFrame(nested_scores(*few_items(), params, solvers)).query("tuned_for == 'robust_error'")
    once, again = (scores[scores["method"] == name][["C", "epsilon"]] for name in ("chance", "chance_restarted"))
    assert again.to_numpy().tolist() == once.to_numpy().tolist()[:restarted]
    assert len(points) == restarted * starts
    assert len({point.tobytes() for point in points if point.any()}) == restarted * (starts - 1)


def test_the_page_sets_the_readings_side_by_side(tmp_path):
    data, readings = made_up_structures(3), ["rescaled", "single_rescaled"]
    params = params_of("robust_structures", n_kernels=3, jobs=1, C=[1], epsilon=[0.1], solvers=[], readings=readings)
    data.arrays |= robust_structures.precompute(data, params, 1)
    run = as_run("robust_structures", params, robust_structures.run(data, params, range(1)), "made_up", PAPER)
    run.scores["robust_error"] = np.where(run.scores["reading"] == "rescaled", 0.1, 0.6)
    assert "robust accuracy is 40.0% to 90.0% under 2 readings" in build_page(run, tmp_path).finding
    table = pd.read_csv(tmp_path / "table_readings.csv").query("Measure == 'Robust'")
    assert dict(zip(table["Reading"], table["Robust SVM"], strict=True)) == {
        "At the training scale": 90,
        "Single kernels, at the training scale": 40,
        "Published": 25.14,
    }
