"""From findings and evidence to the causes in claims.csv, and the place of the sensitivity analyses."""

from types import SimpleNamespace

import pandas as pd
import pytest
from study_helpers import paper_of
from test_nakajima2023 import epoch_time

from signfit.pipeline import page_step
from signfit.pipeline.config import load_config
from signfit.pipeline.plan import Plan
from signfit.pipeline.study_jobs import page_task
from signfit.report.claims import Cited, Evidence, Finding, claim_rows
from signfit.report.overview import write_overview
from signfit.report.summary import Summary
from signfit.storage import write_json
from signfit.studies.registry import PAPERS

PAPER = "nakajima2023"


def evidence(explains, claim="signs_help", case=""):
    return Evidence(claim, "Because.", explains, case)


@pytest.mark.parametrize(
    ("verdict", "on_substitute", "offered", "cause", "cited"),
    [
        ("not reproduced", False, [], "unexplained", 0),
        ("same direction", True, [], "differs on substitute data", 0),
        ("same direction", False, [evidence(True)], "explained", 1),
        ("not reproduced", True, [evidence(False), evidence(True, case="nyc")], "explained", 2),
        ("not reproduced", False, [evidence(False)], "unexplained", 1),
        ("not reproduced", True, [evidence(False)], "differs on substitute data", 1),
        ("not reproduced", False, [evidence(True, case="india"), evidence(True, "fewer_rows")], "unexplained", 0),
        ("reproduced", True, [evidence(True)], "", 0),
        ("not run", True, [evidence(True)], "", 0),
    ],
)
def test_evidence_gives_a_cause_and_leaves_the_verdict(verdict, on_substitute, offered, cause, cited):
    findings = {"nakajima_water": [Finding("signs_help", "1", verdict, on_substitute=on_substitute, case="nyc")]}
    rows = claim_rows(paper_of(PAPER), findings, {}, (Cited("other", entry) for entry in offered))
    (row,) = [row for row in rows if row.measured]
    assert (row.verdict, row.cause, len(row.cited)) == (verdict, cause, cited)


def summary(name, **fields):
    return Summary(name=name, title=name, paper=PAPER, summaries=["It ran."], datasets=[], **{"findings": []} | fields)


def test_claims_csv_has_the_causes_and_says_where_the_evidence_is_from(tmp_path):
    findings = [Finding("signs_help", "1", "not reproduced", on_substitute=case == "b", case=case) for case in "abc"]
    summaries = [
        summary("nakajima_water", findings=findings),
        summary("probe", evidence=[evidence(True, case="a"), evidence(False, case="c")], is_sensitivity=True),
    ]
    write_overview(tmp_path, summaries, [PAPER], [], {}, {})
    claims = pd.read_csv(tmp_path / "claims.csv", keep_default_na=False)
    assert list(claims)[:7] == ["paper", "item", "claim", "published", "measured", "verdict", "note"]
    assert claims[["case", "verdict", "cause", "evidence"]].to_numpy().tolist()[:4] == [
        ["a", "not reproduced", "explained", "probe: Because."],
        ["b", "not reproduced", "differs on substitute data", ""],
        ["c", "not reproduced", "unexplained", "probe: Because."],
        ["", "not run", "", ""],
    ]
    assert "Because." in (tmp_path / "papers" / f"{PAPER}.html").read_text(encoding="utf-8")


def test_a_summary_from_before_the_causes_loads(tmp_path):
    finding = {
        "claim_id": "signs_help",
        "measured": "1",
        "verdict": "same direction",
        "note": "",
        "on_substitute": True,
    }
    stored = {"name": "nakajima_water", "title": "", "paper": PAPER, "summaries": [], "datasets": []}
    write_json(tmp_path / "summary.json", stored | {"findings": [finding]})
    old = Summary.load(tmp_path / "summary.json")
    assert (old.evidence, old.is_sensitivity, old.findings[0].case) == ([], False, "")
    assert claim_rows(paper_of(PAPER), {old.name: old.findings}, {})[0].cause == "differs on substitute data"


@pytest.mark.parametrize(
    ("experiment", "judged", "explained"),
    [("nakajima_epoch_time", ["quadratic_faster", "few_pieces"], []), ("nakajima_pieces", [], ["few_pieces"])],
)
def test_a_sensitivity_analysis_gives_evidence_and_no_verdict(experiment, judged, explained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page_step, "page_of", lambda study: SimpleNamespace(build=lambda run, page: None))
    part = tmp_path / "results" / experiment / "parts/synthetic/0.json"
    part.parent.mkdir(parents=True)
    tables = {name: pd.DataFrame(rows).to_dict("list") for name, rows in epoch_time().tables.items()}
    write_json(part, {"versions": {}, "code": "", "tables": tables})
    config = load_config()
    page_step.build_page(page_task(config, config.experiments[experiment]), [str(part)], [])
    stored = Summary.load(tmp_path / "results" / experiment / "summary.json")
    assert [finding.claim_id for finding in stored.findings] == judged
    assert [entry.claim_id for entry in stored.evidence] == explained
    assert stored.is_sensitivity == (not judged)


def test_no_claim_rests_on_a_sensitivity_analysis():
    experiments = load_config().experiments
    named = {claim.experiment for paper in PAPERS for claim in paper_of(paper).claims.values() if claim.experiment}
    assert not [name for name in named if experiments[name].sensitivity]
    assert all(entry.sensitivity for entry in experiments.values() if entry.study == "pairwise_sensitivity")


def test_sensitivity_false_leaves_the_analyses_to_their_own_targets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text("sensitivity: false")
    on, off = Plan(load_config()), Plan(load_config(["mine.yaml"]))
    analyses = {name for name, entry in on.config.experiments.items() if entry.sensitivity}
    assert {"tajima_variants", "when_signs_help"} <= analyses <= set(on.default_experiments())
    assert set(off.default_experiments()) == set(on.default_experiments()) - analyses
    all_targets, targets = on.named_targets([]), off.named_targets([])
    assert "tajima_variants" in all_targets["tajima2021"]
    for paper in PAPERS:
        assert set(targets[paper]) == set(all_targets[paper]) - analyses
    assert all(targets[name] == [name] for name in analyses)
