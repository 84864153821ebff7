"""Shape-constrained models beside their peers. docs/benchmark.md gives the method and receives the results."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.common import replace_between
from benchmarks.shapes_suite import simulation
from benchmarks.shapes_suite.contenders import OURS, PEERS
from benchmarks.shapes_suite.report import score_sections
from benchmarks.shapes_suite.scores import SIZES, fill_store, read_scores
from benchmarks.shapes_suite.tables import DEVELOPMENT, JUDGING

PARTS = ("scores", "bands", "large")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shapes", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--methods", nargs="*", choices=OURS | PEERS, default=list(OURS | PEERS), help="measure only these")
    add("--splits", nargs=3, type=int, default=[3, 3, 1], metavar="N", help="with 40, 300 and all rows")
    add("--repeats", type=int, default=30, help="simulated tables for each line on the bands")
    add("--development", action="store_true", help="use the tables on which defaults may be tuned")
    add("--folder", type=Path, default=Path("results/benchmarks/shapes"), help="a peer's score that is here is kept")
    add("--page", type=Path, help="write the results into this page, as `make bench` does with docs/benchmark.md")
    return parser.parse_args()


def _measure(part: str, options: argparse.Namespace) -> str:
    if part == "bands":
        return f"Each line has {options.repeats} simulated tables.\n\n{simulation.coverage_table(options.repeats)}"
    if part == "large":
        return simulation.large_table()
    store, tables = options.folder / "scores.jsonl", DEVELOPMENT if options.development else JUDGING
    fill_store(store, options.methods, tables, dict(zip(SIZES, options.splits, strict=True)))
    return "\n\n".join(score_sections(read_scores(store), tables))


def main() -> None:
    options = _arguments()
    for part in options.parts:
        with threadpool_limits(1):
            text = _measure(part, options)
        print(text, end="\n\n", flush=True)
        if options.page:
            begin, end = (f"<!-- {word}: {part}, written by benchmarks.shapes -->" for word in ("begin", "end"))
            replace_between(options.page, begin, end, text)


if __name__ == "__main__":
    main()
