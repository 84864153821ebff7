"""The published numbers of the three papers on sign constraints, as config/published/ holds them."""

from pydantic import BaseModel


class Comparison(BaseModel):
    """Both methods' mean scores, and the number of trials in which the signs did better and worse."""

    conventional: float
    sign_constrained: float
    better: int
    worse: int


class SmallSampleFigures(BaseModel):
    trials: int
    roc_auc: Comparison
    prbep: Comparison

    def by_metric(self) -> dict[str, Comparison]:
        return {"roc_auc": self.roc_auc, "prbep": self.prbep}


class KatoFigures(BaseModel):
    small_sample: SmallSampleFigures
    sdca_faster: dict[str, bool]


class TajimaFigures(BaseModel):
    cora_crossover: int
    largest_lambda_times_n: float


class NakajimaFigures(BaseModel):
    first_epoch_share: float
    later_pieces: float
