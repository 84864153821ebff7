"""The tables of the benchmark's page, from the stored cases."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks.common import markdown_table, replace_between
from benchmarks.linear_suite import figure
from benchmarks.linear_suite.cases import HINGES, SMOOTH_LOSSES
from benchmarks.linear_suite.comparison import ACCURACY
from benchmarks.linear_suite.measure import Record
from benchmarks.linear_suite.ratios import UNCONSTRAINED_PEER, C_label, mean_ratio, number, ratio, seconds

BEGIN, END = "<!-- begin: written by benchmarks.linear -->", "<!-- end: written by benchmarks.linear -->"
GROUPS = {
    "Hinges with signs": ("signs", HINGES),
    "Hinges on data not used in tuning": ("held_out", HINGES),
    "Logistic and squared error with signs": ("signs", SMOOTH_LOSSES),
    "Lasso and elastic-net paths with signs": ("paths", SMOOTH_LOSSES),
    "Poisson and gamma with bounds": ("bounds", ("poisson", "gamma")),
    "Huber and quantile with bounds": ("bounds", ("huber", "quantile")),
}


def one_line(result: Record) -> str:
    """A case's result for the terminal."""
    if "signfit" not in result:
        return "done"
    times = [
        f"{name} {seconds(run)}" for name, run in ({"signfit": result["signfit"]} | result.get("peers", {})).items()
    ]
    return ", ".join(times) + (f"; ratio {ratio(result)}" if "peers" in result else "")


def _is_certified(run: Record) -> bool:
    return run["gap"] is not None and run["gap"] <= ACCURACY


def _own_seconds(run: Record) -> str:
    return seconds(run) + ("" if _is_certified(run) else ", not certified")


def _peers(cases: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(name for case in cases for name in case["peers"] if name != UNCONSTRAINED_PEER))


def _summary(groups: dict[str, list[Record]]) -> str:
    def row(work: str, cases: list[Record], peer: str | None = None) -> Iterator[Sequence[object]]:
        if ratios := [found for case in cases if (found := ratio(case, peer))]:
            lost = sum(found.value < 1 and not found.is_lower_bound for found in ratios)
            yield work, peer or ", ".join(_peers(cases)), len(ratios), mean_ratio(ratios), min(ratios), lost

    rows = [cells for title, cases in groups.items() for cells in row(title, cases)]
    every = [case for cases in groups.values() for case in cases]
    rows += row("Hinges on data not used in tuning", [c for c in every if c["part"] == "held_out"], "ReHLine")
    rows += row("The hinge, where the peer has no signs", every, UNCONSTRAINED_PEER)
    rows += row(
        "The paths on mnist_10k", [c for c in every if (c["part"], c["data"]) == ("paths", "mnist_10k")], "glum"
    )
    return markdown_table(("Work", "Against the fastest of", "Cases", "Geometric mean", "Least", "Lost"), rows)


def _comparison(cases: list[Record]) -> str:
    peers, is_path = _peers(cases), cases[0]["part"] == "paths"
    unconstrained = any(UNCONSTRAINED_PEER in case["peers"] for case in cases)
    header = ["Data", "Loss", "L1 ratio" if is_path else "C", "signfit", "Added MB", *peers, "Ratio"]
    rows = []
    for case in cases:
        own = case["signfit"]
        row = [case["data"], case["loss"], C_label(case["l1_ratio" if is_path else "C"]), _own_seconds(own)]
        row += [f"{own['megabytes']:.0f}", *(seconds(case["peers"].get(name)) for name in peers), ratio(case) or "none"]
        if unconstrained:
            run = case["peers"].get(UNCONSTRAINED_PEER)
            row += [seconds(run), ratio(case, UNCONSTRAINED_PEER) or "none"] if run else ["", ""]
        rows.append(row)
    return markdown_table(header + [UNCONSTRAINED_PEER, "Ratio"] * unconstrained, rows)


