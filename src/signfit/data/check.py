"""Quick checks of a data set's config, made before any job. They read no more of a file than its header."""

import os
from collections.abc import Iterator

from signfit.data.fetching.sources import downloads, local_files, main_files
from signfit.data.spec import DatasetSpec
from signfit.data.text import check_encoding
from signfit.errors import InputError, near_match
from signfit.settings.entries import SNAKEMAKE_PLACEHOLDER


def missing_files(name: str, spec: DatasetSpec) -> list[str]:
    """A message for each local file that is absent, or that Snakemake cannot track."""
    found = []
    for key, path in local_files(spec).items():
        if not os.path.exists(path):  # noqa: PTH110 (pathlib raises on a name that is too long)
            neighbours = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
            near = near_match(path.name, neighbours)
            found.append(f"datasets.{name}.{key}: there is no file {path.absolute()}.{near}")
        elif SNAKEMAKE_PLACEHOLDER.search(str(path)):
            found.append(f"datasets.{name}.{key}: Snakemake cannot track {path}, with braces or a <word> in it.")
    return found


def config_problems(name: str, spec: DatasetSpec) -> list[str]:
    """One message a mistake, each starting with its key. Files that are absent are passed over."""
    problems = list(_source_problems(spec))
    # Without a valid encoding and one source, no header can be read.
    readable = {} if problems else {key: path for key, path in local_files(spec).items() if path.is_file()}
    return [f"datasets.{name}.{problem}" for problem in (*problems, *spec.problems(readable))]


def _source_problems(spec: DatasetSpec) -> Iterator[str]:
    main = main_files(spec)
    if spec.url and spec.path:
        yield "url: give `path` or `url`, not both."
    elif spec.reads == "nothing":
        if main:
            yield f"path: the format {spec.format} reads no file."
    elif not main:
        yield "path: say where the data are, with `path` or `url`."
    elif len(main) > 1 and spec.reads == "one file":
        yield f"path: the format {spec.format} reads one file, and {len(main)} are given."
    if len(set(main)) < len(main):
        yield "path: a file is listed twice."
    for key, digest in (("sha256", spec.sha256), ("content_sha256", spec.content_sha256)):
        if digest and not spec.url:
            yield f"{key}: a hash belongs to an address, and there is no `url`."
    for key, path in local_files(spec).items():
        if path.is_dir() and spec.reads != "files and folders":
            yield f"{key}: {path} is a folder, and a file is needed."
    for file in downloads(spec):
        if "/" in file or "\\" in file or not file.strip("."):
            yield f"downloads: {file!r} must be a plain file name."
    try:
        check_encoding(spec.encoding)
    except InputError as error:
        yield f"encoding: {error}"
