"""Loading the schema files that lie beside this module."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent


def load_schema(name: str) -> dict[str, Any]:
    """Return a fresh copy of the schema of a clip format, or of a `gesture` or `style` file."""
    known = sorted(path.stem for path in _FOLDER.glob("*.json"))
    if name not in known:
        raise LookupError(f"There is no schema {name!r}. Use one of: {', '.join(known)}.")
    return json.loads((_FOLDER / f"{name}.json").read_text(encoding="utf-8"))


@cache
def inlined_schema(name: str) -> Mapping[str, Any]:
    """Return a schema with each `$ref` replaced by what it names. Shared: do not change it."""
    schema = load_schema(name)
    definitions = schema.pop("$defs", {})

    def inline(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        named = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else {}
        return {key: inline(value) for key, value in (named | node).items() if key != "$ref"}

    return inline(schema)
