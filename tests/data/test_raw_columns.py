"""Tables with their text, gaps and dates kept, and the key `shapes`."""

import numpy as np
import pandas as pd
import pytest
from data_helpers import make_spec, mistakes, notes, prepare, write

from signfit.data.kinds import ColumnRequest
from signfit.data.prepare import prepare_dataset
from signfit.data.tables.cell_rules import CellRules
from signfit.data.tables.dates import read_times
from signfit.errors import InputError

LOANS = """Day,Job,Grade,Income,pH,Late,Bad
3 Jan 2020,fixed,A,,6,no,yes
4 Jan 2020,Fixed,b,20,,yes,no
,,B,30,8,no,no
6 Jan 2020,part,,40,9,,yes
7 Jan 2020,part,A,50,7,no,
"""


def entry(**keys):
    return {"format": "table", "path": write("loans.csv", LOANS), "target": "Bad", **keys}


def columns(time=None, **keys):
    return prepare_dataset("sample", make_spec(**entry(**keys)), "downloads", ColumnRequest(time=time))


def test_only_a_missing_target_drops_a_row():
    keys = {"shapes": {"grade": {"order": ["B", "A"]}, "Income": "convex"}, "signs": {"Income": "-", "Late": "+"}}
    data, nan = columns("day", **keys), np.nan
    assert data.shapes == {
        "Job": "free",
        "Grade": {"order": ["B", "A"]},
        "Income": "decreasing convex",
        "pH": "free",
        "Late": "increasing",
    }
    expected = [[0, 1, nan, 6, 0], [0, 0, 20, nan, 1], [nan, 0, 30, 8, 0], [1, nan, 40, 9, nan]]
    np.testing.assert_array_equal(data.features, expected)
    assert data.arrays["time_labels"].tolist() == ["2020-01-03", "2020-01-04", "", "2020-01-06"]
    assert "4 are used and 1 dropped" in notes(data)
    # The other studies still need complete rows, of which one is left.
    with pytest.raises(InputError, match="same target"):
        prepare(**entry(**keys))


@pytest.mark.parametrize(
    ("signs", "expected"),
    [
        ({"above": "-", "below": "-"}, {"pH": {"peak": 7}}),
        ({"above": "+", "below": "+"}, {"pH": {"valley": 7}}),
        ({"above": "+", "below": "-"}, {"pH": "increasing"}),
        ({"above": "-"}, {"pH above 7": "decreasing", "pH below 7": "free"}),
    ],
)
def test_the_signs_of_a_split_column_keep_their_meaning(signs, expected):
    assert columns(features=["pH"], transforms={"pH": {"split_at": 7}}, signs={"pH": signs}).shapes == expected


def test_signs_on_categories_keep_their_meaning():
    data = columns(features=["Job"], categorical=["Job"], signs={"Job": {"part": "+"}})
    assert data.shapes == {"Job = fixed": "decreasing", "Job = part": "increasing"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"shapes": {"Incme": "+"}}, "Did you mean 'Income'"),
        ({"shapes": {"Income": "increasng"}}, "Did you mean 'increasing'"),
        ({"shapes": {"Job": "increasing"}}, "text such as 'fixed'"),
        ({"shapes": {"Bad": "increasing"}}, "is the target"),
        ({"shapes": {"Income": "increasing"}, "signs": {"Income": "-"}}, "Keep one"),
        ({"shapes": {"pH": "increasing"}, "categorical": ["pH"]}, "is categorical"),
        ({"shapes": {"pH": {"peak": 0}}, "transforms": {"pH": "log"}}, "too small"),
        ({"shapes": {"Grade": {"order": ["a", "A"]}}}, "twice"),
    ],
)
def test_shapes_are_checked_before_any_job(keys, message):
    assert message in " ".join(mistakes(**entry(**keys)))


def test_a_level_that_the_order_lacks_is_named():
    with pytest.raises(InputError, match="line 3, column 'Grade': 'b' is not in the column's order"):
        columns(shapes={"Grade": {"order": ["A", "C"]}})


def times(cells, order=None):
    return read_times(pd.Series(cells.split("|"), name="Date", dtype=object), CellRules(), order)


@pytest.mark.parametrize(
    "cells",
    [
        "1999-12-31|2000-02-01 00:00:00",
        "1999-12-31T08:00:00Z|2000/2/1",
        "31/12/1999|01/02/2000",
        "12/31/99|2/1/00",
        "31.12.99|1.2.00",
        "12/31/1999 11:30 PM|2/1/2000 12:05 AM",
        "Friday, December 31st, 1999|1 FEB 2000",
        "31-Dec-99|01-Feb-00",
        "19991231|20000201",
        "31121999|1022000",
    ],
)
def test_dates_as_people_write_them(cells):
    found = times(cells)
    assert found.labels.tolist() == ["1999-12-31", "2000-02-01"]
    assert np.diff(np.floor(found.values)) == 32


@pytest.mark.parametrize(
    "cells",
    [
        "2019|2020",
        "9|10",
        "Dec 2019|Jan 2020",
        "12.2019|01.2020",
        "2019 Q4|Q1 2020",
        "2019-12|2020-01",
        "Dec-19|Jan-20",
    ],
)
def test_coarser_times_sort(cells):
    assert np.diff(times(cells).values) > 0


def test_an_open_order_is_asked_for():
    with pytest.raises(InputError, match=r"'01/02/2020' can be read as day first or as month first.*date_order"):
        times("01/01/2020|01/02/2020")
    assert times("01/02/2020", "month_first").labels[0] == "2020-01-02"


@pytest.mark.parametrize(
    ("cells", "order", "message"),
    [
        ("13/01/2020|01/13/2020", None, "one order"),
        ("13/01/2020", "month_first", "not a date under"),
        ("2020-01-01|2020-02-30", None, "row 1, column 'Date': '2020-02-30' is not a date"),
        ("2020-01-01|spring", None, "'spring' is not a date"),
        ("NA||-", None, "'Date' holds no date"),
    ],
)
def test_faulty_dates(cells, order, message):
    with pytest.raises(InputError, match=message):
        times(cells, order)
