import bz2
import gzip
import json
import lzma
import subprocess
import sys
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from data_helpers import mistakes, notes, prepare, write
from numpy.testing import assert_allclose

from signfit.data.dataset import Dataset
from signfit.data.tables import frames
from signfit.data.tables.recipe import apply_recipe
from signfit.errors import InputError

RIVER = """Date,Site,Temperature,Oxygen,E. coli
2024-01-09,weir,12.5,8,900
2024-02-09,pond,-1.5,11,20
2024-03-09,weir,20,1200,501
2024-04-09,pond,7,9.25,500
"""
FEATURES = [[12.5, 8], [-1.5, 11], [20, 1200], [7, 9.25]]
BASE = {
    "format": "table",
    "path": "river.csv",
    "target": {"column": "E. coli", "positive_above": 500},
    "signs": {"Temperature": "+", "Oxygen": "-"},
}


def river(content=RIVER, **changes):
    write(changes.get("path", "river.csv"), content)
    return prepare(**BASE | changes)


def column_table(cells, target="y", **keys):
    """One feature x, with a target that alternates."""
    write("t.tsv", "x\ty\n" + "".join(f"{cell}\t{row % 2}\n" for row, cell in enumerate(cells)))
    return prepare(format="table", path="t.tsv", target=target, **keys)


def target_table(cells, rule, **keys):
    write("t.tsv", "x\ty\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells)))
    return prepare(format="table", path="t.tsv", target={"column": "y", **rule}, **keys)


def assert_is_river(data):
    assert data.features.tolist() == FEATURES
    assert data.targets[:, 0].tolist() == [1, 0, 1, 0]
    assert data.signs.tolist() == [1, -1]


def test_the_plain_case_survives_storage():
    river().save("river.npz")
    data = Dataset.load("river.npz")
    assert_is_river(data)
    assert (data.feature_names, data.ids[0]) == (["Temperature", "Oxygen"], "line 2")
    assert "'Date', 'Site'" in notes(data)


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("\ufeff" + RIVER.replace("\n", "\r\n"), {}),
        (RIVER.replace(",", "\t"), {}),
        (RIVER.replace(",", ", "), {}),
        ("sep=;\n" + RIVER.replace(",", ";"), {}),
        (RIVER.replace("\n", ",\n"), {}),
        ("River survey\nParameter,E. coli\n\n" + RIVER + "\n,,,,\n# end\n", {}),
        (RIVER + "Total,,38,1228.25,1921\n", {}),
        (RIVER.replace("Temperature", " TEMPERATURE "), {}),
        (RIVER.replace("-1.5", "−1.5").replace("1200", "1\xa0200").replace("900", "9E+02"), {}),
        (RIVER.replace("2024-0", "4530").replace("-09", ""), {}),
        (RIVER.replace("1200", '"1,200"'), {"thousands": ","}),
        (RIVER.replace(",", ";").replace(".5", ",5").replace(".25", ",25"), {"decimal": ","}),
        (RIVER.replace("coli\n", "coli\n,,°C,mg/L,MPN\n"), {"skip_lines": [2]}),
        (RIVER.partition("\n")[2], {"columns": ["Date", "Site", "Temperature", "Oxygen", "E. coli"]}),
        (RIVER.encode("utf-16"), {"encoding": "utf-16"}),
        (gzip.compress(RIVER.encode()), {"path": "river.CSV.GZ"}),
        (bz2.compress(RIVER.encode()), {"path": "river.csv.bz2"}),
        (lzma.compress(RIVER.encode()), {"path": "river.csv.xz"}),
    ],
    ids=lambda value: "",
)
def test_ways_of_saving_one_table(content, keys):
    assert_is_river(river(content, **keys))


def test_a_zip_archive_and_a_list_of_files():
    header, *rows = RIVER.splitlines(keepends=True)
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("a.csv", header + "".join(rows[:2]))
    write("b.csv", "".join(",".join(line.strip().split(",")[::-1]) + "\n" for line in [header, *rows[2:]]))
    data = prepare(**BASE | {"path": ["a.zip", "b.csv"]})
    assert_is_river(data)
    assert data.ids[2] == "b.csv, line 2"


