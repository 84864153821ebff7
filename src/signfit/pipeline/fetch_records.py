"""What the last fetch of each data set found."""

from pathlib import Path
from typing import Any

from signfit.pipeline import layout
from signfit.storage import read_json


def fetch_record(dataset: str) -> dict[str, Any]:
    path = Path(layout.FETCH_RECORD.format(dataset=dataset))
    return read_json(path) if path.exists() else {"attempt": 0, "missing": []}


def missing_text(files: list[dict[str, Any]]) -> str:
    lines = [f"    ({files[0]['reason']})"]
    for file in files:
        source = f"get {' or '.join(file['addresses'])}" if file["addresses"] else f"obtain {file['file']}"
        lines += [f"    {source}", f"      and save it as {file['destination']}"]
    return "\n".join(lines)
