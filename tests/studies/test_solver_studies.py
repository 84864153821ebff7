"""The convergence, solver_comparison, epoch_time and multiclass studies, with their pages."""

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from sign_study_helpers import river
from sklearn.preprocessing import maxabs_scale, normalize
from study_helpers import as_run, build_page, params_of

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.linear.solvers.registry import SOLVERS
from signfit.studies.linear import nakajima2023
from signfit.studies.linear.convergence import page as convergence_page
from signfit.studies.linear.convergence import protocol as convergence
from signfit.studies.linear.epoch_time import protocol as epoch_time
from signfit.studies.linear.multiclass import protocol as multiclass
from signfit.studies.linear.solver_comparison import protocol as solver_comparison
from signfit.studies.linear.tasks import rescale, signs_of


def centred(**fields):
    data = river(n=80, **fields)
    data.features = (data.features - data.features.mean(axis=0)) / data.features.std(axis=0)
    return data


def test_the_checkpoints_are_tajimas():
    marks = convergence.checkpoints(100)
    assert len(marks) == 55 and marks[:3] == [1, 2, 3] and marks[-4:] == [87, 92, 96, 100]
    assert marks[marks.index(50) :][:3] == [50, 53, 55]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("density", [0.1, 0.9])
def test_scaling(layout, density):
    X = sparse.random_array((20, 6), density=density, rng=0).toarray() * [1, -50, 0, 1, 1, 1]
    scaled = rescale(layout(X), "columns_and_rows")
    assert sparse.csr_array(scaled).toarray() == pytest.approx(normalize(maxabs_scale(X)))


def test_covariance_signs_stand_in_for_declared_ones():
    data = river()
    y = 2 * data.targets[:, 0] - 1
    assert signs_of(data, data.features, y)[1] == "declared"
    signs, source = signs_of(river(signs=None), sparse.csr_array(data.features), y)
    assert source == "covariance" and signs.tolist() == np.sign(np.cov(y, data.features.T)[0, 1:]).tolist()


def test_convergence_is_in_the_papers_scale(tmp_path):
    data = centred()
    params = params_of("convergence", lambdas_over_n=[0.8], lambdas=[], iterations=20, reference_iterations=50)
    run = as_run("convergence", params, convergence.run(data, params, range(1)))
    w, y = cp.Variable(5), 2 * data.targets[:, 0] - 1
    objective = 0.01 / 2 * cp.sum_squares(w) + cp.mean(cp.pos(1 - cp.multiply(y, normalize(data.features) @ w)))
    optimum = cp.Problem(cp.Minimize(objective), [cp.multiply(data.signs, w) >= 0]).solve(cp.CLARABEL)
    last = convergence_page.last_checkpoint(run, "river").iloc[0]
    assert (last["low"], last["high"]) == pytest.approx((optimum, optimum), rel=1e-5)
    assert last["paper_reference"] < optimum < min(last["frank_wolfe"], last["projected_gradient"])
    assert run.scores.set_index("method")["iterations"]["frank_wolfe"] == 50
    assert run.tables["traces"]["iteration"].max() == 20
    page = build_page(run, tmp_path)
    assert "convergence_river_over_n.png" in page.files


def test_by_default_every_solver_is_compared(tmp_path):
    params = params_of("solver_comparison", passes=30)
    run = as_run("solver_comparison", params, solver_comparison.run(centred(), params, range(1)))
    traces = run.tables["traces"]
    assert set(traces["method"]) == set(SOLVERS) - {"pegasos"} | {"pegasos_10", "pegasos_100"}
    for (loss, method), curve in traces.groupby(["loss", "method"]):
        optimum = run.scores.set_index(["loss", "method"]).loc[loss, "optimum"]
        assert curve["objective"].min() >= optimum["lower_bound"] - 1e-12
        assert curve["seconds"].is_monotonic_increasing
        assert method == "auto" or curve["passes"].tolist() == list(range(1, 31))
    page = build_page(run, tmp_path)
    assert "the signs declared" in page.blocks[1].text and len(page.summaries) == 2


@pytest.mark.parametrize(("kind", "loss"), [("number", "squared_error"), ("multiclass", "softmax")])
def test_the_comparison_takes_other_targets(kind, loss):
    params = params_of("solver_comparison", solvers=["sdca"])
    scores = solver_comparison.run(centred(kind=kind, signs=None), params, range(1))["scores"]
    assert set(scores["loss"]) == {loss} and scores["objective"][1] == pytest.approx(scores["objective"][0], rel=1e-4)


def test_a_comparison_without_a_suitable_solver_is_refused():
    with pytest.raises(InputError, match="None of the `solvers` can fit the loss hinge"):
        solver_comparison.run(river(), params_of("solver_comparison", solvers=["exact_sdca"]), range(1))


def test_all_updates_meet_the_same_pieces():
    params = params_of("epoch_time", features=[50, 200], rows=30, as_printed=True)
    tables = epoch_time.run(Dataset(), params, range(1))
    pieces = tables["epochs"].pivot(index=["features", "epoch"], columns="method", values="pieces")
    assert pieces["sorted"].tolist() == pieces["quadratic"].tolist() == pieces["sorted_all"].tolist()
    assert pieces["sorted"][200, 1] > 5 and tables["scores"]["duality_gap"].max() < 1e-5


def test_the_pieces_follow_the_share_of_signed_features():
    crossings = {}
    for share in (1, 0.25):
        params = params_of("epoch_time", features=[2000], rows=30, max_epochs=1, signed_share=share)
        assert epoch_time._random_problem(2000, params).penalty.signs.sum() == 2000 * share
        crossings[share] = epoch_time.run(Dataset(), params, range(1))["epochs"]["pieces"][0] - 1
    assert crossings[0.25] / crossings[1] == pytest.approx(0.25, rel=0.3)


def test_a_run_over_the_cap_has_no_time(tmp_path, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(epoch_time, "process_time", lambda: next(ticks))
    params = params_of("epoch_time", features=[20, 5000], rows=100, time_cap=0.5, max_epochs=2)
    run = as_run("epoch_time", params, epoch_time.run(Dataset(), params, range(1)), paper="nakajima2023")
    assert run.scores["over_cap"].tolist() == run.scores["seconds"].isna().tolist() == [False, False, True, False]
    assert build_page(run, tmp_path).finding.startswith("On synthetic data")
    assert "over the cap" in (tmp_path / "table_epoch_time.md").read_text()
    assert "over the cap at 1" in next(nakajima2023.judge(run)).measured


def test_top_k_accuracy_shares_ties():
    values = np.array([[3, 2, 1], [3, 2, 2], [0, 0, 0.0]])
    assert multiclass.top_k_accuracy(np.array([1, 1, 1]), values, 2) == pytest.approx((1 + 1 / 2 + 2 / 3) / 3)


def test_the_multiclass_study(tmp_path):
    params = params_of("multiclass", sizes=[20, 500], repeats=2)
    data = centred(kind="multiclass")
    scores = multiclass.run(data, params, range(2))["scores"]
    assert len(scores) == 2 * 3 * 2 and scores["duality_gap"].max() <= 1e-3
    assert (scores.groupby("method")["accuracy"].mean() > 0.5).all()
    assert (scores["top_k_accuracy"] >= scores["accuracy"]).all()
    page = build_page(as_run("multiclass", params, {"scores": scores}), tmp_path)
    assert page.blocks[1].text.endswith("for them: 500.")
    with pytest.raises(InputError, match="`top_k` must be below 3"):
        multiclass.run(data, params_of("multiclass", top_k=3), range(1))
