"""Props and supports as nodes, to which an engine can attach its own models."""

import re
from typing import Any

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, Indices, Mask, Vectors
from ...body.bones import SIDES
from ...clip import Clip
from ...clip.carrying import in_hand
from ...clip.scenery import Piece
from ...disk import slug, to_utf8
from ...mannequin.solids import solid_of
from ...rigs.character import Character
from ..naming import unused
from ..things import things_of
from .bodies import add_solid
from .builder import GlbBuilder
from .container import THING, is_thing
from .sockets import Socket

_ABSENT = np.zeros((1, 3))
_SAME_SIZE = 0.002
"""Supports that differ by less than these metres share a node, in different animations."""


class SceneryNodes:
    """The nodes of a file's things: those from an earlier writing, and those that clips add."""

    def __init__(self, builder: GlbBuilder, character: Character, *, stand_ins: bool) -> None:
        self._builder, self._character, self._stand_ins = builder, character, stand_ins
        self._nodes: list[dict[str, Any]] = builder.document["nodes"]
        hands = [character.bone_map.bones[side + "Hand"] for side in SIDES]
        parents = {
            child: node for node, own in enumerate(self._nodes) for child in own.get("children", [])
        }
        self._parents = {
            node: parents.get(node)
            for node, own in enumerate(self._nodes)
            if is_thing(own) and parents.get(node) in (None, *hands)
        }

    def assign(self, clip: Clip) -> dict[int, Piece]:
        """Return a clip's things by their nodes, adding any node that the file lacks."""
        pieces: dict[int, Piece] = {}
        for piece in things_of(clip):
            extras = _extras(piece, clip)
            free = (n for n in self._parents if n not in pieces)
            node = next((n for n in free if _is_same(self._nodes[n]["extras"], extras)), None)
            pieces[self._add(piece, extras) if node is None else node] = piece
        return pieces

    def tracks(
        self, clip: Clip, pieces: dict[int, Piece], travel: Vectors | float
    ) -> dict[tuple[int, str], Floats]:
        """Return the values of each node and path. `travel` is what the body's own tracks lack."""
        tracks: dict[tuple[int, str], Floats] = {(node, "scale"): _ABSENT for node in self._parents}
        for node, piece in pieces.items():
            parent = self._parents[node]
            middles = piece.middles - (travel if parent is None else 0.0)
            local = Socket.of(self._character, parent).follow(clip, middles, piece.rotations)
            local = {path: values[_nearest(piece.present)] for path, values in local.items()}
            local["rotation"] = rot.continuous(local["rotation"])
            local["scale"] *= piece.present[:, None]
            tracks |= {(node, path): values for path, values in local.items()}
        return tracks

    def _add(self, piece: Piece, extras: dict[str, Any]) -> int:
        builder, character, prop = self._builder, self._character, piece.prop
        parent = character.bone_map.bones[prop.side + "Hand"] if prop else None
        at_rest = in_hand(prop, character.rig) if prop else (piece.middles[0], piece.rotations[0])
        place = Socket.of(character, parent).place(*at_rest)
        name = self._unused(slug(piece.name).replace("-", "_") or "prop")
        fields = {path: (values.round(9) + 0.0).tolist() for path, values in place.items()}
        node = builder.add("nodes", {"name": name, **fields, "extras": extras})
        if parent is not None:
            self._nodes[parent].setdefault("children", []).append(node)
        elif scenes := builder.document.get("scenes"):
            scenes[builder.document.get("scene", 0)].setdefault("nodes", []).append(node)
        if self._stand_ins:
            name = self._unused(f"{name}_stand_in")
            mesh = add_solid(builder, name, solid_of(piece))
            self._nodes[node]["children"] = [builder.add("nodes", {"name": name, "mesh": mesh})]
        self._parents[node] = parent
        return node

    def _unused(self, name: str) -> str:
        """Number a name that an engine would confuse with another: Unreal ignores case."""
        lists = (self._builder.document.get(kind, []) for kind in ("nodes", "meshes", "scenes"))
        taken = {_as_imported(str(item.get("name"))) for items in lists for item in items}
        return name + unused(name.lower(), taken, "_").removeprefix(name.lower())


def _as_imported(name: str) -> str:
    """Return a name as three.js spells it, in lower case."""
    return re.sub(r"[][.:/]", "", re.sub(r"\s", "_", name)).lower()


def _extras(piece: Piece, clip: Clip) -> dict[str, Any]:
    extras = {
        THING: "prop" if piece.prop else "support",
        "name": to_utf8(piece.name).decode(),
        "shape": piece.shape,
        "size": piece.size.round(4).tolist(),
    }
    return extras | ({"grip": round(piece.prop.grips[0] * clip.rig.scale, 4)} if piece.prop else {})


def _is_same(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """A prop is known by its name. A support's name is only its kind, so its size counts too."""
    if (old[THING], old.get("name")) != (new[THING], new["name"]):
        return False
    return new[THING] == "prop" or np.allclose(old["size"], new["size"], rtol=0, atol=_SAME_SIZE)


def _nearest(present: Mask) -> Indices:
    """Return the nearest frame in which a thing is there, so that it is still while it is not."""
    frames = np.flatnonzero(present)
    places = np.interp(np.arange(len(present)), frames, np.arange(len(frames)))
    return frames[np.rint(places).astype(np.intp)]
