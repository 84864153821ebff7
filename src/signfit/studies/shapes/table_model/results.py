"""One data set's tables, as the page reads them."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from signfit.report import digits
from signfit.shapes.spec import Shape, parse_shape
from signfit.studies.base import Tables
from signfit.studies.shapes.table_model.parameters import TableModelParameters

METHOD_NAMES = {
    "model": "the model",
    "constant": "a constant",
    "unconstrained": "the model without constraints",
    "linear": "the linear model with signs",
    "boosting": "monotone boosting",
    "last_value": "the last known value",
}
share = digits.Format(lambda value: f"{value:.0%}" if 0.01 <= value <= 0.99 or value in (0, 1) else f"{value:.1%}")
amount = digits.significant(3)


def method_label(method: str) -> str:
    name = METHOD_NAMES[method].removeprefix("the ").removeprefix("a ")
    return name[0].upper() + name[1:]


def shape_in(row: Any) -> Shape:
    return parse_shape(json.loads(row["shape"]))


@dataclass(frozen=True)
class Results:
    name: str
    about: str
    """A sentence on the data, for captions."""
    params: TableModelParameters
    tables: Tables

    @property
    def design(self) -> pd.Series:
        return self.tables["design"].iloc[0]

    @property
    def is_binary(self) -> bool:
        return bool(self.design["positive_class"])

    @property
    def is_logged(self) -> bool:
        return bool(pd.notna(self.design["log_offset"]))

    @property
    def metric(self) -> str:
        return "ROC score" if self.is_binary else "R²" + " on the log scale" * self.is_logged

    @property
    def model(self) -> pd.Series:
        return self.tables["comparison"].set_index("method").loc["model"]

    @property
    def baselines(self) -> pd.DataFrame:
        """The best first. Without a shape, the model is its own unconstrained twin."""
        alike = ["model"] if len(self.declared) else ["model", "unconstrained"]
        frame = self.tables["comparison"].set_index("method").drop(alike)
        return frame.sort_values("value", ascending=False, kind="stable")

    @property
    def methods(self) -> pd.DataFrame:
        """The model, and then the baselines."""
        return pd.concat([self.model.to_frame().T, self.baselines])

    @property
    def declared(self) -> pd.DataFrame:
        """The columns that have a shape, with the most disputed first."""
        columns = self.tables["columns"]
        return columns[columns["p_value"].notna()].sort_values(["p_value", "size"], ascending=[True, False])

    @property
    def disputed(self) -> pd.DataFrame:
        return self.declared[self.declared["contradicted"].astype(bool)]

    @property
    def tested_on(self) -> str:
        return (
            "later rows" if self.design["time_column"] else "new groups" if self.design["groups"] else "held-out rows"
        )
