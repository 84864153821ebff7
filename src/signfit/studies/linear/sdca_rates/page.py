"""The page of the `sdca_rates` study."""

import pandas as pd
from matplotlib.figure import Figure

from signfit.report import digits
from signfit.report.page import Page
from signfit.report.run import Run
from signfit.report.style import BLUE, VERMILION, legend_below, method_label, panels
from signfit.studies.linear.objective_error import SIGN_SOURCES
from signfit.studies.linear.sdca_rates.parameters import GAPS, SdcaRatesParameters

_STYLES = {"conventional": (VERMILION, "--"), "sign_constrained": (BLUE, "-")}
_SOLVERS = {"sdca": "Kato's SDCA", "exact_sdca": "Nakajima's SDCA"}


def mean_epochs(run: Run, dataset: str) -> pd.DataFrame:
    """By loss and method, the mean epochs to each of GAPS. NaN unless every run got there."""
    traces, keys = run.only(dataset).tables["traces"], ["loss", "method", "repeat"]
    arrivals = {
        gap: traces["epoch"].where(traces["gap"] <= gap).groupby([traces[key] for key in keys]).min() for gap in GAPS
    }
    return pd.DataFrame(arrivals).groupby(keys[:2]).agg(lambda epochs: epochs.mean(skipna=False))


def build(run: Run[SdcaRatesParameters], page: Page) -> None:
    for dataset in run.datasets:
        params, tables, epochs = run.params_for(dataset), run.only(dataset).tables, mean_epochs(run, dataset)
        bounds, needed = tables["scores"].groupby("loss")["bound"].first(), epochs[GAPS[-1]].fillna(float("inf"))
        span = digits.count.or_else(f"over {params.passes}").span
        answer = (
            f"{_SOLVERS[params.solver]} reaches a gap of {digits.scientific(1)(GAPS[-1])} in "
            f"{span(needed[:, 'sign_constrained'])} epochs with the signs and {span(needed[:, 'conventional'])} "
            f"without; the theory allows {span(bounds)}."
        )
        if dataset == run.first:
            page.finding = f"On {run.label(dataset)}, {answer}"
        page.summary(f"{dataset}: {answer}")
        page.heading(dataset)
        page.text(
            f"C = {params.C:g}, no intercept, rows of unit length, and "
            f"{SIGN_SOURCES[tables['scores']['signs'].iloc[0]]}. "
            "The theorems draw the rows independently, and the solvers shuffle them for each epoch."
        )
        about = f"{params.repeats} runs of each. {run.about(dataset)}"
        caption = f"The absolute duality gap after each epoch. A straight line is exponential convergence. {about}"
        page.figure(f"gaps_{dataset}", _figure(tables["traces"]), caption, key=dataset == run.first)
        table = epochs.rename(columns=lambda gap: f"Epochs to {digits.scientific(1)(gap)}").reset_index()
        table["Bound of Theorem 2"] = table["loss"].map(bounds)
        table[["loss", "method"]] = table[["loss", "method"]].map(method_label)
        page.table(
            f"epochs_{dataset}",
            table.rename(columns={"loss": "Loss", "method": "Method"}),
            f"Mean epochs to each gap, and the most that Kato's Theorem 2 allows for the last. {about}",
            formats=dict.fromkeys(table.columns[2:], digits.decimals(1).or_else("never")),
        )


def _figure(traces: pd.DataFrame) -> Figure:
    losses = traces.groupby("loss", sort=False)
    figure, axes = panels(len(losses), columns=3, sharey=True)
    for axis, (loss, own) in zip(axes, losses, strict=True):
        for (method, repeat), curve in own.groupby(["method", "repeat"]):
            colour, line = _STYLES[method]
            label = None if repeat else method_label(method)
            axis.semilogy(curve["epoch"], curve["gap"], line, color=colour, linewidth=0.8, label=label)
        axis.set(title=method_label(str(loss)), xlabel="Epochs")
        axis.locator_params(axis="x", integer=True)
    axes[0].set_ylabel("Duality gap")
    legend_below(figure, axes[0])
    return figure
