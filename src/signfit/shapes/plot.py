"""The curves of a model, each over the distribution of its column."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from signfit.shapes.curve import Curve
from signfit.shapes.spec import parse_shape

MODEL, FREE, DATA = "#0072B2", "#D55E00", "#D9D9D9"
BAND_OPACITY = 0.2
DATA_HEIGHT = 0.18
"""Of a panel."""
TAIL_SHARE = 0.02
MOST_PANELS = 24
MOST_LEVELS = 12
LONGEST_LEVEL = 16
LETTERS_ACROSS = 28


def _is_contradicted(curve: Curve) -> bool:
    return curve.dispute is not None and curve.dispute.contradicted


def largest(curves: Sequence[Curve]) -> list[Curve]:
    """Those that move the score most, in that order. A contradicted shape often moves nothing, and is kept."""
    kept = sorted(curves, key=lambda curve: (not _is_contradicted(curve), -curve.importance))[:MOST_PANELS]
    return sorted(kept, key=lambda curve: -curve.importance)


def _draw_data(axes: Axes, lefts: np.ndarray, widths: np.ndarray, heights: np.ndarray) -> None:
    heights = DATA_HEIGHT * heights / (heights.max() or 1)
    axes.bar(lefts, heights, widths, align="edge", color=DATA, transform=axes.get_xaxis_transform(), zorder=0)


def _draw_line(axes: Axes, curve: Curve, shows_free: bool) -> None:
    knots = np.array(curve.knots)
    edges = np.concatenate([knots[:1], (knots[1:] + knots[:-1]) / 2, knots[-1:]])
    _draw_data(axes, edges[:-1], np.diff(edges), curve.counts / np.diff(edges).clip(1e-300))
    if curve.lower:
        axes.fill_between(knots, curve.lower, curve.upper, color=MODEL, alpha=BAND_OPACITY, linewidth=0)
    if shows_free:
        axes.plot(knots, curve.free, color=FREE, linestyle="--", linewidth=1.2)
    axes.plot(knots, curve.values, color=MODEL, linewidth=1.8)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=bool((knots == knots.round()).all())))


def _draw_points(axes: Axes, curve: Curve, shows_free: bool) -> None:
    """Levels, or the numbers of a column that has only one or two."""
    counts, names = np.array(curve.counts), curve.levels or [f"{knot:.6g}" for knot in curve.knots]
    shown = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    x = np.arange(shown.size)
    _draw_data(axes, x - 0.35, np.full(x.size, 0.7), counts[shown])
    if curve.lower:
        lower, upper = np.take(curve.lower, shown), np.take(curve.upper, shown)
        axes.vlines(x, lower, upper, color=MODEL, alpha=BAND_OPACITY, linewidth=7)
    if shows_free:
        axes.plot(x, np.take(curve.free, shown), "_", color=FREE, markersize=13, markeredgewidth=1.5)
    axes.plot(x, np.take(curve.values, shown), "o", color=MODEL, markersize=4.5)
    labels = [names[k] if len(names[k]) <= LONGEST_LEVEL else names[k][: LONGEST_LEVEL - 1] + "…" for k in shown]
    if max(map(len, labels)) * x.size > LETTERS_ACROSS:
        axes.set_xticks(x, labels, parse_math=False, rotation=35, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(x, labels, parse_math=False)
    axes.set_xlim(-0.6, x.size - 0.4)


def _caption(curve: Curve) -> str:
    shape = parse_shape(curve.shape)
    notes = ["in order" if shape.order else str(shape)]
    if _is_contradicted(curve):
        notes[0] += ", contradicted"
    if len(curve.levels) > MOST_LEVELS:
        notes.append(f"{MOST_LEVELS} of {len(curve.levels)} levels")
    if curve.n_missing:
        notes.append(f"if empty {curve.missing:+.2g}")
    return textwrap.fill("; ".join(notes), 36)


def _draw(axes: Axes, curve: Curve) -> None:
    shows_free = bool(curve.free) and curve.free != curve.values
    if len(curve.knots) > 2:
        _draw_line(axes, curve, shows_free)
    elif curve.values:
        _draw_points(axes, curve, shows_free)
    axes.axhline(0, color="#999999", linewidth=0.6, zorder=1)
    colour = FREE if _is_contradicted(curve) else "#555555"
    axes.set_title(_caption(curve), fontsize=8.5, color=colour, parse_math=False)
    axes.set_xlabel(textwrap.fill(curve.column, 30, max_lines=2), fontsize=10, parse_math=False)
    axes.tick_params(labelsize=8.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(False)


def _heights_to_show(curve: Curve) -> list[float]:
    """The model everywhere, but the band and the free curve only where most rows are: a tail's band dwarfs the rest."""
    counts = np.array(curve.counts)
    tail = TAIL_SHARE * counts.sum()
    is_central = (counts.cumsum() > tail) & (counts[::-1].cumsum()[::-1] > tail)
    central = [np.array(heights)[is_central] for heights in (curve.lower, curve.upper, curve.free) if heights]
    return np.concatenate([curve.values, *central]).tolist()


def plot_curves(curves: Sequence[Curve], ylabel: str, per_row: int | None = None) -> Figure:
    """One panel a curve, all on one scale. The figure needs no display: use its `savefig`."""
    per_row = min(per_row or (2 if len(curves) == 4 else 3 if len(curves) <= 9 else 4), len(curves))
    rows = math.ceil(len(curves) / per_row)
    figure = Figure(figsize=(max(2.6 * per_row + 0.5, 6.0), max(2.3 * rows + 0.5, 3.6)), layout="constrained")
    panels = figure.subplots(rows, per_row, sharey=True, squeeze=False).ravel()
    for axes, curve in zip(panels, curves, strict=False):
        _draw(axes, curve)
    for axes in panels[len(curves) :]:
        axes.remove()
    heights = [0.0, *(height for curve in curves for height in _heights_to_show(curve))]
    low, high = min(heights), max(heights)
    span = high - low or 1.0
    panels[0].set_ylim(low - (DATA_HEIGHT + 0.08) * span, high + 0.05 * span)
    figure.supylabel(ylabel, fontsize=10, parse_math=False)
    keys: dict[str, Artist] = {"Model": Line2D([], [], color=MODEL, linewidth=1.8)}
    if any(curve.lower for curve in curves):
        keys["95% band"] = Patch(color=MODEL, alpha=BAND_OPACITY, linewidth=0)
    if any(curve.free and curve.free != curve.values for curve in curves):
        keys["Without constraints"] = Line2D([], [], color=FREE, linestyle="--", linewidth=1.2)
    keys["Training rows"] = Patch(color=DATA)
    figure.legend(list(keys.values()), list(keys), loc="outside upper center", ncols=4, frameon=False, fontsize=9)
    return figure
