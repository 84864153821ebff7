"""The eight variants of the P-SVM's SMO."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import (
    panels,
    plain,
)
from signfit.report.wording import shortened
from signfit.studies.potential.published import KnebelTables
from signfit.studies.potential.smo_variants.parameters import SmoVariantsParameters
from signfit.studies.potential.summary import METHOD_COLOURS, OVER_CAP, seconds_text, settings_text, variant_label

_COLUMNS = {
    "seconds": "CPU (s)",
    "q_rows": "Rows of Q",
    "steps": "Steps",
    "support": "Support vectors",
    "duality_gap": "Duality gap",
}
_FORMATS = {"CPU (s)": digits.seconds.or_else(OVER_CAP), "Duality gap": digits.gap}


def build(run: Run[SmoVariantsParameters], page: Page) -> None:
    page.text(
        "CPU time to solve the problem once the normalised matrix exists; it includes computing the rows of Q. "
        "SMO stops by its KKT rule, so the variants end at different duality gaps."
        + " A variant with a word in brackets has the other kind of block."
        * run.params.compare_blocks
    )
    figure, axes = panels(len(run.datasets), columns=3, sharey=True, height=4 if run.params.compare_blocks else None)
    for axis, dataset in zip(axes, run.datasets, strict=True):
        fits, params = run.only(dataset).scores, run.params_for(dataset)
        answer = _answer(fits, params.time_cap)
        if dataset == run.first:
            page.finding = f"On {run.label(dataset)}, {answer}."
        is_capped = fits["over_cap"][fits["method"] == "smo"]
        page.summary(
            f"{dataset}: {answer}. Of the SMO variants, {(~is_capped).sum()} of {len(is_capped)} finish "
            f"within {params.time_cap:g} s."
        )
        table = fits[list(_COLUMNS)].rename(columns=_COLUMNS)
        table.insert(0, "Variant", fits["variant"].map(variant_label))
        formats = _FORMATS.copy()
        if paper := run.figures(KnebelTables).table2.get(dataset):
            table["Paper: CPU (s)"] = fits["variant"].map({name: fit.seconds for name, fit in paper.items()})
            formats["Paper: CPU (s)"] = digits.as_given(fit.seconds for fit in paper.values())
            table["Paper: rows of Q"] = fits["variant"].map({name: fit.q_rows for name, fit in paper.items()})
        page.table(f"variants_{dataset}", table, f"{run.about(dataset)} {settings_text(params)}", formats=formats)
        _draw(axis, fits, params.time_cap)
        axis.set_title(plain(shortened(dataset, 18)))
    caption = "The time of each variant. A triangle marks a run that was stopped at the cap."
    page.figure("variants", figure, " ".join([caption, *map(run.about, run.datasets)]), key=True)


def _answer(fits: pd.DataFrame, cap: float) -> str:
    seconds = fits.set_index("variant")["seconds"]
    variants, default = seconds.drop("auto").dropna(), f"the default solver takes {seconds_text(seconds['auto'], cap)}"
    if variants.empty:
        return f"every SMO variant is {OVER_CAP} of {cap:g} s, and {default}"
    fastest = variant_label(variants.idxmin())
    return f"the fastest SMO variant ({fastest}) takes {seconds_text(variants.min())}, and {default}"


def _draw(axis: Axes, fits: pd.DataFrame, cap: float) -> None:
    for height, fit in enumerate(fits.itertuples()):
        if fit.over_cap:
            axis.plot(cap, height, ">", color="grey", fillstyle="none")
        else:
            axis.plot(fit.seconds, height, "o", color=METHOD_COLOURS[fit.method])
    shown = fits["seconds"].fillna(cap)
    axis.set_yticks(range(len(fits)), fits["variant"].map(variant_label))
    axis.set(xscale="log", xlim=(shown.min() / 4, shown.max() * 4), ylim=(len(fits) - 0.5, -0.5), xlabel="CPU-seconds")
    axis.xaxis.set_minor_formatter(NullFormatter())
