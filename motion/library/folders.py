"""The gestures in a user's folder: JSON files, and the animations in other tools' files."""

import json
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..disk import read_bytes, stem_of
from ..errors import KinesicError
from ..files.kinds import MAPPING_ENDING, has_reader, mapping_beside
from .gait import names_a_gait
from .gesture import Gesture, UnusableGesture, read_gesture, usual_name
from .recording import LOOPING_ROLES, Origin, Recording
from .words import content, split

ROLES = (*LOOPING_ROLES, "walk")
_BESIDES = content("loop cycle fwd forward")
"""What an animation's name can have besides the name of its action."""
_HEAD_BYTES, _MOST_BYTES = 4096, 512 * 2**20
_LOG = logging.getLogger(__name__)


def read_folder(folder: Path, built_in: Mapping[str, Gesture]) -> list[Gesture]:
    """Return a folder's gestures. Of a motion file, only the names of its animations are read."""
    paths = sorted(
        (path for path in folder.rglob("*") if not path.name.startswith(".") and not path.is_dir()),
        key=lambda path: (path.stem, path),
    )
    found: dict[str, Gesture] = {}
    for path in paths:
        if path.suffix.lower() == ".json" and not path.name.lower().endswith(MAPPING_ENDING):
            gesture = _stepping(read_gesture(path))
            found.setdefault(gesture.name, gesture)
    animations = {path: _animations(path) for path in paths if has_reader(path)}
    # A file of its own says more plainly what a name is for than one animation among many does.
    for path in sorted(animations, key=lambda path: len(animations[path]) > 1):
        for index, title in enumerate(animations[path]):
            gesture = _recording(path, index, title if len(animations[path]) > 1 else None, found)
            found[gesture.name] = gesture
    return [_in_place_of(built_in, gesture) for gesture in _with_roles(found.values())]


def _stepping(gesture: Gesture) -> Gesture:
    """Let a walk that does not say where its cycle is find that out, as one from a file does."""
    return (
        Recording(**vars(gesture)) if names_a_gait(gesture.name) and not gesture.cycle else gesture
    )


def _recording(path: Path, index: int, title: str | None, taken: Mapping[str, Gesture]) -> Gesture:
    file = stem_of(path)
    # Blender and FBX put the object's name before the action's: "Armature|Walk".
    own = file if title is None else title.rpartition("|")[2].strip()[:80] or f"{file} {index + 1}"
    longer = f"{own} {path.suffix[1:]}" if title is None else f"{file} {own}"
    names = (own, longer, *(f"{longer} {number}" for number in range(2, len(taken) + 3)))
    name = next(name for name in map(_as_name, names) if name not in taken)
    stats = [each.stat() for each in (path, mapping_beside(path)) if each and each.exists()]
    stamp = tuple(number for stat in stats for number in (stat.st_size, stat.st_mtime_ns))
    shown = file + path.suffix + ("" if title is None else f"#{title or index + 1}")
    phrases = [longer]
    if name == _as_name(own):
        phrases += [own, " ".join(w for w in split(name) if not content(w) & _BESIDES)]
    return Recording(
        name,
        description=f"Your own, from {shown}.",
        phrases=(*phrases, *[f"{name} (take, steps, paces)"] * names_a_gait(name)),
        origin=Origin(str(path), index, stamp),
    )


def _as_name(text: str) -> str:
    """Return "PickUp_Table" as "pick-up-table"."""
    return usual_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))


def _with_roles(gestures: Iterable[Gesture]) -> list[Gesture]:
    """Give a role that no gesture is named for to the likes of "Walking" and "Idle_Loop"."""
    named = {gesture.name: gesture for gesture in gestures}
    for role in (role for role in ROLES if role not in named):
        for name, gesture in named.items():
            if not gesture.written and content(name) - _BESIDES == content(role):
                named[name] = replace(gesture, name=role, phrases=(*gesture.phrases, name))
                break
    return list(named.values())


def _in_place_of(built_in: Mapping[str, Gesture], gesture: Gesture) -> Gesture:
    """Let a gesture answer to all that the built-in one of its name does, such as "wave hello"."""
    action = content(gesture.name) - _BESIDES
    ours = built_in.get(gesture.name) or next(
        (g for g in built_in.values() if not gesture.written and content(g.name) == action), None
    )
    if ours is None:
        return replace(gesture, tags=gesture.tags or ("idle",) * (gesture.name in LOOPING_ROLES))
    # A recording can be mirrored to the hand that is asked for, since its busier arm can be seen.
    handed = not gesture.written and ours.side and content(" ".join(ours.phrases)) >= {"hand"}
    return replace(
        gesture,
        phrases=(*gesture.phrases, ours.name, *ours.phrases),
        tags=gesture.tags or ours.tags,
        side=ours.side if handed else gesture.side,
    )


def _animations(path: Path) -> tuple[str, ...]:
    """Return the names of a file's animations. One that cannot be read has one, which says so."""
    try:
        names = _names_without_reading(path)
        if names is None:
            from ..files.readers import open_source

            names = open_source(path).animations
    except KinesicError as error:
        _LOG.warning("%s", UnusableGesture(path, error))
        return ("",)
    if not names:
        _LOG.warning("%s has no animation, so it is no gesture.", path)
    return names


def _names_without_reading(path: Path) -> tuple[str, ...] | None:
    """Return the names if they can be told without the file's reader, which is far slower."""
    kind = path.suffix.lower()
    if kind == ".fbx":
        raw = read_bytes(path, _MOST_BYTES)
        stacks = raw.count(b"\0\1AnimStack") + raw.count(b'"AnimStack::')
        # Mixamo's files have an empty take beside their one animation.
        empty = b"Take 001\0\1AnimStack" in raw and b"mixamo.com\0\1AnimStack" in raw
        return ("",) if stacks - empty == 1 else None
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            if kind in (".bvh", ".anim"):
                return ("",) if b"ROOT" in head or b"AnimationClip" in head else None
            binary = head.startswith(b"glTF")
            file.seek(20 * binary)
            size = int.from_bytes(head[12:16], "little") if binary else _MOST_BYTES
            document = json.loads(file.read(min(size, path.stat().st_size)))
        return tuple(str(each.get("name") or "") for each in document["animations"])
    return None
