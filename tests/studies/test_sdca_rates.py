import numpy as np
import pandas as pd
import pytest
from sign_study_helpers import river
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import maxabs_scale, normalize
from study_helpers import as_run, build_page, params_of

from signfit.studies.linear.sdca_rates import protocol as sdca_rates
from signfit.studies.linear.sdca_rates.page import mean_epochs


def run_study(**settings):
    params = params_of("sdca_rates", repeats=2, **settings)
    return as_run("sdca_rates", params, sdca_rates.run(river(n=80), params, range(1)))


@pytest.mark.parametrize("solver", ["sdca", "exact_sdca"])
def test_runs_end_at_the_last_gap_and_within_eq_19(solver):
    run, n, lambda_ = run_study(solver=solver, C=3), 80, 1 / (3 * 80)
    # For each loss, γ of its (1/γ)-smoothness and its value at w = 0. The rows have R = 1.
    losses = {"smoothed_hinge": (1, 0.5), "squared_hinge": (0.5, 1), "logistic": (4, np.log(2))}
    traces = run.tables["traces"].groupby(["loss", "method", "repeat"])["gap"].agg(list)
    assert len(run.scores) == 3 * 2 * 2
    for row in run.scores.itertuples():
        (gamma, first), gaps = losses[row.loss], traces[row.loss, row.method, row.repeat]
        steps = n + 1 / (lambda_ * gamma)
        assert row.bound == pytest.approx(steps * np.log(steps * first / 1e-9) / n)
        assert gaps[-1] <= 1e-9 < min(gaps[:-1]) and row.epochs == len(gaps) <= row.bound
    assert len(set(map(tuple, traces))) == len(traces)


def test_the_gap_is_in_the_papers_scale_and_bounds_the_error(monkeypatch):
    iterates, certify = [], sdca_rates.certify
    monkeypatch.setattr(sdca_rates, "certify", lambda *given: iterates.append(given[1].copy()) or certify(*given))
    gaps = run_study(losses=["logistic"], C=3).tables["traces"].query("method == 'conventional'")["gap"].to_numpy()
    X, y = normalize(maxabs_scale(river(n=80).features)), river(n=80).targets[:, 0]

    def objective(w):
        return w @ w / (2 * 3 * 80) + log_loss(y, 1 / (1 + np.exp(-X @ w)))

    best = objective(LogisticRegression(C=3, fit_intercept=False, tol=1e-12, solver="newton-cg").fit(X, y).coef_[0])
    errors = np.array([objective(w) for w in iterates[: len(gaps)]]) - best
    assert (errors <= gaps + 1e-12).all()
    # The dual objective starts at 0 and never falls.
    assert (gaps <= errors + best).all()


def test_mean_epochs_are_unknown_unless_every_run_arrives():
    gaps = {0: [1e-2, 1e-4, 1e-7, 1e-10], 1: [1e-4, 1e-2, 1e-5, 1e-7]}
    traces = [
        {"loss": "logistic", "method": "conventional", "repeat": repeat, "epoch": epoch, "gap": gap}
        for repeat, own in gaps.items()
        for epoch, gap in enumerate(own, 1)
    ]
    run = as_run("sdca_rates", params_of("sdca_rates"), {"traces": traces})
    np.testing.assert_array_equal(mean_epochs(run, "river"), [[1.5, 3.5, np.nan]])


def test_the_page_says_so_if_a_run_does_not_arrive(tmp_path):
    run = run_study(losses=["smoothed_hinge"], passes=2)
    assert "in over 2 epochs with the signs and over 2 without" in build_page(run, tmp_path).finding
    table = pd.read_csv(tmp_path / "table_epochs_river.csv")
    assert table.iloc[:, -2].isna().all() and "never" in (tmp_path / "table_epochs_river.md").read_text(
        encoding="utf-8"
    )
    assert table["Bound of Theorem 2"].tolist() == pytest.approx([run.scores["bound"][0]] * 2)
