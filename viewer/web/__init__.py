"""The web player: self-contained pages on which the mannequin plays clips, with no library.

`assets/player.js` describes the player's parts, and how to replace one.
"""

from .packing import pack_clip, pack_findings, pack_mannequin
from .page import page

__all__ = ["pack_clip", "pack_findings", "pack_mannequin", "page"]
