"""Write the key tables of config/README.md from the schemas."""

import json
from collections.abc import Iterator
from typing import Any

from signfit.pipeline.schemas import Schema, load_schema, schema_names
from signfit.project import project_root

PAGE = project_root() / "config" / "README.md"
MARK = "<!-- Written from workflow/schemas by docs/config_reference.py. -->"


def _rows(schema: Schema, prefix: str = "") -> Iterator[tuple[str, Schema]]:
    for key, entry in schema.get("properties", {}).items():
        yield prefix + key, entry | {"needed": key in schema.get("required", [])}
        yield from _rows(entry, f"{prefix}{key}.")


def _code(value: Any) -> str:
    return "`" + (value if isinstance(value, str) and value else json.dumps(value).replace('"', "")) + "`"


def _meaning(entry: Schema) -> str:
    choices = entry.get("enum") or entry.get("items", {}).get("enum") or []
    listed = f" Choices: {', '.join(map(_code, choices))}." if choices else ""
    return entry.get("description", "").replace("|", r"\|") + listed


def _section(heading: str, name: str) -> list[str]:
    schema, rows = load_schema(name), ["| Key | Default | Meaning |", "|---|---|---|"]
    for key, entry in _rows(schema):
        has_default = entry.get("default") not in (None, "", [], {})
        default = "required" if entry["needed"] else _code(entry["default"]) if has_default else ""
        rows.append(f"| `{key}` | {default} | {_meaning(entry)} |")
    formats = f" Formats: {', '.join(map(_code, schema['x-formats']))}." if schema.get("x-formats") else ""
    return [heading, schema["description"] + formats, *(["\n".join(rows)] if len(rows) > 2 else [])]


def page() -> str:
    blocks = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK, *_section("## Top level", "config")]
    for heading, common, group in (("Data sets", "dataset", "formats"), ("Experiments", "experiment", "studies")):
        blocks += _section(f"## {heading}", common)
        for name in schema_names(group):
            blocks += _section(f"### `{name}`", f"{group}/{name}")
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
