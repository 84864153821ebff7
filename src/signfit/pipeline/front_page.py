"""Keeps the front page in step with the results on disk, whichever run made them. Imports nothing slow."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from signfit.pipeline import layout
from signfit.pipeline.code_hash import code_hash
from signfit.report.published import paper_file
from signfit.report.summary import Summary, settings_hash
from signfit.studies.registry import PAPERS

_STAMP = layout.FRONT_PAGE_STAMP


class Listing(TypedDict):
    """What the config says of an experiment."""

    settings: str
    is_example: bool


def stored_summaries(listings: Mapping[str, Listing]) -> list[Summary]:
    """In the config's order, and then those that it does not have."""
    found = sorted(page.parent.name for page in Path().glob(layout.PAGE.format(experiment="*")))
    names = [name for name in dict.fromkeys([*listings, *found]) if name in found]
    return [_stored_summary(name) or _stand_in(name) for name in names]


def has_summary(experiment: str) -> bool:
    return _stored_summary(experiment) is not None


def _stored_summary(experiment: str) -> Summary | None:
    try:
        summary = Summary.load(layout.SUMMARY.format(experiment=experiment))
    except (FileNotFoundError, ValueError):
        return None
    # A folder may have been renamed, and the links must follow it.
    return summary.model_copy(update={"name": experiment})


def _stand_in(experiment: str) -> Summary:
    """One damaged file must not cost the front page."""
    finding = "Its summary.json is missing, damaged or from a later release. Run the experiment to renew it."
    return Summary(
        name=experiment, title=experiment, paper=None, summaries=[], datasets=["unknown"], findings=[], finding=finding
    )


def refresh_front_page(listings: Mapping[str, Listing], failures: Mapping[str, str]) -> None:
    """Write the front page, the papers' pages and claims.csv, unless they are current."""
    summaries = stored_summaries(listings)
    code = code_hash("report.overview", "report/templates/*")
    papers = [paper_file(paper).read_text(encoding="utf-8") for paper in PAPERS]
    stamp = settings_hash([[summary.model_dump() for summary in summaries], listings, failures, papers, code])
    files = [layout.INDEX, layout.CLAIMS, *(layout.PAPER_PAGE.format(paper=paper) for paper in PAPERS)]
    if _STAMP.exists() and _STAMP.read_text() == stamp and all(Path(file).exists() for file in files):
        return

    from signfit.report.overview import write_overview

    warnings = {summary.name: text for summary in summaries if (text := _warning(summary, listings))}
    examples = {name for name, listing in listings.items() if listing["is_example"]}
    write_overview(Path(layout.INDEX).parent, summaries, list(PAPERS), examples, warnings, failures)
    _STAMP.parent.mkdir(parents=True, exist_ok=True)
    _STAMP.write_text(stamp)


def _warning(summary: Summary, listings: Mapping[str, Listing]) -> str:
    if summary.name not in listings:
        return "The config of the last run does not have this experiment."
    if summary.settings and summary.settings != listings[summary.name]["settings"]:
        return "These results come from other settings than the config has now. Run the experiment to renew them."
    if summary.findings and not summary.settings:
        return "An earlier release judged these claims, by its own rules. Run the experiment to renew them."
    return ""
