"""The jobs that fetch, check and prepare a data set."""

import logging
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from signfit.data.fetching.checks import file_hash
from signfit.data.fetching.fetch import fetch_dataset
from signfit.data.fetching.origins import discard_unverified, folder_lock
from signfit.data.fetching.sources import availability, local_files, needs_fetch, subfolder
from signfit.data.fetching.status import MissingFile, SourceProblem, SourceStatus
from signfit.data.formats import spec_from_json
from signfit.data.kinds import ColumnRequest
from signfit.data.spec import DatasetSpec
from signfit.errors import InputError
from signfit.pipeline import layout
from signfit.pipeline.prepared_info import PreparedInfo
from signfit.storage import read_json, write_json

_PREPARED_FILES = (Path(layout.PREPARED).name, Path(layout.DATASET_INFO).name)


class Access(NamedTuple):
    """The config's keys of these names. A change in them reruns no job."""

    mirror: str | None
    offline: bool
    strict: bool

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Access":
        return cls(*(config[key] for key in cls._fields))


class _UnusableSourceError(InputError):
    def __init__(self, name: str, problem: SourceProblem) -> None:
        super().__init__("\n".join([f"{name} {problem.cause}.", *problem.explanation()]))
        self.problem = problem


def fetch(name: str, entry: dict[str, Any], attempt: int, access: Access) -> None:
    spec, problem = spec_from_json(entry), None
    try:
        with folder_lock(name, spec, layout.DOWNLOADS):
            _obtain(name, spec, access)
    except _UnusableSourceError as error:
        if access.strict:
            raise
        problem = error.problem.model_dump()
    write_json(layout.FETCH_RECORD.format(dataset=name), {"attempt": attempt, "problem": problem})


def check_download(name: str, entry: dict[str, Any], access: Access, as_columns: bool = False) -> None:
    """Only reading the files shows that they can be read. The result is kept for `prepare`.

    A table that all its experiments take `as_columns` need not have a complete row.
    """
    spec, staging = spec_from_json(entry), Path(layout.STAGING.format(dataset=name))
    shutil.rmtree(staging, ignore_errors=True)
    problem = read_json(layout.FETCH_RECORD.format(dataset=name)).get("problem")
    if not problem:
        try:
            _read_download(name, spec, access, staging, ColumnRequest() if as_columns else None)
            if as_columns:
                shutil.rmtree(staging)
        except _UnusableSourceError as error:
            if access.strict:
                raise
            problem = error.problem
    at_hand = availability(name, spec, layout.DOWNLOADS, access.mirror) if problem else ""
    SourceStatus(problem=problem, availability=at_hand).save(layout.SOURCE_STATUS.format(dataset=name))


def prepare(name: str, entry: dict[str, Any], access: Access) -> None:
    spec, staging = spec_from_json(entry), Path(layout.STAGING.format(dataset=name))
    folder = Path(layout.PREPARED.format(dataset=name)).parent
    if not needs_fetch(spec):
        _read(name, spec, {}, folder)
    elif all((staging / file).exists() for file in _PREPARED_FILES):
        for file in _PREPARED_FILES:
            shutil.move(staging / file, folder / file)
        shutil.rmtree(staging)
    else:
        _read_download(name, spec, access, folder)


def prepare_columns(name: str, entry: dict[str, Any], request: Mapping[str, Any], access: Access, target: str) -> None:
    spec, hashes = spec_from_json(entry), {}
    if needs_fetch(spec):
        with folder_lock(name, spec, layout.DOWNLOADS):
            hashes = _obtain(name, spec, access)
    _read(name, spec, hashes, Path(target).parent, ColumnRequest(**request))


def _obtain(name: str, spec: DatasetSpec, access: Access) -> dict[str, str]:
    """The hashes of the files, which are fetched unless they are there."""
    try:
        result = fetch_dataset(name, spec, layout.DOWNLOADS, access.mirror, access.offline)
    except InputError as error:
        raise _unreadable(name, spec, error) from error
    if result.missing:
        files = [MissingFile(**asdict(file)) for file in result.missing]
        raise _UnusableSourceError(name, SourceProblem(missing=files))
    return result.hashes


def _read_download(
    name: str, spec: DatasetSpec, access: Access, folder: Path, columns: ColumnRequest | None = None
) -> None:
    with folder_lock(name, spec, layout.DOWNLOADS):
        # Fetching again restores downloads that were deleted to save space.
        hashes = _obtain(name, spec, access)
        try:
            _read(name, spec, hashes, folder, columns)
        except (MemoryError, OSError):
            raise  # The machine's fault, and not the source's.
        except Exception as error:
            logging.getLogger(__name__).exception("Reading failed")
            raise _unreadable(name, spec, error) from error


def _unreadable(name: str, spec: DatasetSpec, error: Exception) -> _UnusableSourceError:
    folder = (layout.DOWNLOADS / subfolder(name, spec)).absolute()
    remedy = f"Mend datasets.{name} in your config, or put good files into {folder}, and run again."
    if discarded := discard_unverified(name, spec, layout.DOWNLOADS):
        remedy += f" {', '.join(file.name for file in discarded)} was not kept, and will be fetched afresh."
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return _UnusableSourceError(name, SourceProblem(unreadable=cause, remedy=remedy))


def _read(
    name: str, spec: DatasetSpec, downloaded: Mapping[str, str], folder: Path, columns: ColumnRequest | None = None
) -> None:
    # Imported here so that a fetch does not wait for pandas.
    from signfit.data.prepare import prepare_dataset

    files = [path for path in local_files(spec).values() if path.is_file()]
    names = Counter(path.name for path in set(files))
    hashes = {**downloaded, **{path.name if names[path.name] == 1 else str(path): file_hash(path) for path in files}}
    data = prepare_dataset(name, spec, layout.DOWNLOADS, columns)
    data_file, info_file = (folder / file for file in _PREPARED_FILES)
    data.save(data_file)
    features = 0 if data.features is None else data.features.shape[1]
    PreparedInfo(name, data.description, data.notes, len(data.targets), features, hashes).save(info_file)
