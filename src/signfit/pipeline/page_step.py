"""The job that gathers an experiment's parts into its tables, page and provenance."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from types import ModuleType
from typing import Any, NotRequired, TypedDict

import pandas as pd

from signfit.data.fetching.status import SourceProblem, SourceStatus
from signfit.data.formats import spec_from_json
from signfit.data.spec import DatasetSpec
from signfit.pipeline import layout
from signfit.pipeline.page_files import page_files, record_page_files
from signfit.pipeline.prepared_info import PreparedInfo
from signfit.report.claims import Evidence, Finding, claim_rows
from signfit.report.html import write_html
from signfit.report.page import FigureBlock, Page, TextBlock, file_stem
from signfit.report.published import paper_file, read_paper
from signfit.report.run import DatasetInfo, Run
from signfit.report.summary import KeyFigure, Summary, settings_hash
from signfit.report.tables import write_csv
from signfit.storage import atomic_path, read_json, write_json, write_text
from signfit.studies.parameters import Parameters
from signfit.studies.registry import PAPERS, page_of, parameters_of, verdicts_of

_PRODUCTS = {layout.FINAL: Path(layout.MODEL), layout.CALLS: Path(layout.PREDICTIONS)}
"""The file that lies beside each of these parts, and belongs beside the page."""


class PageTask(TypedDict):
    """The experiment's config as plain JSON, which provenance.json repeats."""

    name: str
    study: str
    title: str
    paper: str | None
    params: dict[str, Any]
    per_dataset: dict[str, dict[str, Any]]
    datasets: dict[str, dict[str, Any]]
    sensitivity: NotRequired[bool]


def build_page(task: PageTask, parts: Sequence[str], infos: Sequence[str]) -> None:
    folder = Path(layout.PAGE.format(experiment=task["name"])).parent
    # A table of earlier settings must not pass for a current one. Files that the user put here stay.
    for file in page_files(task["name"]):
        file.unlink(missing_ok=True)
    prepared = {info.name: info for info in map(PreparedInfo.load, infos)}
    paper = read_paper(paper_file(task["paper"])) if task["paper"] else None
    tables, builds = _gather(parts)
    datasets = {name: _dataset_info(info, spec_from_json(task["datasets"][name])) for name, info in prepared.items()}
    typed = parameters_of(task["study"]).model_validate
    per_dataset = {name: typed(params) for name, params in task["per_dataset"].items()}
    published = paper.figures if paper else {}
    run = Run(task["name"], task["study"], typed(task["params"]), tables, datasets, published, per_dataset)

    page, findings, evidence = Page(folder), list[Finding](), list[Evidence]()
    is_sensitivity = task.get("sensitivity", False)
    if parts:
        page_of(run.study).build(run, page)
    if parts and paper and task["paper"]:
        verdicts = verdicts_of(task["paper"])
        if not is_sensitivity:
            page.finding, findings = verdicts.finding(run) or page.finding, _judge(run, verdicts)
        evidence = list(verdicts.explain(run)) if hasattr(verdicts, "explain") else []
        claim_ids = {finding.claim_id for finding in findings} | {entry.claim_id for entry in evidence}
        if unknown := claim_ids - set(paper.claims):
            raise KeyError(f"{paper_file(task['paper'])} lacks the claims {sorted(unknown)}.")
    for name, frame in ({"scores": pd.DataFrame(columns=["dataset"])} | tables).items():
        write_csv(folder / f"{name}.csv", frame)
    files = [f"{name}.csv" for name in tables] + _copy_products(parts, folder, several=len(task["datasets"]) > 1)
    record_page_files(run.name, files + page.files)
    _write_gallery(page, folder / "gallery")

    hashes = {name: info.sha256 for name, info in prepared.items()}
    write_json(folder / "provenance.json", {**task, "input_sha256": hashes, "software": builds})
    summary = Summary(
        name=run.name,
        title=task["title"],
        paper=task["paper"],
        summaries=page.summaries,
        datasets=[name + " (substitute)" * info.substitute for name, info in datasets.items()],
        findings=findings,
        evidence=evidence,
        is_sensitivity=is_sensitivity,
        finding=page.finding or " ".join(page.summaries[:1]),
        key_figure=KeyFigure.model_validate(asdict(page.key_figure)) if page.key_figure else None,
        skipped=_skipped(name for name in task["datasets"] if name not in prepared),
        settings=settings_hash(task),
    )
    summary.save(folder / "summary.json")
    claims = claim_rows(paper, {run.name: findings}, {}) if paper else []
    write_html(
        folder / "index.html",
        "experiment.html",
        title=summary.title,
        paper_links={key: read_paper(paper_file(key)).short for key in PAPERS if paper},
        current_paper=summary.paper,
        study=run.study,
        summary=summary,
        page=page,
        datasets=datasets,
        claims=[row for row in claims if row.experiment and row.measured],
        files=[*files, "provenance.json"],
    )