def _intercept(records: list[Record], signed: list[Record]) -> str:
    without = {(r["data"], r["loss"], r["C"]): r["signfit"]["seconds"] for r in signed}
    costs = [
        r["signfit"]["seconds"] / without[key] for r in records if (key := (r["data"], r["loss"], r["C"])) in without
    ]
    certified = f"With a free intercept, {sum(_is_certified(r['signfit']) for r in records)} of {len(records)} fits"
    text = f"{certified} at C = 100 are certified to 1e-4."
    if costs:
        text += (
            f" It multiplies the time by {geometric_mean(costs):.2f} in geometric mean, and {max(costs):.1f} at most."
        )
    return text


def _large_C(records: list[Record]) -> str:
    runs = {(r["data"], r["loss"]): r["signfit"] for r in records}
    names, losses = (list(dict.fromkeys(keys)) for keys in zip(*runs, strict=True))
    rows = [
        [name, *(_own_seconds(run) if (run := runs.get((name, loss))) else "" for loss in losses)] for name in names
    ]
    count = f"At C = 1e6, {sum(map(_is_certified, runs.values()))} of {len(runs)} fits are certified to 1e-4."
    return f"{count} The table gives their CPU seconds.\n\n" + markdown_table(["Data", *losses], rows)


def _scale(records: list[Record]) -> str:
    header = ("Data", "Loss", "Rows × columns", "Non-zeros", "Seconds", "Input MB", "Added MB", "Added / input")
    rows = [
        (
            "synthetic" if r["data"] == "wide" else r["data"] + f" repeated {r['factor']} times" * (r["factor"] > 1),
            r["loss"],
            "{:,} × {:,}".format(*r["shape"]),
            f"{r['entries']:,}",
            _own_seconds(r),
            number(r["input_megabytes"]),
            *(("", "") if r["capped"] else (f"{r['megabytes']:.0f}", f"{r['megabytes'] / r['input_megabytes']:.2f}")),
        )
        for r in records
    ]
    return markdown_table(header, rows)


def _threads(records: list[Record]) -> str:
    header = ("Job", "Rows", "One thread, s", "Two threads, s", "Speed-up", "Cores busy, of 1 and of 2")
    rows = [
        (
            r["job"].replace("_", "-"),
            f"{r['rows']:,}",
            *map(number, r["wall"]),
            f"{r['wall'][0] / r['wall'][1]:.2f}",
            ", ".join(f"{cpu / wall:.2f}" for cpu, wall in zip(r["cpu"], r["wall"], strict=True)),
        )
        for r in records
    ]
    return markdown_table(header, rows)


def _first_fit(records: list[Record]) -> str:
    states = {"cold": "Empty: the first fit ever", "warm": "Filled"}
    rows = [(label, number(r[key]["imports"]), number(r[key]["fit"])) for r in records for key, label in states.items()]
    return markdown_table(("numba's cache", "Imports, s", "Fits, s"), rows)


def _blocks(records: list[Record], missing: list[Record], page: Path) -> Iterator[str]:
    def of_part(part: str) -> list[Record]:
        return [record for record in records if record["part"] == part]

    yield from (f"Measured on {machine}." for machine in dict.fromkeys(record["machine"] for record in records))
    if counts := Counter(case["part"] for case in missing):
        yield f"These cases were not measured: {', '.join(f'{count} of `{part}`' for part, count in counts.items())}."
    groups = {title: [r for r in of_part(part) if r["loss"] in losses] for title, (part, losses) in GROUPS.items()}
    if groups := {title: cases for title, cases in groups.items() if cases}:
        picture = page.parent / "figures" / "benchmark_linear.png"
        figure.draw(groups, picture)
        yield from (_summary(groups), f"![The peers' time over signfit's]({os.path.relpath(picture, page.parent)})")
    for title, cases in groups.items():
        yield from (f"### {title}", _comparison(cases))
    for title, part, render in (
        ("The intercept", "intercept", lambda found: _intercept(found, of_part("signs"))),
        ("Large C", "large_C", _large_C),
        ("Scale", "scale", _scale),
        ("Threads", "threads", _threads),
        ("The first fit", "first_fit", _first_fit),
    ):
        if found := of_part(part):
            yield from (f"### {title}", render(found))


def write(records: list[Record], missing: list[Record], page: Path) -> None:
    """Replace the marked part of `page`, and draw the figure beside it."""
    replace_between(page, BEGIN, END, "\n\n".join(_blocks(records, missing, page)))
