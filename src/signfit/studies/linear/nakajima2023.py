"""Verdicts on the claims of Nakajima et al. 2023, by the rules in config/published/nakajima2023.yaml."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from signfit.report import digits
from signfit.report.claims import REPRODUCED, Evidence, Finding, grade
from signfit.report.run import Run
from signfit.report.statistics import is_clearly_positive
from signfit.report.wording import listed
from signfit.studies.linear.epoch_time.page import (
    mean_pieces,
    mean_seconds,
    quadratic_wins,
    speed_clause,
    time_ratios,
)
from signfit.studies.linear.published import NakajimaFigures
from signfit.studies.linear.sdca_rates.page import mean_epochs
from signfit.studies.linear.sdca_rates.parameters import GAPS
from signfit.studies.linear.sign_gain import paired, tested_by_size

_SYNTHETIC = "Synthetic data, as in the paper, which states no loss, λ, signs or number of epochs."


def judge(run: Run) -> Iterator[Finding]:
    if run.study == "epoch_time":
        yield _speed(run)
        yield from _pieces(run)
    for dataset in run.datasets:
        if run.study == "small_sample" and "accuracy" in run.scores:
            yield from _water(run, dataset)
        elif run.study == "sdca_rates":
            yield _rate(run, dataset)


def explain(run: Run) -> Iterator[Evidence]:
    if run.study != "epoch_time":
        return
    if run.params.signed_share == 1:
        yield from _speed_by_pieces(run)
        return
    for pieces in _pieces(run):
        text = f"The count follows the share of signed features. With {run.params.signed_share:.0%}: {pieces.measured}."
        yield Evidence("few_pieces", text, pieces.verdict == REPRODUCED)


def finding(run: Run) -> str:
    if run.study == "epoch_time":
        return f"{speed_clause(run)}; the paper has it faster at every d."
    if run.study != "small_sample" or "accuracy" not in run.scores:
        return ""
    pairs = (paired(run.only(dataset).scores, "accuracy") for dataset in run.datasets)
    gains = pd.concat(own.groupby(["loss", "size"])["gain"].mean() for own in pairs)
    by_size = gains.groupby("size").mean()
    ends = (f"{digits.gain(by_size[size])} with {size:,} rows" for size in dict.fromkeys(by_size.index[[0, -1]]))
    return (
        f"On {run.label(*run.datasets)}, the signs raise accuracy in {(gains > 0).sum()} of {len(gains)} cases (the "
        f"paper: in all); the mean change is {listed(ends)}."
    )


def _water(run: Run, dataset: str) -> Iterator[Finding]:
    pairs = paired(run.only(dataset).scores, "accuracy")
    cells = pd.concat(tested_by_size(own) for _, own in pairs.groupby("loss"))
    by_trial, hurts = (
        pairs.pivot_table(index="split", columns="loss", values="gain"),
        (cells["verdict"] == "hurt").sum(),
    )
    yield Finding(
        "signs_help",
        f"mean gain {digits.gain(pairs['gain'].mean())}; of {len(cells)} pairs of loss and size, "
        f"{(cells['gain'] > 0).sum()} gain and {hurts} lose significantly",
        _every_loss(by_trial, otherwise_sound=not hurts),
        run.about(dataset),
    )
    sizes = np.unique(pairs["size"])
    if quarter := len(sizes) // 4:
        few, many = (
            pairs[pairs["size"].isin(part)].pivot_table(index="split", columns="loss", values="gain")
            for part in (sizes[:quarter], sizes[-quarter:])
        )
        yield Finding(
            "fewer_rows",
            f"gain {digits.gain(few.mean(axis=None))} up to {sizes[quarter - 1]} rows, "
            f"{digits.gain(many.mean(axis=None))} from {sizes[-quarter]}",
            # A loss that shrinks with the rows is no gain that shrinks.
            _every_loss(few - many * (many.mean() > 0)),
            run.about(dataset),
        )


def _every_loss(by_trial: pd.DataFrame, otherwise_sound: bool = True) -> str:
    holds = otherwise_sound and by_trial.apply(is_clearly_positive).all()
    return grade(holds, is_clearly_positive(by_trial.mean(axis=1)))


def _rate(run: Run, dataset: str) -> Finding:
    epochs = mean_epochs(run, dataset).xs("sign_constrained", level="method")
    first, middle, last = (epochs[gap] for gap in GAPS)
    # Whole epochs are counted, so a stretch may come out one too short.
    is_steady = last - middle <= 2 * (middle - first + 1)
    measured = "; ".join(
        f"{loss.replace('_', ' ')}: {', '.join(map(digits.decimals(1).or_else('never'), row))}"
        for loss, row in epochs.iterrows()
    )
    measured = f"{dataset}, epochs to gaps of {listed(map(digits.scientific(1), GAPS))}. {measured}"
    return Finding("exponential_rate", measured, grade(is_steady.all(), last.notna().all()), run.about(dataset))


def _speed(run: Run) -> Finding:
    seconds = mean_seconds(run)
    faster, ratios = quadratic_wins(seconds), time_ratios(seconds)
    measured = f"faster at {faster.sum()} of {len(faster)} values of d"
    if len(ratios):
        measured += f"; takes {digits.ratio.span(ratios)} times as long"
    if capped := len(seconds) - len(ratios):
        measured += f"; over the cap at {capped}"
    return Finding("quadratic_faster", measured, grade(faster.all(), faster.mean() > 0.5), _SYNTHETIC)


def _speed_by_pieces(run: Run) -> Iterator[Evidence]:
    epochs = run.tables["epochs"].astype({"seconds": float, "pieces": float})
    seconds, pieces = (
        epochs.pivot(index=["features", "epoch"], columns="method", values=c) for c in ("seconds", "pieces")
    )
    # An epoch over the cap has no time, and those after it were not run.
    is_known = seconds.index.isin(epochs.query("method == 'quadratic'").set_index(["features", "epoch"]).index)
    wins = quadratic_wins(seconds[is_known].fillna(np.inf))
    won, lost = (pieces["sorted"][is_known][chosen] for chosen in (wins, ~wins))
    if len(won) and len(lost):
        text = (
            f"The O(d²) update pays for each piece. It is the faster in the {len(won)} epochs with up to "
            f"{digits.count(won.max())} pieces, and not in the {len(lost)} with {digits.count(lost.min())} or more."
        )
        yield Evidence("quadratic_faster", text, bool(won.max() < lost.min()))


def _pieces(run: Run) -> Iterator[Finding]:
    if not len(pieces := mean_pieces(run).dropna()):
        return
    share, later, published = pieces["first"] / pieces.index, pieces["counted"], run.figures(NakajimaFigures)
    close = share.between(published.first_epoch_share / 2, published.first_epoch_share * 2).all()
    # The paper gives one average for all d.
    yield Finding(
        "few_pieces",
        f"{digits.percent.span(100 * share)} of d in the first epoch, and {later.mean():.1f} afterwards "
        f"({digits.decimals(1).span(later)} by d)",
        grade(close and later.mean() < published.later_pieces, ((share < 0.1) & (later < pieces["first"])).all()),
        _SYNTHETIC,
    )
