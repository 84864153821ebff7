"""The look of all figures."""

from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")

# For users' names in scripts that DejaVu lacks.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Hiragino Sans", "Arial Unicode MS")

_METHOD_LABELS = {"sign_constrained": "Sign-constrained", "potential": "P-SVM"}

matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.titlesize": 10,
        "grid.color": "#e6e6e6",
        "font.family": ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in fontManager.get_font_names())],
        "font.size": 9,
        "legend.frameon": False,
        "lines.linewidth": 1.5,
        "pdf.fonttype": 42,
        "savefig.dpi": 150,
    }
)


def subplots(rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    """A figure and its axes, always as a 2-D array. Other options go to `Figure.subplots`."""
    size = options.pop("figsize", (max(5.0, 3.3 * columns), 2.6 * rows + 0.6))
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def plain(text: object) -> str:
    """Keep matplotlib from reading text as mathematics, or from hiding a legend label that starts with `_`."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def method_label(method: str) -> str:
    return _METHOD_LABELS.get(method, method.replace("_", " ").capitalize())
