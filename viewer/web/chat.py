"""The page of `kinesic serve`, on which to chat with a character and watch it."""

from functools import cache
from pathlib import Path

from .packing import pack_mannequin
from .page import page

_ASSETS = Path(__file__).parent / "assets"


@cache
def chat_page() -> str:
    """Return the page. It calls the engine routes beside its own address, and nothing else."""
    return page(
        "Chat with a kinesic character",
        (_ASSETS / "npc-page.html").read_text(encoding="utf-8"),
        _ASSETS / "npc-page.js",
        data={"mannequin": pack_mannequin()},
        styles=[_ASSETS / "npc-page.css"],
        allow={"connect-src": "'self'"},
    )
