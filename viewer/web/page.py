"""Putting scripts, styles and data into one HTML file."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

ASSETS = Path(__file__).parent / "assets"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(\.[^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:class|const|function) (\w+))", re.MULTILINE)


def page(
    title: str,
    body: str,
    script: Path,
    *,
    data: Any = None,
    styles: Sequence[Path] = (),
    allow: Mapping[str, str] | None = None,
) -> str:
    """Return a self-contained page, whose content security policy blocks all other sources.

    `body` is HTML, already escaped. `script` is the page's own module, which is inlined with all
    that it imports, and which gets `data` from `pageData()`. `allow` adds sources to the content
    security policy: `{"connect-src": "'self'"}` lets the page call its server.
    """
    code = bundle(script)
    policy = {
        "default-src": "'none'",
        "script-src": script_hash(code),
        "style-src": "'unsafe-inline'",
        "img-src": "data:",
    }
    for directive, sources in (allow or {}).items():
        policy[directive] = f"{policy.get(directive, '')} {sources}".strip()
    rules = "; ".join(f"{directive} {sources}" for directive, sources in policy.items())
    sheets = [ASSETS / "base.css", ASSETS / "player.css", *styles]
    css = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{html.escape(rules)}">
<link rel="icon" href="data:,">
<title>{html.escape(title)}</title>
<style>{css}</style>
</head>
<body>
{body}
<script type="application/json" id="page-data">{to_script(data)}</script>
<script type="module">{code}</script>
</body>
</html>
"""


def script_hash(code: str) -> str:
    """Return the source by which a content security policy allows one inline script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def to_script(data: Any) -> str:
    """Return JSON with no "<" in it, so that no text in it can close its element."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def bundle(script: Path) -> str:
    """Join a module and its relative imports into one script, each in a scope of its own.

    Modules keep to `import { a, b } from "./file.js";` and `export` before a declaration. An
    import map cannot do this: it needs `data:` or `blob:` scripts, which a chat host blocks.
    """
    parts: dict[Path, str] = {}

    def add(path: Path) -> None:
        source = path.read_text(encoding="utf-8")
        for name in _IMPORT.findall(source):
            if (imported := (path.parent / name).resolve()) not in parts:
                add(imported)
        names = ", ".join(name for _, name in _EXPORT.findall(source))
        inside = _EXPORT.sub(r"\1", _IMPORT.sub("", source))
        parts[path] = (
            f"const {{{names}}} = await (async () => {{\n{inside}return {{{names}}};\n}})();\n"
        )

    add(script.resolve())
    return "".join(parts.values())
