"""The page of the `epoch_time` study."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from signfit.report import digits
from signfit.report.claims import TIMING_NOISE
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import (
    BLUE,
    GREEN,
    VERMILION,
    legend_below,
    panels,
    subplots,
)
from signfit.studies.linear.epoch_time.parameters import EpochTimeParameters

_UPDATES = {
    "quadratic": ("O(d²)", VERMILION, "s--"),
    "sorted_all": ("O(d log d), as printed", GREEN, "^-"),
    "sorted": ("O(d log d)", BLUE, "o-"),
}


def mean_seconds(run: Run[EpochTimeParameters]) -> pd.DataFrame:
    """The mean time of an epoch, by d and update; infinite for a run over the cap."""
    return run.scores.pivot(index="features", columns="method", values="seconds").astype(float).fillna(np.inf)


def mean_pieces(run: Run[EpochTimeParameters]) -> pd.DataFrame:
    """Pieces in a line search, by d, in the first epoch and in the later ones. All updates take the same steps.

    `counted` is the paper's mean of the later epochs, in which those after convergence have 0 pieces.
    """
    epochs = run.tables["epochs"].query("method == 'sorted'").astype({"pieces": float})
    first, later = (
        part.groupby("features")["pieces"].mean() for part in (epochs.query(q) for q in ("epoch == 1", "epoch > 1"))
    )
    counted = epochs.query("epoch > 1").groupby("features")["pieces"].sum() / max(run.params.max_epochs - 1, 1)
    # A run that met the time cap has not converged.
    counted = counted.mask(epochs["pieces"].isna().groupby(epochs["features"]).any())
    return pd.DataFrame({"first": first, "later": later, "counted": counted})


def rival_of(times: pd.DataFrame) -> str:
    """The O(d log d) update as the paper prints it, if that was timed."""
    return "sorted_all" if "sorted_all" in times else "sorted"


def quadratic_wins(times: pd.DataFrame) -> pd.Series:
    return TIMING_NOISE * times["quadratic"] < times[rival_of(times)]


def time_ratios(seconds: pd.DataFrame) -> pd.Series:
    """The time of the O(d²) update over that of the O(d log d) one, where neither is over the cap."""
    return (seconds["quadratic"] / seconds[rival_of(seconds)])[np.isfinite(seconds).all(axis=1)]


def speed_clause(run: Run) -> str:
    """The sentence of the finding, without its full stop."""
    seconds = mean_seconds(run)
    faster, ratios = quadratic_wins(seconds).sum(), time_ratios(seconds)
    text = f"On synthetic data, the O(d²) update beats the O(d log d) one at {faster} of {len(seconds)} values of d"
    return text + (f" and takes {digits.ratio.span(ratios)} times as long" if len(ratios) else "")


def build(run: Run[EpochTimeParameters], page: Page) -> None:
    params, seconds, pieces = run.params, mean_seconds(run), mean_pieces(run)
    page.finding = f"{speed_clause(run)}."
    share, capped = (pieces["first"] / pieces.index).dropna(), int(run.scores["over_cap"].sum())
    if params.signed_share < 1 and len(share):
        page.summary(page.finding)
        page.finding = (
            f"On synthetic data with signs on {params.signed_share:.0%} of the features, a line search has "
            f"{share.mean():.1%} of d pieces in the first epoch, and {pieces['counted'].mean():.1f} in the later ones."
        )
    page.summary(
        (f"A line search of the first epoch has {share.mean():.1%} of d pieces. " if len(share) else "")
        + f"{capped or 'None'} of the {len(run.scores)} runs had an epoch over the cap of {params.time_cap:g} s."
    )
    about = (
        f"Synthetic data: {params.rows:,} rows of unit length with uniform features and random labels, the sign + on "
        f"{params.signed_share:.0%} of the features, {params.loss.replace('_', ' ')} loss, C = {params.C:g}."
    )
    epochs = run.tables["epochs"].astype({"seconds": float, "pieces": float})
    first = epochs.query("epoch == 1").pivot(index="features", columns="method", values="seconds")
    times = {"mean": seconds.replace(np.inf, np.nan), "first epoch": first}
    page.figure(
        "epoch_time",
        _times_figure(times, params.time_cap),
        "CPU time of an epoch on one thread, from a single run: the mean until convergence, and the first epoch "
        f"alone. A cross marks a run with an epoch over the cap of {params.time_cap:g} s, whose time is unknown. "
        + about,
        key=True,
    )
    page.figure("pieces", _pieces_figure(epochs), f"The pieces of a line search, by epoch. {about}")
    timed = {
        f"{label}, {title} (s)": frame[method]
        for title, frame in times.items()
        for method, (label, _, _) in _UPDATES.items()
        if method in frame
    }
    counted_pieces = {
        "Pieces, first epoch": pieces["first"],
        "Pieces, until convergence": pieces["later"],
        f"Pieces, epochs 2 to {params.max_epochs}": pieces["counted"],
    }
    epoch_counts = run.scores.query("method == 'sorted'").set_index("features")["epochs"]
    page.table(
        "epoch_time",
        pd.DataFrame({"d": seconds.index.to_series(), "Epochs": epoch_counts, **timed, **counted_pieces}),
        f"Seconds for an epoch, and mean pieces of a line search, until the duality gap is below "
        f"{params.converged_below:g} or for {params.max_epochs} epochs at most. The last column counts 0 pieces "
        f"after convergence, as the paper does. {about}",
        formats=dict.fromkeys(timed, digits.seconds.or_else("over the cap"))
        | dict.fromkeys(counted_pieces, digits.decimals(1)),
    )


def _times_figure(times: dict[str, pd.DataFrame], cap: float) -> Figure:
    figure, axes = panels(2, columns=2, sharey=True)
    for axis, title, seconds in zip(axes, ("Mean epoch", "First epoch"), times.values(), strict=True):
        for method in seconds:
            label, colour, style = _UPDATES[method]
            axis.plot(seconds[method].dropna(), style, color=colour, markersize=4, label=label)
            if len(capped := seconds.index[seconds[method].isna()]):
                axis.plot(capped, [cap] * len(capped), "x", color=colour, label="over the cap")
        axis.set(title=f"{title} (synthetic data)", xlabel="Features d", xscale="log", yscale="log")
    axes[0].set_ylabel("CPU seconds")
    legend_below(figure, axes[0])
    return figure


def _pieces_figure(epochs: pd.DataFrame) -> Figure:
    figure, ((axis,),) = subplots()
    for d, part in epochs.query("method == 'sorted'").groupby("features"):
        axis.plot(part["epoch"], part["pieces"], ".-", label=f"d = {d:,}")
    axis.set(title="Line searches (synthetic data)", xlabel="Epoch", ylabel="Mean number of pieces", yscale="log")
    axis.locator_params(axis="x", integer=True)
    axis.legend()
    return figure