def test_a_workbook_with_a_cover_sheet_dates_and_numbers_as_text():
    book = openpyxl.Workbook()
    book.active.append(["About", "this survey"])
    sheet = book.create_sheet("2024")
    sheet.append(["A title"])
    sheet.append(["Date", "Temperature", "Oxygen", "E. coli"])
    for row in [[12.5, 8, 900], ["-1,5", 11, "<20"], [20, 1200, "TNTC", "a remark"], [7, 9.25, 500], [1, 2]]:
        sheet.append([date(2024, 1, 9), *row])
    book.save("river.xlsx")
    assert_is_river(prepare(**BASE | {"path": "river.xlsx", "decimal": ","}))
    book.copy_worksheet(sheet)
    book.save("river.xlsx")
    with pytest.raises(InputError, match="Choose with `sheet:`"):
        prepare(**BASE | {"path": "river.xlsx"})
    assert_is_river(prepare(**BASE | {"path": "river.xlsx", "decimal": ",", "sheet": 2024}))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            RIVER.replace("1200", '"1,200"').replace("9.25", "9"),
            "line 4, column 'Oxygen': '1,200' is not a number.*thousands",
        ),
        (RIVER.replace("1200", "1,200"), "line 4: the header has 5 cells, and this line has 6"),
        (RIVER.replace("20,1200,501", "1,200,5,"), "line 4: the header has 5 cells"),
        (RIVER.replace("weir,20", "20"), "line 4: the header has 5 cells, and this line has 4"),
        (RIVER.replace("12.5", "about 12"), "line 2, column 'Temperature': 'about 12'"),
        (RIVER.replace("12.5", "inf"), "'inf' is not a number"),
        (RIVER.replace("12.5", "1e999"), "'1e999' is not a number"),
        (RIVER.replace("pond,7", '"pond,7'), "line 5: a quotation mark"),
        (RIVER.replace("Site", "Oxygen"), "more than one column"),
        (RIVER.replace("weir", "é").encode("cp1252"), "not utf-8 text.*encoding: cp1252"),
        (RIVER.partition("\n")[0], "no rows below the header"),
        ("", "empty"),
        (RIVER.replace("900", "1").replace("501", "1"), "all 4 usable rows have the same target"),
    ],
    ids=lambda value: "",
)
def test_faults_are_named(content, message):
    with pytest.raises(InputError, match=message):
        river(content)


def test_a_decimal_comma_file_does_not_take_a_point():
    with pytest.raises(InputError, match=r"'1\.5' is not a number"):
        column_table(["2,5", "1.5"], decimal=",", thousands=".")


def test_a_column_with_units_is_not_quietly_left_out():
    with pytest.raises(InputError, match="'3 mg/L' is not a number"):
        column_table(["3 mg/L", "4 mg/L"])


@pytest.mark.parametrize(("rule", "values"), [("limit", [1, 2, 0.5, 9]), ("half", [1, 2, 0.25, 9]), ("drop", [1, 2])])
def test_censored_and_missing_features(rule, values):
    cells = [1, 2, "<0.5", "> 9", "NAN", "TNTC", "n.d.", "#DIV/0!", "-999.0", ""]
    data = column_table(cells, censored=rule, missing=[-999])
    assert data.features[:, 0].tolist() == values
    assert f"Of 10 rows, {len(values)} are used and {10 - len(values)} dropped" in notes(data)
    assert ("Censored cells" in notes(data)) == (rule != "drop")


def test_a_censored_target_counts_only_where_its_side_is_certain():
    cells = ["<10", "<500", "<1000", ">500", ">100", "TNTC", "ND", 500, ""]
    data = target_table(cells, {"positive_above": 500})
    assert dict(zip(data.features[:, 0], data.targets[:, 0], strict=True)) == {0: 0, 1: 0, 3: 1, 5: 1, 6: 0, 7: 0}
    assert "5 on a known side of the threshold, and 2 dropped" in notes(data)


@pytest.mark.parametrize(
    ("cells", "rule", "kind", "targets"),
    [
        ([1, 2, 3, "TNTC", "TNTC"], {"positive_above": "median"}, "binary", [0, 0, 0, 1, 1]),
        ([1, 2, 3], {"positive_below": 2}, "binary", [1, 0, 0]),
        (["Bad", "ok", "bad.", "good"], {"positive": "bad"}, "binary", [1, 0, 1, 0]),
        (["bad", "ok", "good"], {"positive": ["bad"], "negative": ["good"]}, "binary", [1, 0]),
        (["2.0", "1", "3"], {"positive": [2]}, "binary", [1, 0, 0]),
        (["TRUE", "no", "Yes"], {}, "binary", [1, 0, 1]),
        (["-1", "+1"], {}, "binary", [0, 1]),
        (["b", "c", "a"], {}, "multiclass", [1, 2, 0]),
        (["--1", "-1", "a"], {"kind": "multiclass"}, "multiclass", [1, 0, 2]),
        ([10, 9, 2], {"kind": "multiclass"}, "multiclass", [2, 1, 0]),
        ([10, 9, "<2"], {}, "number", [10, 9, 2]),
    ],
)
def test_targets(cells, rule, kind, targets):
    data = target_table(cells, rule)
    assert (data.target_kind, data.targets[:, 0].tolist()) == (kind, targets)


@pytest.mark.parametrize(
    ("rule", "message"), [({}, "say which of 'benign' and 'malignant'"), ({"positive": "malign"}, "mean 'malignant'")]
)
def test_the_positive_class_is_never_guessed(rule, message):
    with pytest.raises(InputError, match=message):
        target_table(["benign", "malignant"], rule)


def transformed(**keys):
    return river(
        categorical=["Site"],
        transforms={"Temperature": {"split_at": 7}, "Oxygen": {"log_offset": 1}},
        signs={"Site": {"WEIR": "+"}, "Temperature": {"below": "-"}, "Oxygen": -1},
        **keys,
    )


