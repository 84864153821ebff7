import re
from pathlib import Path

import pytest

from signfit import cli
from signfit.errors import InputError
from signfit.pipeline.config import load_config
from signfit.pipeline.plan import Plan
from signfit.pipeline.study_jobs import parts
from signfit.project import project_root
from signfit.report.published import paper_file, read_paper
from signfit.settings.files import read_yaml
from signfit.studies.registry import PAPERS


@pytest.fixture
def configure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("river.csv").write_text("Temperature,NO,count\n1,2,3\n4,5,600\n")

    def configure(text):
        Path("mine.yaml").write_text(text)
        return load_config(["mine.yaml"])

    return configure


def test_all_mistakes_come_in_one_message(configure):
    with pytest.raises(InputError) as caught:
        configure("""
            ofline: true
            datasets:
              a: {format: table, path: rivr.csv, target: count}
              b: {format: table, path: river.csv, target: count, signs: {Temprature: "+"}}
              c: {format: tabel}
              ../d: {format: sklearn, name: digits}
            experiments:
              e: {study: pairwise, dataset: phage_tale}
              f: {study: pairwise, dataset: phage_tail, split: 3, folds: many, representations: lg}
              g: {study: pairwise, dataset: digits}
              h: {study: pairwise}
              i: {study: pairwise, dataset: phage_tail, per_dataset: {phage_tail: {fold: 2}}}
        """)
    for expected in (
        r"ofline: unknown key. Did you mean 'offline'",
        r"datasets.a.path: there is no file .*Did you mean 'river.csv'",
        r"datasets.b.signs.*Did you mean 'Temperature'",
        r"datasets.c.format.*Did you mean 'table'",
        r"datasets.../d: this cannot be a folder",
        r"experiments.e.dataset.*Did you mean 'phage_tail'",
        r"experiments.f.split: unknown key. Did you mean 'splits'",
        r"experiments.f.folds: must be a whole number",
        r"experiments.f.representations: .*Did you mean 'log'",
        r"experiments.g.dataset: 'digits' has the format sklearn",
        r"experiments.h: the study pairwise needs a `dataset:`",
        r"experiments.i.per_dataset.phage_tail.fold: unknown key",
    ):
        assert re.search(expected, str(caught.value))


def test_config_is_read_as_typed(configure):
    config = configure(
        "\ufeffstrict: yes\r\ndatasets:\r\n"
        '  2024: {format: Table, path: river.csv, target: count, signs: {NO: "-"}}\r\n'
        "experiments:\r\n  e: {study: pairwise, dataset: phage_tail, tol: 1e-4, splits: 1e1, representations: LOG}\r\n"
    )
    assert config.strict is True
    assert config.datasets["2024"].signs == {"NO": "-"}
    params = config.experiments["e"].params
    assert (params.tol, repr(params.splits), params.representations) == (1e-4, "10", ["log"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", "line 3: the key 'a' is already on line 1"),
        ("a:\n\tb: 1\n", "line 2.*not tabs"),
        ("signs:\n  Oxygen: -\n", "line 2.*in quotes"),
        ("- a\n", "top level"),
    ],
)
def test_yaml_faults_name_their_line(configure, text, message):
    with pytest.raises(InputError, match=message):
        configure(text)


def test_built_in_entries_can_be_changed_replaced_and_removed(configure):
    experiments = configure("""
        experiments:
          tajima_pairwise: {splits: 3}
          kato_pairwise: {study: pairwise, dataset: phage_tail}
          demo_pairwise: false
    """).experiments
    assert (experiments["tajima_pairwise"].params.splits, experiments["tajima_pairwise"].paper) == (3, "tajima2021")
    assert (experiments["kato_pairwise"].params.splits, experiments["kato_pairwise"].paper) == (10, None)
    assert "demo_pairwise" not in experiments


def test_jobs_cover_each_repeat_once(configure):
    config = configure("experiments: {e: {study: pairwise, dataset: phage_tail, splits: 5}}")
    assert [task["repeats"] for task in parts(config.experiments["e"], "phage_tail").values()] == [
        [0, 2],
        [2, 4],
        [4, 5],
    ]


