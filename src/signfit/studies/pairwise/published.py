"""The published scores of SVM-pairwise on yeast, as config/published/ holds them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel


class ClassScore(NamedTuple):
    """One class's ROC score over the splits."""

    mean: float
    sd: float


class ScoresByLambda(BaseModel):
    """A row for each class, and a column for each λ."""

    lambda_times_n: list[float]
    conventional: list[list[float]]
    sign_constrained: list[list[float]]

    def means(self) -> pd.DataFrame:
        """By λn and method, over the classes that both methods have."""
        shared = min(len(self.conventional), len(self.sign_constrained))
        rows = {"conventional": self.conventional, "sign_constrained": self.sign_constrained}
        return pd.DataFrame({name: np.mean(own[:shared], axis=0) for name, own in rows.items()}, self.lambda_times_n)


class PublishedScores(BaseModel):
    conventional: list[ClassScore]
    sign_constrained: list[ClassScore]
    by_lambda: ScoresByLambda | None = None
    explored_representations: int = 0
    """Not the paper's figure: how many were tried here in search of its gain."""

    def by_method(self) -> dict[str, list[ClassScore]]:
        return {"conventional": self.conventional, "sign_constrained": self.sign_constrained}

    def means(self) -> dict[str, float]:
        means = {method: ClassScore(*np.mean(scores, axis=0)) for method, scores in self.by_method().items()}
        return {method: float(score.mean) for method, score in means.items()}

    @property
    def gain(self) -> float:
        return self.means()["sign_constrained"] - self.means()["conventional"]


class PairwiseFigures(BaseModel):
    pairwise: PublishedScores | None = None
