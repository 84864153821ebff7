"""The Potential SVM's studies, pages and verdicts, on made-up data."""

import os
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from study_helpers import as_run, build_page, check_finding, params_of

from signfit import PotentialSVR
from signfit.data.dataset import TEST, TRAIN, Dataset
from signfit.errors import InputError
from signfit.report.claims import NOT_RUN
from signfit.report.published import paper_file, read_paper
from signfit.studies.cpu_cap import Timed, run_capped
from signfit.studies.potential.knebel2008 import finding, judge
from signfit.studies.potential.methods import METHODS, fit_libsvm, fit_libsvm_for_scores
from signfit.studies.potential.parameters import LibsvmParameters
from signfit.studies.potential.task import Task, load_task
from signfit.studies.registry import protocol_of

PAPER = "knebel2008"


def made_up(kind="number", items=120, name="made_up"):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(items, 4)) * [1, 10, 100, 1]
    values = features[:, 0] + features[:, 1] / 10 + 0.1 * rng.normal(size=items)
    targets = (values if kind == "number" else values > 0).astype(float)[:, None]
    return Dataset(name=name, features=features, targets=targets, target_kind=kind, task_names=["y"])


def run_study(study, data, **options):
    params = params_of(study, **options)
    return as_run(study, params, protocol_of(study).run(data, params, range(1)), data.name, PAPER)


def verdicts(run):
    found = {judged.claim_id: judged.verdict for judged in judge(run)}
    assert set(found) <= set(read_paper(paper_file(PAPER)).claims)
    if sentence := finding(run):
        check_finding(sentence)
    return found


@pytest.fixture
def uncapped(monkeypatch):
    """Each fit runs once, in this process."""
    monkeypatch.setattr("signfit.studies.potential.methods.run_capped", lambda call, *_: Timed(call(), 1.0))


def test_the_cap_stops_a_call_and_passes_on_values_and_errors():
    assert run_capped(lambda: sum(range(10**12)), 0.05) is None
    assert run_capped(lambda: 7, 60, most_runs=3).value == 7
    with pytest.raises(ZeroDivisionError):
        run_capped(lambda: 1 / 0, 60)
    with pytest.raises(RuntimeError, match="exit code 3"):
        run_capped(lambda: os._exit(3), 60)


def test_the_comparison_scores_what_a_scikit_learn_pipeline_would(tmp_path):
    data = made_up(name="heart")
    run = run_study("potential_comparison", data, folds=3, epsilon=0.05, test_size=2500)
    unscaled = run.params.model_copy(update={"scaling": "none"})
    expected = []
    for training, test in load_task(data, unscaled).folds(unscaled):
        model = make_pipeline(StandardScaler(), PotentialSVR(epsilon=0.05)).fit(training.features, training.target)
        expected.append(np.mean((model.predict(test.features) - test.target) ** 2))
    np.testing.assert_allclose(run.scores.query("method == 'potential'")["mse"], expected, rtol=1e-6)
    assert list(run.tables["fits"]["method"]) == ["potential", "smo", "libsvm"]
    assert f"P-SVM has MSE {np.mean(expected):#.3g}" in build_page(run, tmp_path).finding
    assert "(the paper: 9)" in check_finding(finding(run))
    assert "Paper: libsvm" in (tmp_path / "table_comparison.md").read_text(encoding="utf-8")


def test_groups_stay_together_and_a_predefined_test_set_stays_out():
    data = made_up()
    data.groups = np.arange(120) // 6
    data.roles = np.where(np.arange(120) < 90, TRAIN, TEST)[:, None]
    params = params_of("potential_comparison", folds=5)
    for training, test in load_task(data, params).folds(params):
        assert not set(training.groups) & set(test.groups)
        assert {*training.groups, *test.groups} == set(range(15))
    assert set(load_task(data, params, with_test_rows=True).groups[90:]) == set(range(15, 20))


def test_all_variants_solve_the_same_problem(tmp_path):
    run = run_study("smo_variants", made_up(name="abalone", items=60), kkt_tol=1e-4, epsilon=0.3)
    assert run.scores["variant"].nunique() == 9
    assert run.scores["duality_gap"].max() < 1e-3
    assert "8 of 8 finish" in build_page(run, tmp_path).summaries[0]
    assert set(verdicts(run)) == {"table2_fastest", "table2_blocks", "table2_annealing"}


def test_scaling_on_sparse_features(tmp_path):
    data = made_up("binary")
    data.features = sparse.hstack([sparse.csr_array(data.features), sparse.csr_array((120, 30))], format="csr")
    run = run_study("potential_scaling", data, kernel="dyadic", folds=3)
    assert sorted(set(run.scores["size"])) == [30, 60, 90, 120]
    assert run.tables["folds"].groupby("method")["accuracy"].mean().min() > 0.85
    assert "training on 120 items" in build_page(run, tmp_path).summaries[0]


