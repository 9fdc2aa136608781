"""The page of `kinesic serve`, on which to chat with a character and watch it."""

import re
from functools import cache
from pathlib import Path

from . import three
from .packing import pack_mannequin
from .page import ASSETS, bundle, page, script_hash

_PACKAGE = Path(__file__).parents[2] / "integrations" / "web" / "src"
_FROM_THREE = re.compile(r'^import (\{[^}]*\}) from "three";$', re.MULTILINE)
_EXTENSIONS = ["EXT_meshopt_compression", "KHR_draco_mesh_compression", "VRM"]


@cache
def chat_page(moods: tuple[str, ...], styles: tuple[str, ...]) -> str:
    """Return the page. It calls only its own server, until a user's character needs three.js."""
    modules = three.modules_for(_EXTENSIONS)
    import_map, allow = three.importing(modules, None)
    script = _body_on_demand()
    allow["script-src"] += f" {script_hash(script)}"
    allow["connect-src"] += " 'self'"
    body = (ASSETS / "npc-page.html").read_text(encoding="utf-8")
    return page(
        "Chat with a kinesic character",
        f"{body}{import_map}\n<script>{script}</script>",
        ASSETS / "npc-page.js",
        data={"mannequin": pack_mannequin(), "modules": modules, "moods": moods, "styles": styles},
        styles=[ASSETS / "npc-page.css"],
        allow=allow,
    )


def _body_on_demand() -> str:
    """Return the web package's `Body` as a function of three.js, which the page may never load."""
    code = _FROM_THREE.sub(r"const \1 = three;", bundle(_PACKAGE / "three" / "body.js"))
    return f"async function bodyClass(three) {{\n{code}return Body;\n}}"