def test_targets_select_experiments(configure):
    config = configure("papers: false\nexperiments: {e: {study: pairwise, dataset: phage_tail}}")

    plan = Plan(config)
    targets = plan.named_targets(taken=["demo_robust"])
    assert plan.default_experiments() == targets["e"] == ["e"]
    assert targets["tajima2021"] == ["tajima_convergence", "tajima_pairwise", "tajima_variants", "tajima_gap"]
    assert targets["demo"] == [name for name in config.experiments if name.startswith("demo_")]
    assert "demo_robust" not in targets


def test_every_claim_has_a_rule_and_an_experiment_of_its_paper():
    experiments = load_config().experiments
    assert len(PAPERS) == 5
    assert sorted(PAPERS) == sorted(path.stem for path in paper_file("any").parent.iterdir())
    for name in PAPERS:
        paper = read_paper(paper_file(name))
        assert experiments[paper.lead].paper == name
        for claim in paper.claims.values():
            assert claim.not_run or (claim.rule and experiments[claim.experiment].paper == name)


def test_examples_are_valid():
    assert "scop153" in load_config([project_root() / "config/examples/scop153.yaml"]).experiments


def test_init_writes_a_valid_config_and_overwrites_nothing(configure):
    cli.main(["init"])
    assert load_config(["config.yaml"]).papers is False
    Path("config.yaml").write_text("strict: true")
    with pytest.raises(SystemExit, match="exists"):
        cli.main(["init"])
    assert read_yaml("config.yaml") == {"strict": True}


def test_run_adds_only_what_the_user_left_out(configure):
    cli.main(["init"])
    assert cli.snakemake_arguments(["demo"])[:5] == ["demo", "--configfile", "config.yaml", "--cores", "all"]
    with pytest.raises(InputError, match=r"x\.yaml: No such file"):
        cli.snakemake_arguments(["--configfile", "x.yaml"])
    Path("x.yaml").write_text("strict: true")
    arguments = cli.snakemake_arguments(["-c2", "--configfile", "x.yaml", "demo"])
    assert arguments[:-2] == ["demo", "-c2", "--configfile", "x.yaml"]
    assert Path(cli.snakemake_arguments(["--profile=slurm"])[3], "config.yaml").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("experiments: {bental_scalng: false}", "Did you mean 'bental_scaling'"),
        ("experiments: {kato_pairwse: {splits: 2}}", "Did you mean 'kato_pairwise'"),
        ("datasets: {a: {formt: table}}", "a.formt: unknown key. Did you mean 'format'"),
        ("experiments: {e: {study: small_sample, dataset: digits}}", "'digits' has no `signs`"),
        ("experiments: {e: {study: small_sample, dataset: breast_cancer, C: nan}}", "C: must be a number"),
        ("experiments: {e: {study: convergence, dataset: digits, per_dataset: {mnist: {}}}}", "no data set called"),
        ("experiments: {a <b>: {study: convergence, dataset: digits}}", "cannot be a folder"),
        ("datasets: {a: {format: table, path: ~$river.xlsx, target: y}}", "there is no file"),
        ("datasets: {a: {format: table, path: river.csv, target: count, signs: {NO: 1, no: -1}}}", "named twice"),
        ("datasets: {a: {format: hits, path: river.csv, labels: river.csv, label_columns: cont}}", "mean 'count'"),
    ],
)
def test_more_mistakes(configure, text, message):
    with pytest.raises(InputError, match=message):
        configure(text)


def test_built_in_experiments_let_go_of_a_replaced_data_set(configure):
    experiments = configure("""
        datasets:
          mnist: false
          adult: {format: table, path: river.csv, target: count}
    """).experiments
    assert experiments["tajima_convergence"].datasets == ["cora", "cora_titles"]
    assert "knebel_scaling_rbf" not in experiments


@pytest.mark.parametrize(
    ("changes", "rows_per_class"),
    [
        ({"experiments": {"kato_water": {"repeats": 10}}}, [89, 88]),
        ({"experiments": {"kato_water": {"sizes": [200]}}}, None),
        ({"experiments": {"kato_water": {"dataset": "breast_cancer"}}}, None),
        ({"experiments": {"kato_water": {"sizes": [20], "rows_per_class": [50, 50]}}}, [50, 50]),
        ({"datasets": {"water_hk": {"target": {"positive_above": 10}}}}, None),
    ],
)
def test_katos_table_size_does_not_bind_other_data_or_sizes(changes, rows_per_class):
    assert load_config(overrides=changes).experiments["kato_water"].params.rows_per_class == rows_per_class
