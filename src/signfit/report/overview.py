"""The front page, each paper's page and claims.csv."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from signfit.report.claims import CAUSES, VERDICTS, Cited, ClaimRow, claim_rows
from signfit.report.html import write_html
from signfit.report.published import Paper, paper_file, read_paper
from signfit.report.summary import Summary, skipped_datasets
from signfit.report.tables import write_csv

_CLAIM_COLUMNS = ["paper", "item", "claim", "published", "measured", "verdict", "note", "case", "cause"]


@dataclass
class _PaperResults:
    key: str
    published: Paper
    experiments: list[Summary]
    rows: list[ClaimRow]

    @property
    def lead(self) -> Summary | None:
        """The experiment with the paper's headline result, or else the first that ran."""
        return min(
            self.experiments,
            key=lambda summary: (summary.name != self.published.lead, summary.is_sensitivity),
            default=None,
        )

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(row.verdict for row in self.rows)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    @property
    def causes(self) -> dict[str, int]:
        counts = Counter(row.cause for row in self.rows)
        return {cause: counts[cause] for cause in CAUSES if counts[cause]}


def write_overview(
    folder: Path,
    summaries: Sequence[Summary],
    paper_keys: Sequence[str],
    examples: Collection[str],
    warnings: Mapping[str, str],
    failures: Mapping[str, str],
) -> None:
    """`warnings` go by experiment, and `failures` by job."""
    papers = [_paper_results(key, [summary for summary in summaries if summary.paper == key]) for key in paper_keys]
    write_csv(folder / "claims.csv", pd.DataFrame([_csv_row(row) for paper in papers for row in paper.rows]))
    links = {paper.key: paper.published.short for paper in papers}
    for paper in papers:
        write_html(
            folder / "papers" / f"{paper.key}.html",
            "paper.html",
            title=f"{paper.published.short}: {paper.published.title}",
            paper_links=links,
            current_paper=paper.key,
            paper=paper,
            warnings=warnings,
        )
    others = [summary for summary in summaries if summary.finding and summary.paper not in paper_keys]
    with_results = [paper for paper in papers if paper.experiments]
    write_html(
        folder / "index.html",
        "index.html",
        title="signfit results",
        root="",
        paper_links=links if with_results else {},
        papers=with_results,
        own=[summary for summary in others if summary.name not in examples],
        examples=[summary for summary in others if summary.name in examples and not summary.is_sensitivity],
        open_questions=[summary for summary in others if summary.name in examples and summary.is_sensitivity],
        skipped=skipped_datasets(summaries),
        warnings=warnings,
        failures=failures,
    )


def _csv_row(row: ClaimRow) -> dict[str, str]:
    evidence = " ".join(f"{experiment}: {entry.text}" for experiment, entry in row.cited)
    return {column: getattr(row, column) for column in _CLAIM_COLUMNS} | {"evidence": evidence}


def _paper_results(key: str, summaries: Sequence[Summary]) -> _PaperResults:
    paper, by_name = read_paper(paper_file(key)), {summary.name: summary for summary in summaries}
    reasons = {}
    for name in {claim.experiment for claim in paper.claims.values()}:
        if name not in by_name:
            reasons[name] = f"The experiment {name} has not been run in this folder."
        elif skipped := by_name[name].skipped:
            reasons[name] = " ".join(f"{dataset} {problem.cause}." for dataset, problem in skipped.items())
    cited = [Cited(summary.name, entry) for summary in summaries for entry in summary.evidence]
    rows = claim_rows(paper, {summary.name: summary.findings for summary in summaries}, reasons, cited)
    return _PaperResults(key, paper, [summary for summary in summaries if summary.finding], rows)
