"""The part of config that concerns data: the data sets, and where files may be fetched from."""

import os
from pathlib import Path
from typing import Any, Self

from signfit.data.check import config_problems, missing_files
from signfit.data.formats import FORMATS
from signfit.data.spec import DatasetSpec
from signfit.errors import InputError
from signfit.project import project_root
from signfit.settings.entries import config_error, named_entries, typed_entry, unknown_entries
from signfit.settings.files import overlay, read_yaml
from signfit.settings.messages import validated
from signfit.settings.model import Settings

_PIPELINE_KEYS = ("experiments", "papers", "sensitivity")


class DataSettings(Settings):
    datasets: dict[str, Any] = {}
    """Data sets by name. `false` removes a built-in one."""
    mirror: str | None = None
    """A folder or URL laid out as `DATASET/FILE`, searched before the publishers. `SIGNFIT_MIRROR` overrides it."""
    offline: bool = False
    """Use only the mirror and what is on disk. `SIGNFIT_OFFLINE=1` does the same."""
    strict: bool = False
    """Stop with an error when a data set cannot be fetched, instead of listing its experiments as not run."""

    def with_environment(self) -> Self:
        offline = self.offline or os.environ.get("SIGNFIT_OFFLINE", "").casefold() not in ("", "0", "false", "no")
        return self.model_copy(update={"offline": offline, "mirror": os.environ.get("SIGNFIT_MIRROR") or self.mirror})


def built_in_config() -> dict[str, Any]:
    return read_yaml(project_root() / "config" / "config.yaml")


def check_datasets(section: Any, found: list[str], check_files: bool = True) -> dict[str, DatasetSpec]:
    """The entries whose keys are valid. Every mistake is added to `found`."""
    specs = {}
    for name, entry in named_entries(section, "datasets", found).items():
        if spec := typed_entry(entry, f"datasets.{name}", "format", FORMATS, found):
            specs[name] = spec
            try:
                found += (missing_files(name, spec) or config_problems(name, spec)) if check_files else []
            except InputError as error:
                found.append(f"datasets.{name}: {error}")
    return specs


def load_data_config(file: Path | str | None = None) -> tuple[DataSettings, dict[str, DatasetSpec]]:
    """The built-in config under the user's file, without a look at experiments or at the data's files."""
    built_in, changes = built_in_config(), read_yaml(file) if file else {}
    found = list(unknown_entries(changes, built_in, "datasets", "format"))
    raw = {key: value for key, value in overlay(built_in, changes).items() if key not in _PIPELINE_KEYS}
    settings = validated(DataSettings, raw, "", found)
    specs = check_datasets(raw["datasets"], found, check_files=False)
    if found or settings is None:
        raise config_error(found, [file] if file else [])
    return settings.with_environment(), specs