def test_transforms_and_their_signs():
    data = transformed()
    names = ["Site = pond", "Site = weir", "Temperature above 7", "Temperature below 7", "log Oxygen"]
    assert (data.feature_names, data.signs.tolist()) == (names, [-1, 1, 0, -1, -1])
    assert_allclose(data.features[:2], [[0, 1, 5.5, 0, np.log(9)], [1, 0, 0, 8.5, np.log(12)]])


def test_a_stored_recipe_gives_the_same_features_from_a_pandas_frame():
    data = transformed()
    recipe, frame = json.loads(json.dumps(data.recipe, allow_nan=False)), pd.read_csv("river.csv")
    assert_allclose(apply_recipe(recipe, frame.iloc[:, ::-1]), data.features)
    frame.loc[0, "Site"], frame.loc[1, "Oxygen"] = "lake", np.nan
    assert np.isnan(apply_recipe(recipe, frame)).any(axis=1).tolist() == [True, True, False, False]
    with pytest.raises(InputError, match="'Oxygen' is not a column"):
        apply_recipe(recipe, frame.drop(columns="Oxygen"))
    with pytest.raises(InputError, match="format version"):
        apply_recipe(recipe | {"format_version": 99}, frame)


def test_rows_to_predict_go_through_the_same_recipe():
    write("new.csv", "Oxygen;Temperature;Site;Date\n8;12.5;Weir;a\n8;;weir;b\n8;1;lake;c\n")
    data = transformed(predict="new.csv", id="Date")
    assert (data.predict_ids, data.predict_features.tolist()) == (["a"], data.features[:1].tolist())
    assert "2 of 3 ('b', 'c')" in notes(data)


def test_codes_and_yes_or_no_columns():
    assert column_table(["M", "f"], transforms={"x": {"codes": {"M": 1, "F": 2}}}).features.tolist() == [[1], [2]]
    assert column_table(["yes", "No"]).features.tolist() == [[1], [0]]
    with pytest.raises(InputError, match="line 3, column 'x': 'I' is not among"):
        column_table(["M", "I"], transforms={"x": {"codes": {"M": 1}}})


def test_the_logarithm_of_zero_is_refused():
    with pytest.raises(InputError, match=r"line 3, column 'x'.*log_offset"):
        column_table([1, 0], transforms={"x": "log"})


def test_filters_and_groups():
    data = river(keep={"Oxygen": {"max": 11}, "Site": ["weir", "Pond"]}, groups="Site")
    assert (data.features[:, 1].tolist(), data.groups.tolist()) == ([8, 11, 9.25], [1, 0, 0])
    assert "1 filtered out by Oxygen" in notes(data)
    with pytest.raises(InputError, match="Did you mean 'weir'"):
        river(keep={"Site": "wier"})


def test_too_large_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(frames, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="more than 10 cells"):
        river()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"signs": {"Oxigen": "-"}}, "signs: 'Oxigen' is not a column of river.csv. Did you mean 'Oxygen'?"),
        ({"target": "E coli"}, "target.column: 'E coli' is not a column of river.csv. Did you mean 'E. coli'?"),
        ({"signs": {"Oxygen": "up"}}, "signs.Oxygen: 'up' is not a sign"),
        ({"signs": {"E. coli": "+"}}, "signs: 'E. coli' is not a feature, since it is the target"),
        ({"ignore": ["Oxygen"]}, "signs: 'Oxygen' is not a feature, since it is ignored"),
        ({"transforms": {"Oxygen": "ln"}}, "transforms.Oxygen: 'ln' is not a transform"),
        ({"transforms": {"Oxygen": {"split_at": 7}}}, "signs.Oxygen: a split column is two features"),
        (
            {"target": {"column": "E. coli", "positive_above": 1, "positive": [1]}},
            "target: positive_above and positive",
        ),
        ({"target": {"column": "E. coli", "positive_above": "mean"}}, "target.positive_above: 'mean' is not a choice"),
        ({"url": "http://127.0.0.1/a.csv"}, "url: give `path` or `url`, not both"),
        ({"sha256": "0" * 64}, "sha256: a hash belongs to an address"),
        ({"encoding": "utf-9"}, "encoding: 'utf-9' is no text encoding"),
        ({"predict": "new.csv"}, "predict: 'Oxygen' is not a column of new.csv"),
    ],
)
def test_config_mistakes_show_from_the_header_alone(changes, message):
    write("river.csv", RIVER.partition("\n")[0])
    write("new.csv", "Temperature,Site\n")
    assert mistakes(**BASE) == []
    (problem,) = mistakes(**BASE | changes)
    assert problem.startswith(f"datasets.sample.{message}")


def test_checking_config_imports_no_heavy_library():
    write("river.csv", RIVER)
    program = (
        "import sys; from signfit.data.config import check_datasets; found = [];"
        f"check_datasets({{'a': {BASE!r}}}, found);"
        f"print(found, {{'numpy', 'openpyxl', 'requests'}} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[] set()\n"
