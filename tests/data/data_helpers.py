"""Makes files in the working folder and prepares them, with the schema's checks and defaults."""

from pathlib import Path

from signfit.data.prepare import prepare_dataset
from signfit.pipeline.schemas import combined_schema, complete, problems


def make_spec(**entry):
    schema = combined_schema("dataset", f"formats/{entry['format']}")
    spec = complete(entry, schema)
    assert not list(problems(spec, schema, "sample"))
    return spec


def prepare(**entry):
    return prepare_dataset("sample", make_spec(**entry), "downloads")


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(name)


def notes(data):
    return " ".join(data.notes)
