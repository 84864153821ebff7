"""Files that a simpler reader would take for something else without a word."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from data_helpers import notes, prepare, write
from numpy.testing import assert_array_equal

from signfit.errors import InputError

ROWS = "s,a,y\nA,1,1\nB,2,9\n"
FASTA = "".join(f">{number}\nMKV{'W' * number}\n" for number in range(1, 7))


def table(content, **keys):
    keys = {"path": write("t.csv", content), "target": {"column": "y", "positive_above": 5}} | keys
    return prepare(format="table", **keys)


def labelled(labels, **keys):
    return prepare(format="fasta", path=write("p.fasta", FASTA), labels=write("labels.tsv", labels), **keys)


@pytest.mark.parametrize(
    "tail", ["Average,1.5,5\nStDev,0.7,5.6\n", "Total 2023,3,10\n", "#C,200,9\n", "# probe replaced, recalibrated\n"]
)
def test_summaries_and_comments_are_left_out_and_listed(tail):
    data = table(ROWS + tail)
    assert_array_equal(data.features, [[1], [2]])
    assert "t.csv" in notes(data)


def test_ids_may_start_with_a_hash():
    assert table("s,a,y\n#1,1,1\n#2,2,9\n", id="s").ids == ["#1", "#2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(ROWS + "Mean,1.5,5\nSpread,1,8\n", "line 4: it looks like a summary"), ("a;y\n1;1.200\n2;30\n", "thousands")],
)
def test_ambiguous_tables(content, message):
    with pytest.raises(InputError, match=message):
        table(content)


def test_a_skipped_line_must_be_the_same_in_every_file():
    with pytest.raises(InputError, match=r"b\.csv, line 2"):
        table("a,y\nmg,n\n1,1\n2,9\n", path=["t.csv", write("b.csv", "a,y\n3,1\n4,9\n")], skip_lines=[2])


def test_titles_in_camel_case_and_numpys_header():
    assert table("SampleID,SampleDate,pH,y\n1,20200101,7,1\n2,20200102,8,9\n").feature_names == ["pH"]
    assert table("# a,y\n1,1\n2,9\n", signs={"a": "+"}).feature_names == ["a"]


def test_a_dash_beside_a_plus_is_a_value():
    data = table("c,y\n+,++\n-,-\n-,+\n", target={"column": "y", "positive": ["+", "++"]}, categorical=["c"])
    assert_array_equal(data.targets[:, 0], [1, 0, 1])
    assert data.feature_names == ["c = +", "c = -"]


def test_a_filter_minds_censoring():
    assert_array_equal(table(ROWS + "C,>10,9\nD,10,9\n", keep={"a": {"max": 10}}).features[:, 0], [1, 2, 10])


def test_a_zipped_workbook_and_a_predict_file_of_its_own_layout():
    pd.DataFrame({"a": [1, 2], "b": [3, 4], "y": [1, 9]}).to_excel("t.xlsx", sheet_name="2023", index=False)
    pd.DataFrame([["Week", 12], ["b", "a"], [5, 6]]).to_excel("new.xlsx", index=False, header=False)
    with zipfile.ZipFile("z.zip", "w") as archive:
        archive.write("t.xlsx")
    assert_array_equal(table("", path="z.zip", sheet="2023", predict="new.xlsx").predict_features, [[6, 5]])


def test_the_column_titled_id_beats_a_running_number():
    data = labelled("No,id,t\n1,6,1\n2,5,1\n3,4,0\n4,3,0\n", label_columns=["t"])
    assert_array_equal(data.targets[:, 0], [np.nan, np.nan, 0, 0, 1, 1])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("No,protein,t\n1,6,1\n2,5,1\n3,4,0\n4,3,0\n", "several columns could hold the ids"),
        ("1\ta\n2\tb\n3\ta; b\n4\tb\n", "label_separator"),
        ("id,a,b\n1,1,\n2,1,\n3,,1\n4,,1\n", "Write 0 for a negative"),
    ],
)
def test_ambiguous_labels(labels, message):
    with pytest.raises(InputError, match=message):
        labelled(labels)


def test_groups_ignore_spelling_and_a_question_mark_is_unknown():
    groups = write("groups.tsv", "id\tgroup\n1\tKinase\n2\tkinase\n3\tx\n4\tz\n")
    data = labelled("id,t\n1,Y\n2,Y\n3,N\n4,N\n5,?\n", groups=groups)
    assert data.groups[0] == data.groups[1] != data.groups[2]
    assert data.predict_ids == ["5", "6"]


def test_e_values_are_not_taken_for_similarities():
    labels = write("labels.tsv", "a\t1\nb\t1\nc\t0\nd\t0\n")
    values = pd.DataFrame(np.where(np.eye(4), 1e-180, 0.1), list("abcd"), list("abcd"))
    with pytest.raises(InputError, match="E-values"):
        prepare(format="similarity", path=write("m.csv", values.to_csv()), labels=labels)
    hits = "".join(f"{q}\t{t}" + "\t1" * 9 + f"\t{value}\n" for (q, t), value in values.stack().items())
    with pytest.raises(InputError, match="E-values"):
        prepare(format="hits", path=write("hits.tsv", hits), labels=labels)
