"""The last lines of a run: what was skipped, what was found, and the page to open."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from signfit.pipeline import layout
from signfit.pipeline.front_page import refresh_front_page, stored_summaries
from signfit.pipeline.plan import Plan
from signfit.pipeline.terminal import RunWatcher
from signfit.report.summary import Summary, skipped_datasets


def end_run(plan: Plan, watcher: RunWatcher, folder: Path) -> None:
    """Also after a failure, and when there was nothing to do."""
    watcher.progress.stop()
    if not watcher.has_run:
        return
    # By now, Snakemake has left the folder that `--directory` named.
    os.chdir(folder)
    listings = plan.listings()
    failures = {cause: key.label for key, cause in watcher.failures.items()}
    refresh_front_page(listings, {label: cause for cause, label in failures.items()})
    is_finished = watcher.experiments()
    summaries = [summary for summary in stored_summaries(listings) if is_finished.get(summary.name)]
    unfinished = [name for name, finished in is_finished.items() if not finished]
    if is_finished:
        watcher.progress.say("\n".join(_lines(summaries, unfinished)))


def _lines(summaries: Collection[Summary], unfinished: Collection[str]) -> Iterator[str]:
    if skipped := skipped_datasets(summaries):
        yield "\nSome data could not be fetched or read. The next run tries again."
    for dataset, entry in skipped.items():
        first, *others = entry.source.explanation()
        yield f"  not run: {', '.join(entry.experiments)} on {dataset}"
        yield f"    {first}" + f" (and {len(others)} more, which the front page lists)" * bool(others)
    if found := [summary for summary in summaries if summary.finding]:
        yield ""
        yield from (f"{summary.name}: {' '.join(summary.finding.split())}" for summary in found)
    if unfinished:
        yield f"\nNot finished: {', '.join(unfinished)}. The next run takes up what is left."
    yield f"\nOpen {Path(layout.INDEX)}"
