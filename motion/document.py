"""`Document`: a clip as it was written, with whatever is wrong with it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ..schemas import inlined_schema
from .arrays import Mask
from .body.rig import STANDARD_RIG, Rig
from .clip import Clip
from .clip.draft import Draft
from .formats.base import Format
from .formats.problems import InvalidClip, Json, Problem
from .formats.registry import DEFAULT_FORMAT, FORMATS, detect, get_format
from .formats.study.base import StudyFormat
from .formats.validation import MAX_PROBLEMS, given_twice, validate
from .json_text import (
    Unreadable,
    in_json_types,
    json_copy,
    read_object,
    require_shallow,
    write_object,
)
from .lazy import cached_property
from .solver import solve

TOLERANCE = 0.25
"""The degrees by which a joint may stray when a writer thins its keys."""


@dataclass(frozen=True, eq=False)
class Document:
    """Make one with `parse`, `load` or `convert`."""

    format: str
    written: Json | None
    """The JSON object as it came, or None if the text held none."""
    data: Json
    """The same with its plain slips mended: letter case, numbers in quotes, Mixamo's names."""
    problems: tuple[Problem, ...]
    """Errors first."""

    @property
    def valid(self) -> bool:
        return not any(problem.severity == "error" for problem in self.problems)

    @property
    def readable(self) -> bool:
        """Whether there was a clip to read at all, valid or not."""
        return self.written is not None

    @property
    def json_format(self) -> Format:
        """The format in which it is written as JSON, and in whose terms findings speak."""
        return FORMATS[self.format]

    def clip(self, rig: Rig = STANDARD_RIG, *, polish: bool = False) -> Clip:
        """Return the motion as it plays on a rig: on the floor, with its goals solved.

        `polish` adds breathing, overlap down the arms, and a trunk that helps a long reach.
        """
        if rig is STANDARD_RIG and not polish:
            return self._standard_clip
        return solve(self.draft, rig, polish=polish)

    def text(self) -> str:
        """Return the clip as JSON text."""
        self.require_valid()
        return write_object(self.data)

    def patch(self, changes: str | Mapping[str, Any]) -> "Document":
        """Return this clip with some tracks or fields replaced. A track with no keys is removed."""
        try:
            new, _ = _read(changes, json_copy)
        except Unreadable as error:
            return _unreadable(self.format, f"in the changes, {error}")
        given = {name: value for name, value in new.items() if value is not None}
        base = self.data if self.valid else self.written or {}
        return parse(FORMATS[self.format].patch(base, given), self.format)

    def rewrite(self, draft: Draft, bones: Mask, *, root: bool) -> "Document":
        """Return this clip with the motion of `bones`, and perhaps the root's, from `draft`."""
        return parse(self.json_format.rewrite(self.data, draft, bones, root=root), self.format)

    def require_valid(self) -> None:
        if not self.valid:
            raise InvalidClip(self.problems)

    @cached_property
    def draft(self) -> Draft:
        self.require_valid()
        return FORMATS[self.format].draft(self.data)

    @cached_property
    def _standard_clip(self) -> Clip:
        return solve(self.draft)


@dataclass(frozen=True, eq=False)
class Imported(Document):
    """Motion from another tool's file, such as BVH. It becomes JSON only when JSON is asked for."""

    motion: Clip

    @classmethod
    def of(cls, format: str, motion: Clip, notes: Iterable[str] = ()) -> "Imported":
        return cls(format, None, {}, tuple(Problem("", n, "warning") for n in notes), motion)

    @property
    def readable(self) -> bool:
        return True

    @property
    def json_format(self) -> Format:
        return FORMATS[DEFAULT_FORMAT]

    def clip(self, rig: Rig | None = None, *, polish: bool = False) -> Clip:
        if rig in (None, self.motion.rig) and not polish:
            return self.motion
        return solve(self.draft, rig or self.motion.rig, polish=polish)

    def text(self) -> str:
        return convert(self, DEFAULT_FORMAT).text()

    def patch(self, changes: str | Mapping[str, Any]) -> Document:
        return convert(self, DEFAULT_FORMAT).patch(changes)

    def rewrite(self, draft: Draft, bones: Mask, *, root: bool) -> "Imported":
        return replace(self, motion=solve(draft, self.motion.rig))

    @cached_property
    def draft(self) -> Draft:
        return Draft(self.motion, *(self.motion.root / self.motion.rig.scale).T)


def as_clip(source: Document | Clip) -> Clip:
    """Return the motion of either, and tell a caller who gave anything else what to give."""
    if isinstance(source, Document):
        return source.clip()
    if not isinstance(source, Clip):
        raise TypeError(
            f"A {type(source).__name__} is no clip. Give a Clip, or the Document that load(path), "
            "parse(text) or an animation's .document gives."
        )
    return source


def parse(source: str | Mapping[str, Any], format: str | None = None) -> Document:
    """Read a clip from an object or from text, such as a model's answer.

    An invalid clip is a `Document` with errors among its `problems`. Without `format` the format
    is detected.
    """
    return _parse(source, format, json_copy)


def parse_in_place(source: str | Mapping[str, Any], format: str | None = None) -> Document:
    """As `parse`, but the document shares an object's parts, so nobody may change them."""
    return _parse(source, format, in_json_types)


def _parse(
    source: str | Mapping[str, Any], format: str | None, take: Callable[[Json], Json]
) -> Document:
    stated = get_format(format) if format else None
    try:
        written, twice = _read(source, take)
    except Unreadable as error:
        return _unreadable(stated.name if stated else DEFAULT_FORMAT, str(error))
    known = stated or detect(written)
    chosen = known or FORMATS[DEFAULT_FORMAT]

    schema = inlined_schema(chosen.name)
    try:
        data, problems = validate(chosen.prepare(written), schema, chosen.guess)
    except Unreadable as error:
        return Document(chosen.name, written, {}, (Problem("", str(error)),))
    problems += islice(chosen.check(data), MAX_PROBLEMS)
    problems += [given_twice(name[:60]) for name in twice[:MAX_PROBLEMS]]
    problems.sort(key=lambda problem: problem.severity != "error")
    if stated and problems and (detected := detect(written)) and detected is not stated:
        message = f"this is read as {chosen.name}, as stated, but it looks like {detected.name}."
        problems.append(Problem("", message, "warning"))
    if not known:
        problems = [_NO_FORMAT, *problems]
    return Document(chosen.name, written, data, tuple(problems))


def convert(source: Document | Clip, to: str, tolerance: float = TOLERANCE) -> Document:
    """Write a clip in a format. Among the study's formats its own keys are kept."""
    target = get_format(to)
    if isinstance(source, Imported):
        source = source.motion
    if isinstance(source, Document):
        source.require_valid()
        origin = FORMATS[source.format]
        if origin is target:
            return source
        if isinstance(origin, StudyFormat) and isinstance(target, StudyFormat):
            return parse(target.write_keys(origin.keys(source.data)), target.name)
        source = source.clip()
    return parse(target.write(source, tolerance), target.name)


_NO_FORMAT = Problem(
    "",
    'this is in none of the clip formats. A clip has "tracks" (anatomical), "keyframes" (full, '
    "compressed) or a list for each joint (tokens).",
)


def _read(source: str | Mapping[str, Any], take: Callable[[Json], Json]) -> tuple[Json, list[str]]:
    if not isinstance(source, str):
        return take(dict(source)), []
    data, twice = read_object(source, wanted=lambda found: detect(found) is not None)
    require_shallow(data)
    return data, twice


def _unreadable(format: str, message: str) -> Document:
    return Document(format, None, {}, (Problem("", message),))