@pytest.mark.parametrize("study", ["potential_comparison", "smo_variants", "potential_scaling"])
def test_runs_over_the_cap_have_no_figures(study, tmp_path, monkeypatch):
    monkeypatch.setattr("signfit.studies.potential.methods.run_capped", lambda *arguments: None)
    name = "adult" if study == "potential_scaling" else "abalone"
    options = {"sizes": [1000]} if study == "potential_scaling" else {}
    run = run_study(study, made_up("binary", items=1000, name=name), **options)
    assert run.scores["over_cap"].all()
    assert run.scores[["seconds", "support", "duality_gap"]].isna().all(axis=None)
    assert "over the cap" in build_page(run, tmp_path).summaries[0]
    assert set(verdicts(run).values()) == {NOT_RUN}


@pytest.mark.parametrize(
    ("study", "changes", "options", "message"),
    [
        ("potential_comparison", {"target_kind": "multiclass"}, {}, "two classes or a numeric target"),
        ("potential_comparison", {}, {"task": "z"}, "set `task`"),
        ("potential_comparison", {}, {"folds": 500}, "500 folds"),
        ("potential_comparison", {"targets": np.ones((120, 1))}, {}, "fewer than two different"),
        ("potential_comparison", {}, {"memory_limit": 1e-6}, "kernel matrix"),
        ("smo_variants", {}, {"memory_limit": 1e-6}, "kernel matrix"),
        ("potential_scaling", {}, {"sizes": [121]}, "only 120"),
    ],
)
def test_bad_input_is_named(study, changes, options, message):
    with pytest.raises(InputError, match=f"made_up: .*{message}"):
        run_study(study, replace(made_up(), **changes), **options)


def test_compare_blocks_adds_the_other_kind_for_the_four_variants_with_blocks(uncapped, tmp_path):
    data, options = made_up(name="abalone", items=60), {"kkt_tol": 1e-4, "epsilon": 0.01}
    run = run_study("smo_variants", data, blocks="changed", compare_blocks=True, **options)
    both, free = (
        own.scores.set_index("variant")["steps"]
        for own in (run, run_study("smo_variants", data, blocks="free", **options))
    )
    names = ["smo+++", "smo++-", "smo-++", "smo-+-"]
    added = [f"{name} free" for name in names]
    assert set(both.index) == {*free.index, *added}
    assert both[added].tolist() == free[names].tolist() != both[names].tolist()
    assert "12 of 12 finish" in build_page(run, tmp_path).summaries[0]
    assert "dual, block (free), annealing" in (tmp_path / "table_variants_abalone.md").read_text(encoding="utf-8")
    # The added variants have no part in the verdicts, however fast they are.
    before = verdicts(run)
    run.scores.loc[run.scores["variant"].isin(added), "seconds"] = 1e-6
    assert verdicts(run) == before


@pytest.mark.parametrize(("cv_size", "validated"), [(120, []), (60, [40, 40, 40])])
def test_a_method_over_the_cap_is_not_run_on_as_many_items_again(cv_size, validated, monkeypatch):
    sizes = []

    def cap_libsvm_from_60_items(call, *_):
        if call.func in (METHODS["libsvm"], fit_libsvm_for_scores):
            sizes.append(len(call.args[0]))
            if sizes[-1] >= 60:
                return None
        return Timed(call(), 1.0)

    monkeypatch.setattr("signfit.studies.potential.methods.run_capped", cap_libsvm_from_60_items)
    run = run_study("potential_scaling", made_up("binary"), sizes=[30, 60, 90], folds=3, cv_size=cv_size)
    assert sizes == [30, 60, *validated]
    assert run.scores.query("over_cap")[["method", "size"]].to_numpy().tolist() == [["libsvm", 60], ["libsvm", 90]]
    assert run.tables["folds"].query("over_cap")["method"].tolist() == ([] if validated else ["libsvm"])
    assert "linear_optimum" not in set(run.tables["folds"]["method"])


def test_the_linear_optimum_scores_as_libsvm_does(uncapped):
    data = made_up("binary")
    data.targets[::6] = 1 - data.targets[::6]
    run = run_study("potential_scaling", data, kernel="dyadic", sizes=[120], folds=3, libsvm_C=0.02)
    expected = [
        SVC(kernel="linear", C=0.02, tol=1e-8).fit(training.features, training.target).score(test.features, test.target)
        for training, test in load_task(data, run.params).folds(run.params)
    ]
    optimum = run.tables["folds"].query("method == 'linear_optimum'")
    assert optimum["accuracy"].tolist() == pytest.approx(expected)
    assert optimum["duality_gap"].max() <= 1e-3 and max(expected) < 1


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "dyadic"])
def test_libsvm_gives_the_same_model_from_a_kernel_matrix(kernel, layout):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 60)) * (rng.random((90, 60)) < 0.2)
    task, params = (
        Task("toy", "y", layout(X[:70]), X[:70, :9].sum(axis=1), False, None),
        LibsvmParameters(kernel=kernel),
    )
    plain, quick = fit_libsvm(task, params), fit_libsvm_for_scores(task, params)
    np.testing.assert_allclose(quick.predict(layout(X[70:])), plain.predict(layout(X[70:])), atol=5e-3)
