"""The page of the `when_signs_help` study."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.statistics import confidence_band
from signfit.report.style import COLOURS, legend_below, panels, plain
from signfit.report.wording import counted, listed, shortened
from signfit.studies.linear.when_signs_help.parameters import WhenSignsHelpParameters

_FACTORS = {"size": "Training rows", "C": "C (smaller is stronger)", "wrong_share": "Share of wrong signs"}
_HEADINGS = {"size": "Sample size", "C": "Strength of regularisation", "wrong_share": "Wrong signs"}
_VALUES = {"size": digits.count, "C": digits.setting, "wrong_share": digits.Format("{:.0%}".format)}


def gains(run: Run, factor: str) -> pd.DataFrame:
    """By data set and value of the factor: the mean gain in ROC score, and the ends of its 95% interval."""
    scores = run.scores[run.scores["factor"] == factor]
    by_setting = (scores["sign_constrained"] - scores["conventional"]).groupby([scores["dataset"], scores["value"]])
    return pd.DataFrame({key: confidence_band(own) for key, own in by_setting}, index=["gain", "low", "high"]).T


def build(run: Run[WhenSignsHelpParameters], page: Page) -> None:
    params, design = run.params, run.tables["design"].set_index("dataset")
    tables = {factor: gains(run, factor) for factor in _FACTORS}
    means = {factor: table["gain"].unstack().reindex(list(run.datasets)) for factor, table in tables.items()}
    size, count = means["size"].columns[0], counted(len(run.datasets), "data set")
    page.finding = (
        f"On {run.label(*run.datasets)}, signs change the ROC score by "
        f"{digits.gain.span(means['size'][size].dropna())} "
        f"with {size:,.0f} training rows{_break_even(means['wrong_share'].mean())}."
    )
    held = f"Unless it is the one varied, there are {params.size} training rows, and C = {params.C:g}."
    held += " Some data sets have settings of their own, which provenance.json lists." * bool(run.per_dataset)
    caption = (
        f"The gain in test ROC score from the signs, over {params.repeats} training sets, with 95% bands. "
        f"{held} In the "
        "first two panels, a solid line has declared signs and a dashed one has the right signs."
    )
    page.figure("gains", _figure(run, tables, design["declared"]), caption, key=True)
    for factor, table in tables.items():
        page.summary(f"{_HEADINGS[factor]}, over {count}: {_answer(factor, table)}")
    page.summary(_tuned(run))

    page.heading("The signs")
    page.text(
        "A third of each table is set aside, and is never trained or tested on. A sign is called right if it "
        "is that of "
        "the feature's weight in a logistic regression on those rows. Few users know their signs so well, so the right "
        "signs flatter the gain. The bands cover the draw of the training rows, and not that "
        "of the table."
    )
    names = {name: name + " (substitute)" * info.substitute for name, info in run.datasets.items()}
    about = {
        "Data": design.index.map(names),
        "Signs": design["signs"],
        "Source": np.where(design["declared"], "declared", "the rows set aside"),
        "Of which wrong": design["wrong"],
        "Rows set aside": design["set_aside"],
    }
    page.table("signs", pd.DataFrame(about), "The signs that are used while the size or C is varied.")
    for factor, table in means.items():
        page.heading(_HEADINGS[factor])
        frame = pd.concat([table, table.mean(skipna=False).to_frame("Mean").T]).rename(columns=_VALUES[factor])
        baseline = run.scores.query("factor == @factor").pivot_table("conventional", "dataset", "value")
        page.table(
            factor,
            frame.rename(index=names).reset_index(names="Data"),
            "Mean gain in ROC score by "
            f"{_FACTORS[factor][0].lower() + _FACTORS[factor][1:] if factor != 'C' else 'C'}. {held}",
            formats=dict.fromkeys(frame, digits.gain),
        )
        if factor != "wrong_share":
            frame = baseline.reindex(table.index).rename(columns=_VALUES[factor])
            caption = "The mean ROC score without signs, from which those gains start."
            page.table(
                f"{factor}_baseline",
                frame.rename(index=names).reset_index(names="Data"),
                caption,
                formats=dict.fromkeys(frame, digits.score),
            )


def _break_even(mean_gains: pd.Series) -> str:
    losing = mean_gains.index[mean_gains < 0]
    return f", and lose on average once {losing[0]:.0%} of them are wrong" if len(losing) else ""


def _answer(factor: str, table: pd.DataFrame) -> str:
    """At the first, the middle and the last value that every data set has."""
    values = table["gain"].unstack().dropna(axis=1).columns
    if values.empty:
        return "no value is common to them all."
    clauses = []
    for value in dict.fromkeys(values[[0, len(values) // 2, -1]]):
        own = table.xs(value, level=1)
        where = {"size": "with {} rows", "C": "at C = {}", "wrong_share": "with {} wrong"}[factor]
        clauses.append(
            f"{digits.gain(own['gain'].mean())} {where.format(_VALUES[factor](value))} (a clear gain on "
            f"{(own['low'] > 0).sum()}, a clear loss on {(own['high'] < 0).sum()})"
        )
    return f"the mean gain is {listed(clauses)}."


def _tuned(run: Run) -> str:
    """Whether regularisation alone could do what the signs do."""
    best = run.scores.query("factor == 'C'").groupby(["dataset", "value"])[["conventional", "sign_constrained"]].mean()
    best = best.groupby("dataset").max()
    gain = best["sign_constrained"] - best["conventional"]
    return (
        f"If each method gets its best C, chosen in hindsight on the test rows, the gain is {digits.gain.span(gain)} "
        f"and {digits.gain(gain.mean())} on average."
    )


def _figure(run: Run, tables: dict[str, pd.DataFrame], is_declared: pd.Series) -> Figure:
    figure, axes = panels(len(tables), columns=3, sharey=True, height=4.2)
    for axis, (factor, table) in zip(axes, tables.items(), strict=True):
        for dataset, colour in zip(run.datasets, cycle(COLOURS)):
            own, line = table.loc[dataset], "-" if is_declared[dataset] else "--"
            label = plain(shortened(dataset, 24)) + " (substitute)" * run.datasets[dataset].substitute
            axis.plot(own["gain"], line, color=colour, linewidth=1.2, label=label)
            axis.fill_between(own.index, own["low"], own["high"], color=colour, alpha=0.15, linewidth=0)
        axis.axhline(0, color="black", linewidth=0.8)
        axis.set(xlabel=_FACTORS[factor], xscale="linear" if factor == "wrong_share" else "log")
    axes[0].xaxis.set_major_formatter("{x:g}")
    axes[-1].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[0].set_ylabel("Gain in ROC score")
    legend_below(figure, axes[0], columns=3)
    return figure
