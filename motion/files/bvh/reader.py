"""Reading BVH, in the dialects that tools write rather than as anyone specified it."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, length
from ...disk import read_text, stem_of
from ...errors import KinesicError, quote
from ...rigs.limits import MAX_FPS, require_few_nodes, require_finite, require_short
from ...rigs.skeleton import Skeleton, Take
from ..source import Source

MAX_BYTES = 128 * 2**20
MAX_HIERARCHY_BYTES = 4 * 2**20
MAX_CHANNELS = 9
"""For one joint: its position, rotation and scale."""

_MOTION = re.compile(r"(?<![^\s}])MOTION\s*+(?=frame|\Z)", re.IGNORECASE)
_HEADER = re.compile(
    r"(?:frames\s*+:?\s*+(?P<count>\S++)\s++)?frame\s*+time\s*+:?\s*+(?P<time>\S+)", re.IGNORECASE
)
_COMMENT = re.compile(r"(?<![^\r\n])[ \t]*+(?:#|//)[^\r\n]*")
_CHANNEL = re.compile(r"([xyz])(position|rotation|scale)")
_USUAL_RATES = np.array([23.976, 29.97, 59.94, 119.88])


@dataclass
class _Joint:
    name: str
    parent: int
    end_site: bool
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[tuple[str, int]] = field(default_factory=list)
    """Each one's kind and axis, in the file's order."""


def read_bvh(path: Path) -> Source:
    return parse_bvh(read_text(path, MAX_BYTES), stem_of(path))


def parse_bvh(text: str, name: str = "clip") -> Source:
    if "#" in text or "//" in text:
        text = _COMMENT.sub("", text)
    text = text.replace('"', "")
    split = _MOTION.search(text, 0, MAX_HIERARCHY_BYTES)
    if not split and len(text) > MAX_HIERARCHY_BYTES:
        raise KinesicError(
            f"The file has no MOTION block in its first {MAX_HIERARCHY_BYTES // 2**20} MiB, the "
            "limit for a HIERARCHY. Export the character alone, as BVH."
        )
    joints = _hierarchy(text[: split.start()] if split else text)
    if not joints:
        raise KinesicError(
            "The file has a MOTION block but no HIERARCHY, so nothing says which joints its "
            "numbers move. Export it again with its skeleton."
            if split
            else "The file is not BVH: it has no HIERARCHY with a ROOT. Export it again."
        )
    skeleton = Skeleton(
        tuple(joint.name for joint in joints),
        np.array([joint.parent for joint in joints]),
        np.array([joint.offset for joint in joints]),
        rot.identity(len(joints)),
        np.ones((len(joints), 3)),
        np.array([not joint.end_site for joint in joints]),
    )
    notes: list[str] = []
    take = _motion(text[split.end() :], joints, name, notes) if split else None
    takes = [take] if take else []
    return Source("bvh", skeleton, (name,) * len(takes), takes.__getitem__, tuple(notes))


def _hierarchy(text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    inside: list[int] = []
    # A name may hold spaces, so it runs to its brace. A whole hierarchy may be on one line.
    statement = re.compile(
        r"\b(?:(ROOT|JOINT)\b([^{}]{0,300}+)|End\s*Site\b[^{}]{0,300}+)\{"
        r"|(\})"
        r"|\bOFFSET((?:\s+[^\s{}]+){3})"
        r"|\bCHANNELS\s+\S+((?:\s+[xyz][a-z]+)*+)",
        re.IGNORECASE,
    )
    for match in statement.finditer(text):
        kind, name, closing, offset, channels = match.groups()
        if match[0].endswith("{"):
            parent = inside[-1] if inside else -1
            inside.append(len(joints))
            joints.append(_Joint(name.strip() if kind else "", parent, not kind))
            require_few_nodes(len(joints))
        elif not inside:
            raise KinesicError("The HIERARCHY's braces do not match. Export the file again.")
        elif closing:
            inside.pop()
        elif offset:
            joints[inside[-1]].offset = _offset(offset)
        else:
            joints[inside[-1]].channels = _channels(channels.split())
    if inside:
        raise KinesicError(
            f"The HIERARCHY stops inside {quote(joints[inside[-1]].name or 'End Site')}: the file "
            "is cut short, or lacks a brace. Export it again."
        )
    return joints


def _offset(text: str) -> list[float]:
    if len(numbers := _numbers(text, "an OFFSET")) != 3:
        raise KinesicError(f"The OFFSET {quote(text.strip())} is not three numbers. Correct it.")
    return numbers.tolist()


def _channels(words: list[str]) -> list[tuple[str, int]]:
    if len(words) > MAX_CHANNELS:
        raise KinesicError(
            f"A joint has {len(words):,} channels, over the limit of {MAX_CHANNELS}. Export the "
            "file again."
        )
    return [_channel(word) for word in words]


def _channel(word: str) -> tuple[str, int]:
    if not (match := _CHANNEL.fullmatch(word.lower())):
        raise KinesicError(f"{quote(word)} is no BVH channel. Use Xposition, Yrotation and so on.")
    return match[2], "xyz".index(match[1])


def _numbers(text: str, place: str) -> Floats:
    # A comma is a decimal sign where there are no points, and otherwise a separator.
    text = text.replace(",", " " if "." in text else ".").rstrip("\0\x1a \r\n")
    try:
        # A block at a time, since a list of words takes ten times the memory of their numbers.
        blocks = re.finditer(r"(?s).{1,1000000}\S*", text)
        numbers = np.concatenate([[], *(np.array(b[0].split(), dtype=float) for b in blocks)])
    except ValueError as error:
        word = str(error).rpartition(": ")[2].strip("'")
        raise KinesicError(
            f"There is {quote(word)} in {place}, where a number belongs. Correct it."
        ) from None
    require_finite([numbers], place[0].upper() + place[1:])
    return numbers


def _motion(text: str, joints: list[_Joint], name: str, notes: list[str]) -> Take | None:
    if not text.strip():
        return None
    if not (header := _HEADER.match(text)):
        raise KinesicError('The MOTION block has no "Frame Time:" line. Export the file again.')
    rate, text = _frame_rate(header["time"], notes), text[header.end() :]
    width = sum(len(joint.channels) for joint in joints)
    # Words are counted in a fraction of the time and memory that reading them takes.
    frames = max(1, _count_words(text) // max(width, 1))
    require_short((frames - 1) / rate, frames, len(joints))
    rows = _rows(text, width, notes)
    if not len(rows):
        return None
    if header["count"] and header["count"].lstrip("0") != str(len(rows)):
        notes.append(
            f"The file claims {quote(header['count'])[1:-1]} frames but holds {len(rows)}, "
            "which are used."
        )
    if (step := math.ceil(rate / MAX_FPS)) > 1:
        notes.append(f"Of {rate:g} frames a second, {rate / step:g} are kept.")
    rows = rows[::step]
    duration = (len(rows) - 1) * step / rate
    require_short(duration, len(rows), len(joints))

    rotations, translations, columns = {}, {}, iter(rows.T)
    for node, joint in enumerate(joints):
        for kind, axis in joint.channels:
            values = next(columns)
            if kind == "rotation":
                turn = np.zeros((len(rows), 4))
                turn[:, axis], turn[:, 3] = np.sin(half := np.radians(values) / 2), np.cos(half)
                rotations[node] = rot.multiply(rotations[node], turn) if node in rotations else turn
            elif kind == "position":
                own = translations.setdefault(node, np.tile(joint.offset, (len(rows), 1)))
                own[:, axis] = values
    if _positions_are_added(joints, translations):
        translations = {node: track + joints[node].offset for node, track in translations.items()}
    return Take(name, duration, len(rows), rotations, translations)


def _count_words(text: str) -> int:
    filled = np.frombuffer(text.encode(), np.uint8) > ord(" ")
    return int(np.count_nonzero(filled[1:] > filled[:-1]))


def _rows(text: str, width: int, notes: list[str]) -> Floats:
    numbers = _numbers(text, "the MOTION block")
    if not (width and len(numbers)):
        return np.empty((0, width))
    lines = [line for line in re.split(r"[\r\n]+", text.strip(), maxsplit=3)[:-1] if line.strip()]
    widths = {len(_numbers(line, "the MOTION block")) for line in lines}
    frames, spare = divmod(len(numbers), width)
    one_a_line = widths <= {width}
    # Some tools wrap a frame over several lines, and then only the total can be checked.
    if frames == 0 or (
        not one_a_line and (spare or (len(widths) == 1 and min(widths) > width / 2))
    ):
        raise KinesicError(
            f"The HIERARCHY has {width} channels, but a frame has "
            f"{max(widths, default=len(numbers))} numbers. Export the file again."
        )
    if spare:
        last = re.split(r"[\r\n]", text.rstrip()[-100 * width :])[-1]
        if len(_numbers(last, "the MOTION block")) != spare:
            raise KinesicError(
                f"A frame in the MOTION block does not have {width} numbers. Export the file again."
            )
        notes.append("The last frame is cut short, and is left out.")
    return numbers[: frames * width].reshape(frames, width)


def _frame_rate(written: str, notes: list[str]) -> float:
    seconds = float(_numbers(written, "the Frame Time").sum())
    if seconds < 1e-4:
        notes.append(f"The Frame Time is {seconds:g}, so 30 frames a second are assumed.")
        return 30.0
    if seconds >= 5:
        notes.append(f"The Frame Time of {seconds:g} is taken as frames a second.")
        return min(seconds, 1e4)
    # 0.0083 is 120 frames a second, as nearly as four decimals can say it.
    decimals = len(re.split(r"[.,]", written)[-1]) if written[-1:].isdigit() else 9
    rates = [30, 60, 120, 24, max(1, round(1 / seconds)), *_USUAL_RATES.tolist()]
    exact = abs(1 / seconds - round(1 / seconds)) < 1e-9
    slack = 0.0 if exact else min(10.0**-decimals, 0.02 * seconds)
    return next((float(rate) for rate in rates if abs(1 / rate - seconds) < slack), 1 / seconds)


def _positions_are_added(joints: list[_Joint], translations: dict[int, Floats]) -> bool:
    """Position channels replace a joint's offset, unless that would leave the bones no length."""
    inner = [node for node in translations if joints[node].parent >= 0]
    written = sum(float(length(translations[node][0])) for node in inner)
    offsets = sum(float(length(np.array(joints[node].offset))) for node in inner)
    return len(inner) > 2 and written < 0.25 * offsets