def _skipped(datasets: Iterable[str]) -> dict[str, SourceProblem]:
    statuses = {name: SourceStatus.load(layout.SOURCE_STATUS.format(dataset=name)) for name in datasets}
    return {name: status.problem for name, status in statuses.items() if status.problem}


def _dataset_info(info: PreparedInfo, spec: DatasetSpec) -> DatasetInfo:
    description = spec.description or info.description
    return DatasetInfo(description, info.notes, info.items, info.features, spec.credit, spec.substitute)


def _judge(run: Run[Parameters], verdicts: ModuleType) -> list[Finding]:
    """The verdicts on each data set, and then those that need all of them."""
    shares = [(run.only(name), name, info.substitute) for name, info in run.datasets.items()] or [(run, "", False)]
    findings = [
        replace(finding, on_substitute=finding.on_substitute or is_substitute, case=finding.case or name)
        for share, name, is_substitute in shares
        for finding in verdicts.judge(share)
    ]
    return [*findings, *verdicts.judge_together(run)] if hasattr(verdicts, "judge_together") else findings


def _gather(parts: Sequence[str]) -> tuple[dict[str, pd.DataFrame], list[dict[str, str]]]:
    """Each table over all parts, and the distinct software that made them."""
    pieces, builds = defaultdict(list), []
    for path in parts:
        part = read_json(path)
        if (build := {**part["versions"], "code": part["code"]}) not in builds:
            builds.append(build)
        for name, columns in part["tables"].items():
            frame = pd.DataFrame(columns).drop(columns="dataset", errors="ignore")
            frame.insert(0, "dataset", Path(path).parent.name)
            pieces[name].append(frame)
    # An empty piece would turn every column into objects.
    filled = {name: [frame for frame in frames if len(frame)] or frames[:1] for name, frames in pieces.items()}
    return {name: pd.concat(frames, ignore_index=True) for name, frames in filled.items()}, builds


def _copy_products(parts: Sequence[str], folder: Path, several: bool) -> list[str]:
    names = []
    for part in map(Path, parts):
        if product := _PRODUCTS.get(part.stem):
            names.append(f"{product.stem}_{file_stem(part.parent.name)}{product.suffix}" if several else product.name)
            with atomic_path(folder / names[-1]) as temporary:
                shutil.copyfile(part.with_name(product.name), temporary)
    return names


def _write_gallery(page: Page, gallery: Path) -> None:
    """Each figure and table beside its caption, for `snakemake --report`."""
    gallery.mkdir(exist_ok=True)
    for block in page.blocks:
        if not isinstance(block, TextBlock):
            suffix = "png" if isinstance(block, FigureBlock) else "csv"
            shutil.copy(page.folder / f"{block.stem}.{suffix}", gallery)
            caption = re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(block.caption.split()))
            write_text(gallery / f"{block.stem}.rst", f"{caption}\n")
