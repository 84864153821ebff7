"""The readers of the papers' data, on made-up files in the publishers' layouts."""

import gzip
import json
import struct
import tarfile

import numpy as np
import pytest
from data_helpers import notes, prepare, write
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer

from signfit.data.dataset import TEST, TRAIN
from signfit.errors import InputError


def test_idx():
    images = struct.pack(">4i", 0x803, 3, 1, 2) + bytes([0, 255, 2, 3, 4, 5])
    entry = {"format": "idx", "labels": write("labels", struct.pack(">2i", 0x801, 3) + bytes([7, 2, 3]))}
    data = prepare(**entry, path=write("images.gz", gzip.compress(images)), target={"positive": [3, 7]})
    assert (data.features.tolist(), data.targets[:, 0].tolist()) == ([[0, 255], [2, 3], [4, 5]], [1, 0, 1])
    with pytest.raises(InputError, match="not a whole IDX file"):
        prepare(**entry, path=write("images", images[:-1]))
    with pytest.raises(InputError, match="cannot be read"):
        prepare(**entry, path=write("images.gz", gzip.compress(images)[:-9]))


def test_matrix_and_expected_sizes():
    entry = {"format": "matrix", "path": write("x", "1 2 \n3 4 \n"), "labels": write("y", "1\n-1\n")}
    data = prepare(**entry, expect={"items": 2, "features": 2, "positives": [1]})
    assert (data.features.tolist(), data.targets[:, 0].tolist()) == ([[1, 2], [3, 4]], [1, 0])
    with pytest.raises(InputError, match=r"expect.positives: config expects \[2\], and the files give \[1\]"):
        prepare(**entry, expect={"positives": [2]})
    with pytest.raises(InputError, match="one label a line"):
        prepare(**entry | {"labels": write("y", "1\n")})


def test_adult():
    row = "{}, {}, 1000, School, 9, Single, Sales, Child, Other, Female, 0, 0, 40, Peru, {}\n".format
    train = write("adult.data", row(30, "Private", "<=50K") + row(40, "?", ">50K") + "\n")
    test = write("adult.test", "|a comment\n" + row(50, "Private", ">50K."))
    data = prepare(format="adult", path=train, test_file=test)
    assert data.feature_names[:4] == ["age", "workclass = ? (unknown)", "workclass = Private", "fnlwgt"]
    assert data.features[:, :3].tolist() == [[30, 0, 1], [40, 1, 0], [50, 0, 1]]
    assert (data.targets[:, 0].tolist(), data.roles[:, 0].tolist()) == ([0, 1, 1], [TRAIN, TRAIN, TEST])


def test_cora():
    papers = (
        "1\tunclassified.ps\t<title>Lost</title>\n"
        "1\ta.ps\t[1] <author>X</author> <title> The café of Robots, robots. </title>\n"
        "1\ta2.ps\t<title>Again</title>\n2\tb.ps\n2\tb.ps\t<title>Routing robots</title>\n"
        "3\tc.ps\t<title>On the</title>\n4\tkeywords\t<title>Words</title>\n"
    )
    subjects = {
        "a.ps": "Programming/Logic",
        "a2.ps": "Networking/X",
        "b.ps": "Networking/Routing",
        "c.ps": "Databases/X",
    }
    write("cora/papers", papers.encode("latin-1"))
    write("cora/classifications", "keywords\t/Databases/\n\n" + "".join(f"{k}\t/{v}/\n" for k, v in subjects.items()))
    with tarfile.open("cora.tar.gz", "w:gz") as archive:
        archive.add("cora")
    data = prepare(format="cora", path="cora.tar.gz", positive=["Programming"])
    assert (data.ids, data.feature_names, data.targets[:, 0].tolist()) == (
        ["1", "2"],
        ["café", "robots", "routing"],
        [1, 0],
    )
    assert_allclose(data.features.toarray() ** 2, [[1 / 5, 4 / 5, 0], [0, 1 / 2, 1 / 2]])
    with pytest.raises(InputError, match="not a readable tar archive"):
        prepare(format="cora", path="cora/papers")


def test_cora_terms():
    data = prepare(
        format="cora_terms",
        path=write("terms.json", json.dumps({"1": {"B": 0.5, "A": 2}, "2": {"C": 1}, "3": {"B": 3}})),
        classes_file=write("classes.json", json.dumps({"Operating_Systems/A": [3, 3, 9], "Databases/B/C": [1]})),
        words_file=write("words.json", '{"A": "query", "B": NaN, "C": "unused"}'),
        positive=["Operating Systems"],
    )
    assert (data.ids, data.feature_names, data.targets[:, 0].tolist()) == (["1", "3"], ["query", "B"], [0, 1])
    assert data.features.toarray().tolist() == [[2, 0.5], [0, 3]]


def test_funcat():
    entry = {
        "format": "funcat",
        "path": write("orf.fasta", ">Y2 x\nMK*V*\n>Y1\nMW*\n>Y9\nMM*\n"),
        "genes_file": write("genes", "Y1\nY2\nY3\n"),
        "terms_file": write("terms", "11\n01\n"),
        "classes": [1, "11"],
    }
    data = prepare(**entry, pairs_file=write("pairs", "1\t2\n2\t1\n2\t2\n3\t1\n"))
    assert (data.sequences, data.task_names) == (["MW", "MKXV"], ["01 Metabolism", "11 Transcription"])
    assert data.targets.tolist() == [[1, 0], [1, 1]]
    assert "1 ('Y3')" in notes(data)
    with pytest.raises(InputError, match="counted from 1"):
        prepare(**entry, pairs_file=write("pairs", "0\t1\n"))


def test_lanckriets_layout():
    matrix = "corner\tY1\tY2\nY1\t1\t-0.25\nY2\t-0.25\t1\n"
    data = prepare(
        format="similarity",
        path=write("kernel.txt.gz", gzip.compress(matrix.encode())),
        labels=write("labels.txt", "Y2\t1\t-1\nY1\t-1\t1\n"),
        task_names=["class 1", "others"],
        tasks=["class 1"],
        min_class_size=1,
    )
    assert (data.similarity.tolist(), data.targets.tolist()) == ([[1, -0.25], [-0.25, 1]], [[0], [1]])


def test_breast_cancer_is_positive_where_malignant():
    data = prepare(format="sklearn", name="breast_cancer", target={"positive": "malignant"}, signs={"mean area": "+"})
    assert np.array_equal(data.targets[:, 0], load_breast_cancer().target == 0)
    assert np.flatnonzero(data.signs).tolist() == [data.feature_names.index("mean area")]


@pytest.mark.parametrize(("name", "kind"), [("digits", "multiclass"), ("diabetes", "number")])
def test_other_bundled_targets_stay_as_they_are(name, kind):
    assert prepare(format="sklearn", name=name).target_kind == kind


def test_embedded_files_are_found_from_any_folder():
    data = prepare(format="fasta", embedded=True, path="phage_tail.fasta", labels="phage_tail.labels.tsv")
    assert (len(data.sequences), data.targets.sum()) == (600, 300)
