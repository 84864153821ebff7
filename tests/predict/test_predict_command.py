"""`signfit predict`, for each kind of model and for files as users save them."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from signfit import ShapeConstrainedClassifier, cli, load_model
from signfit.data.formats import spec_from_json
from signfit.data.prepare import prepare_dataset
from signfit.saved_models.pairwise import PairwiseModel
from signfit.studies.linear.small_sample.parameters import SmallSampleParameters
from signfit.studies.linear.small_sample.protocol import finalise

FIXTURES = Path(__file__).parents[1] / "released" / "fixtures"
RELEASED = FIXTURES / "project"
TRAINING = "Nr;Rain;Site;Closed\n;mm;;\n" + "".join(
    f"n{row};{row},5;{'Zürich' if row % 3 else 'Bern'};{'yes' if row % 7 > 5 - row // 5 else 'no'}\n"
    for row in range(30)
)
KEYS = {"id": "Nr", "encoding": "cp1252", "decimal": ",", "delimiter": ";", "skip_lines": [2], "categorical": ["Site"]}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(text, **keys):
    Path("training.txt").write_text(text, keys.get("encoding", "utf-8"))
    data = prepare_dataset("it", spec_from_json({"path": "training.txt", **keys}), "downloads")
    finalise(data, SmallSampleParameters())[1].save("model.json")
    return data


@pytest.fixture
def river():
    return train(TRAINING, format="table", target="Closed", signs={"Rain": "+"}, **KEYS)


def predicted(file, *options, model="model.json"):
    cli.main(["predict", str(model), str(file), "--output", "out.csv", *options])
    return pd.read_csv("out.csv", dtype={"id": str}, keep_default_na=False)


def for_text(text, *options, encoding="cp1252"):
    Path("new.csv").write_text(text, encoding)
    return predicted("new.csv", *options)


def test_the_training_file_gets_the_models_scores(river):
    found = predicted("training.txt")
    assert found["id"].tolist() == river.ids
    np.testing.assert_allclose(found["score"], load_model("model.json").decision_function(river.features)[:, 0])
    assert (found["decision"] == np.where(found["probability"] > 0.5, "yes", "no")).all()
    assert found["reasons"][29].startswith("Rain = 29,5 (+")
    assert set(found["outside_range"]) == set(found["missing"]) == {""}


@pytest.mark.parametrize(
    ("text", "options", "encoding"),
    [
        ("Week 3\n\nsite\tRAIN \tNr\nZÜRICH\t4,5\tn4\n\n", [], "cp1252"),
        ("Nr,Rain,Site\nn4,4.5,Zürich\n", ["--set", "decimal: .", "--set", "encoding=utf-8"], "utf-8-sig"),
    ],
)
def test_a_file_saved_another_way_scores_the_same(river, text, options, encoding):
    expected = predicted("training.txt").iloc[4]
    found = for_text(text, *options, encoding=encoding).iloc[0]
    assert (found["id"], found["score"]) == (expected["id"], pytest.approx(expected["score"]))


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("Nr;Rain;Site\na;1;Zürich\n", "utf-8", "seems to be UTF-8"),
        ("Nr,Rain,Site\na,1.5,Bern\n", "cp1252", r"(?s)line 2, column 'Rain': '1.5' is not a number.*--set"),
        ("Nr;Rian;Site\na;1;Bern\n", "cp1252", "lacks the model's column 'Rain'. Did you mean 'Rian'"),
        ("Nr;x\na;1\n", "cp1252", "lacks the model's columns 'Rain', 'Site'"),
        ("Nr;Rain;Site\n", "cp1252", "no rows"),
        ("", "cp1252", "empty"),
    ],
)
def test_a_refused_file_leaves_the_earlier_output(river, text, encoding, message):
    Path("out.csv").write_text("earlier")
    with pytest.raises(SystemExit, match=message):
        for_text(text, encoding=encoding)
    assert Path("out.csv").read_text() == "earlier"
    assert not list(Path().glob(".partial*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing.json training.txt", "nothing.json: there is no such file"),
        ("training.txt model.json", "not a JSON file"),
        ("model.json training.txt -o training.txt", "would replace"),
        ("model.json training.txt -o .", "Is a directory"),
        ("model.json training.txt --set decimals=,", "Did you mean 'decimal'"),
        ("model.json training.txt --set encoding=klingon", "no text encoding"),
        ("model.json training.txt --set id=Name", "'Name' is not a column"),
    ],
)
def test_wrong_arguments(river, arguments, message):
    with pytest.raises(SystemExit, match=message):
        cli.main(["predict", *arguments.split()])


def test_every_row_gets_a_score_and_its_flags(river):
    found = for_text("Nr;Rain;Site\na;;Bern\nb;900;Basel\nc;3;\n")
    assert np.isfinite(found["score"]).all()
    assert found["missing"].tolist() == ["Rain", "", "Site"]
    assert found["outside_range"].tolist() == ["", "Rain; Site", ""]


def test_ids_stay_text_in_a_spreadsheet(river):
    assert for_text("Nr;Rain;Site\n=1+1;1;Bern\n007;2;Bern\n")["id"].tolist() == ["'=1+1", "007"]
    cli.main(["predict", "model.json", "new.csv", "-o", "out.xlsx"])
    cells = openpyxl.load_workbook("out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells[1:]] == [("=1+1", "s"), ("007", "s")]


def test_a_table_without_a_header_may_lack_its_target():
    train("1,0,5\n2,0,3\n3,1,4\n4,1,1\n", format="table", columns=["a", "y", "b"], target="y", signs="+")
    scores = [for_text(text)["score"][0] for text in ("3,1,4\n", "3,4\n", "b,a\n4,3\n")]
    assert scores == [predicted("training.txt")["score"][2]] * 3


def test_libsvm_rows():
    data = train("1 1:2 3:1\n-1 2:1\n1 1:1\n-1 2:2 3:1\n", format="libsvm", signs="+")
    expected = load_model("model.json").decision_function(data.features)[:, 0]
    np.testing.assert_allclose(for_text("0 2:1\n0 1:1\n")["score"], expected[1:3])
    with pytest.raises(SystemExit, match="index 4, and the model has 1 to 3"):
        for_text("0 4:1\n")


def test_a_model_that_the_library_saved():
    rows = pd.DataFrame({"rain": [0, 1, 2, None, 9, 14], "site": list("ABABAB")})
    model = ShapeConstrainedClassifier({"rain": "+"}, C=1, flexibility=1).fit(rows, [0, 0, 0, 1, 1, 1])
    model.save("model.json")
    text = "id,site,rain\n1,A,3\n2,new,\n3,,99\n"
    found = for_text(text)
    np.testing.assert_allclose(found["probability"], model.predict_proba(pd.read_csv(io.StringIO(text)))[:, 1])
    assert found[["id", "outside_range", "missing"]].to_numpy().tolist() == [
        ["1", "", ""],
        ["2", "site", "rain"],
        ["3", "rain", "site"],
    ]


def test_released_table_models():
    found = predicted(RELEASED / "this week.xlsx", model=RELEASED / "results/river/model.json").set_index("id")
    stored = pd.read_csv(RELEASED / "results/river/predictions.csv").set_index("id")
    np.testing.assert_allclose(found.loc[stored.index, ["score", "probability"]], stored[["score", "probability"]])
    assert len(found) > len(stored) and np.isfinite(found["score"]).all()
    wells = predicted(RELEASED / "wells.csv", model=RELEASED / "results/wells/model.json")
    expected = np.array(json.loads((FIXTURES / "expected.json").read_text())["model_wells"], float)[:, 0]
    np.testing.assert_allclose(wells["score"][: len(expected)][~np.isnan(expected)], expected[~np.isnan(expected)])


def test_a_released_pairwise_model():
    found = predicted(RELEASED / "proteins.fasta", model=RELEASED / "results/proteins/model.json")
    both = pd.read_csv(RELEASED / "results/proteins/predictions.csv").merge(found, on=["id", "task"])
    assert len(both) == 8
    np.testing.assert_allclose(both["score_x"], both["score_y"])


def test_a_pairwise_model_of_ready_scores_reads_hits_and_matrices():
    weights = {"coef": np.array([[2.0, -1, 1]]), "intercept": np.array([0.5]), "self_scores": np.array([4.0, 16, 1])}
    PairwiseModel(tasks=["t"], feature_names=list("pqr"), representations=["normalised"], **weights).save("model.json")
    hits = "".join(
        f"x\t{to}\t90\t50\t1\t0\t1\t50\t1\t50\t1e-9\t{bits}\n"
        for to, bits in zip("ppqxz", (3, 6, 4, 1, 9), strict=True)
    )
    assert for_text(hits)["score"].tolist() == for_text("id,q,p,r,x\nx,4,6,0,1\n")["score"].tolist() == [5.5]
    with pytest.raises(SystemExit, match="against itself"):
        for_text("id,q,p,r\nx,4,6,0\n")
    workbook = openpyxl.Workbook()
    for row in (["id", *"qprx"], ["x", 4, 6, 0, 1]):
        workbook.active.append(row)
    workbook.save("scores.xlsm")
    assert predicted("scores.xlsm")["score"].tolist() == [5.5]


def test_a_closed_pipe_is_no_error(river):
    Path("new.csv").write_text("Nr;Rain;Site\n" + "a;1;Bern\n" * 5000)
    command = [sys.executable, "-c", "from signfit.cli import main; main()", "predict", "model.json", "new.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"id,score,probability,decision")
        process.stdout.close()
        assert process.stderr.read() == b""
