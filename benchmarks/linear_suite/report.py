"""The tables and the figure of the benchmark's page, from the stored cases."""

import os
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from benchmarks.common import markdown_table
from benchmarks.linear_suite.datasets import NAMES
from signfit.report.style import COLOURS, subplots
from signfit.storage import write_text

Record = dict[str, Any]
Ratio = tuple[float, bool]
"""A peer's time over ours, and whether that is only a lower bound."""

BEGIN, END = "<!-- begin: written by benchmarks.linear -->", "<!-- end: written by benchmarks.linear -->"
LOSSES = ("hinge", "squared_hinge", "logistic", "squared_error")


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def _C(value: float) -> str:
    return f"{value:g}" if value < 1000 else f"{value:.0e}".replace("e+0", "e")


def _time(run: Record) -> str:
    if run["capped"]:
        return f"> {_number(run['seconds'])}"
    if not run.get("qualified", True):
        return "failed" if run["error"] else "inaccurate"
    return f"{_number(run['seconds'])} ({run['megabytes']:.0f})"


def _gap(run: Record) -> str:
    return "none" if run["gap"] is None else f"{run['gap']:.1e}"


def _certified(run: Record) -> bool:
    return run["gap"] is not None and run["gap"] <= 1e-4


def ratio(case: Record, liblinear: bool = False) -> Ratio | None:
    """Against the faster peer. A peer that failed has no time; None if all did."""
    runs = [run for name, run in case["peers"].items() if (name == "LIBLINEAR") == liblinear]
    runs = [run for run in runs if run["qualified"] or run["capped"]]
    if not runs:
        return None
    fastest = min(runs, key=lambda run: run["seconds"])
    return fastest["seconds"] / case["signfit"]["seconds"], fastest["capped"]


def _shown(value: Ratio | None) -> str:
    if value is None:
        return "none"
    text = ("> " if value[1] else "") + _number(value[0])
    return f"**{text}**" if value[0] < 1 else text


def _verdict(value: Ratio, target: float) -> str:
    return "met" if value[0] >= target else "not shown" if value[1] else "missed"


def _summary(cases: list[Record]) -> str:
    rows = []
    for label, losses, liblinear, mean_target, least_target in (
        ("Hinge and squared hinge: ReHLine or Clarabel", LOSSES[:2], False, 10, 2),
        ("Hinge: LIBLINEAR, without signs", LOSSES[:1], True, None, 1 / 1.2),
        ("Logistic and squared error: glum or L-BFGS-B", LOSSES[2:], False, 2, None),
    ):
        ratios = [value for case in cases if case["loss"] in losses and (value := ratio(case, liblinear))]
        if not ratios:
            continue
        mean = geometric_mean(value for value, _ in ratios), any(bound for _, bound in ratios)
        aims = [f"mean {mean_target}: {_verdict(mean, mean_target)}"] if mean_target else []
        aims += [f"least {least_target:.2g}: {_verdict(min(ratios), least_target)}"] if least_target else []
        lost = sum(value < 1 and not bound for value, bound in ratios)
        rows.append((label, len(ratios), _shown(mean), _shown(min(ratios)), lost, "; ".join(aims)))
    return markdown_table(("Against the faster of", "Cases", "Geometric mean", "Least", "Lost", "Aim"), rows)


def _loss_table(cases: list[Record]) -> str:
    rivals = [name for name in cases[0]["peers"] if name != "LIBLINEAR"]
    free = "LIBLINEAR" in cases[0]["peers"]
    header = ["Data", "C", "signfit", *rivals, "Ratio", *["LIBLINEAR", "Ratio"] * free, "signfit with intercept"]
    rows = []
    for case in cases:
        row = [case["data"], _C(case["C"]), _time(case["signfit"])]
        row += [*(_time(case["peers"][name]) for name in rivals), _shown(ratio(case))]
        row += [_time(case["peers"]["LIBLINEAR"]), _shown(ratio(case, True))] if free else []
        rows.append([*row, _time(case["intercept"]) + ("" if _certified(case["intercept"]) else ", not certified")])
    return markdown_table(header, rows)


def _figure(cases: list[Record], path: Path) -> None:
    panels = [(loss, False) for loss in LOSSES]
    panels.insert(1, ("hinge", True))
    names = [name for name in NAMES if any(case["data"] == name for case in cases)]
    Cs = sorted({case["C"] for case in cases})
    figure, axes = subplots(1, len(panels), figsize=(12, 1.8 + 0.35 * len(names)), sharex=True, sharey=True)
    for axis, (loss, liblinear) in zip(axes[0], panels, strict=True):
        for case in cases:
            if case["loss"] == loss and (value := ratio(case, liblinear)):
                k = Cs.index(case["C"])
                height = names.index(case["data"]) + 0.22 * (k - (len(Cs) - 1) / 2)
                axis.plot(
                    value[0], height, ">" if value[1] else "o", color=COLOURS[k], mfc="none" if value[1] else None
                )
        peers = "LIBLINEAR (no signs)" if liblinear else "ReHLine, Clarabel" if "hinge" in loss else "glum, L-BFGS-B"
        axis.set(title=f"{loss.replace('_', ' ')}\n{peers}", xscale="log")
        axis.axvline(1, color="black", linewidth=0.8)
        axis.xaxis.set_major_formatter("{x:g}")
        axis.tick_params(which="minor", labelbottom=False)
    first = axes[0, 0]
    first.set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5), ylabel="Data set")
    for k, C in enumerate(Cs):
        first.plot([], [], "o", color=COLOURS[k], label=f"C = {_C(C)}")
    first.plot([], [], ">", color="grey", mfc="none", label="peer stopped at its time cap: a lower bound")
    figure.legend(loc="outside upper center", ncols=len(Cs) + 1)
    figure.supxlabel("Time of the faster peer / time of signfit (right of 1: signfit is faster)", fontsize=9)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def _large_C(records: list[Record]) -> str:
    runs = {(r["data"], r["C"], r["loss"]): r["signfit"] for r in records if r["C"] >= 1e4}
    rows = []
    for data, C in dict.fromkeys(key[:2] for key in runs):
        found = (runs.get((data, C, loss)) for loss in LOSSES)
        rows.append([data, _C(C), *(f"{_number(r['seconds'])} s, {_gap(r)}" if r else "not run" for r in found)])
    count = f"{sum(map(_certified, runs.values()))} of {len(runs)} fits are certified to 1e-4. Time and duality gap:"
    return count + "\n\n" + markdown_table(["Data", "C", *LOSSES], rows)


def _scale(records: list[Record]) -> str:
    header = (
        "Data",
        "Loss",
        "Rows × columns",
        "Non-zeros",
        "Seconds",
        "ns a non-zero",
        "Input MB",
        "Added MB",
        "Added / input",
    )
    rows = [
        (
            "synthetic"
            if r["data"] == "wide"
            else r["data"] + (f" repeated {r['factor']} times" if r["factor"] > 1 else ""),
            r["loss"],
            "{:,} × {:,}".format(*r["shape"]),
            f"{r['entries']:,}",
            _number(r["seconds"]) + ("" if _certified(r) else ", not certified"),
            _number(1e9 * r["seconds"] / r["entries"]),
            _number(r["input_megabytes"]),
            *(("", "") if r["capped"] else (f"{r['megabytes']:.0f}", f"{r['megabytes'] / r['input_megabytes']:.2f}")),
        )
        for r in records
    ]
    return markdown_table(header, rows)


def _threads(records: list[Record]) -> str:
    header = ("Job", "Rows", "One thread, s", "Two threads, s", "Speed-up (aim 1.7)", "Cores busy, of 1 and of 2")
    rows = [
        (
            r["job"].replace("_", "-"),
            f"{r['rows']:,}",
            *map(_number, r["wall"]),
            f"{r['wall'][0] / r['wall'][1]:.2f}",
            ", ".join(f"{cpu / wall:.2f}" for cpu, wall in zip(r["cpu"], r["wall"], strict=True)),
        )
        for r in records
    ]
    return markdown_table(header, rows)


def _first_fit(records: list[Record]) -> str:
    states = (("cold", "Empty: the first fit ever", 15), ("warm", "Filled", 1))
    rows = [
        (label, _number(r[key]["imports"]), _number(r[key]["fit"]), aim) for r in records for key, label, aim in states
    ]
    return markdown_table(("numba's cache", "Imports, s", "Fits, s", "Aim, s"), rows)


def write(records: list[Record], not_run: list[str], page: Path) -> None:
    """Replace the marked part of `page`, and draw the figure beside it."""
    by_part = {
        part: [r for r in records if r["part"] == part]
        for part in ("compare", "certify", "scale", "threads", "first_fit")
    }
    cases, blocks = (
        by_part["compare"],
        [f"Measured on {machine}." for machine in dict.fromkeys(r["machine"] for r in records)],
    )
    if not_run:
        blocks.append(f"Not measured: {'; '.join(not_run)}.")
    if cases:
        picture = page.parent / "figures" / "benchmark_linear.png"
        _figure(cases, picture)
        blocks += [_summary(cases), f"![The peers' time over signfit's]({os.path.relpath(picture, page.parent)})"]
    for loss in LOSSES:
        if chosen := [case for case in cases if case["loss"] == loss]:
            blocks += [f"### {loss.replace('_', ' ').capitalize()}", "CPU seconds (added MB).", _loss_table(chosen)]
    if cases:
        costs = [case["intercept"]["seconds"] / case["signfit"]["seconds"] for case in cases]
        blocks += [
            "### The intercept",
            f"A free intercept multiplies signfit's time by {geometric_mean(costs):.2f} in geometric mean, "
            f"and by {max(costs):.1f} at most.",
        ]
    if by_part["certify"]:
        blocks += [
            "### Large C",
            _large_C(sorted(cases + by_part["certify"], key=lambda r: (NAMES.index(r["data"]), r["C"]))),
        ]
    for title, part, render in (
        ("Scale", "scale", _scale),
        ("Threads", "threads", _threads),
        ("The first fit", "first_fit", _first_fit),
    ):
        if by_part[part]:
            blocks += [f"### {title}", render(by_part[part])]
    text = page.read_text(encoding="utf-8") if page.exists() else f"{BEGIN}\n{END}\n"
    before, after = text[: text.index(BEGIN)], text[text.index(END) :]
    write_text(page, "\n\n".join([before + BEGIN, *blocks, after]))
