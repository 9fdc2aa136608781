"""What a character emits. Every time is in seconds on that character's own clock."""

from base64 import b64encode
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, TypeAlias

from ...acting.renderer import Update
from ...motion import rotations as rot
from ...motion.arrays import Floats
from ...motion.body.bones import BONES, Side
from ...motion.body.rig import STANDARD_RIG, Rig
from ...motion.clip import FPS, Poses
from ...motion.clip.span import Point, Span
from ..voices import Audio

Source: TypeAlias = Literal["library", "invented", "remembered", "fallback", "automatic"]


class _Event:
    def to_json(self) -> dict[str, Any]:
        return {"type": type(self).__name__.lower(), **asdict(self)}  # pyright: ignore[reportArgumentType]


@dataclass(frozen=True)
class Speech(_Event):
    """Text to say, without its cues, as soon as it is known."""

    text: str
    time: float
    words: tuple[tuple[int, float], ...] = ()
    """For each word that begins in `text`: its offset there in code points, and its time."""


@dataclass(frozen=True, eq=False)
class Sound(_Event):
    """A sentence's sound, to play from `start`. Its `Speech` follows."""

    start: float
    audio: Audio

    def to_json(self) -> dict[str, Any]:
        timing = {"start": self.start, "duration": round(self.audio.duration, 3)}
        return {"type": "sound", **timing, "wav": b64encode(self.audio.wav()).decode()}


@dataclass(frozen=True)
class Gesture(_Event):
    """A gesture has been given its time. Its frames follow in a `Motion`."""

    name: str
    cue: str
    """What was asked for; empty for one that nobody asked for."""
    source: Source
    word: int
    """The word that it belongs to, counting the turn's words from 0."""
    start: float
    end: float
    """A later gesture that takes over its parts may end it sooner."""
    expect: tuple[str, ...] = ()
    stroke: float = 0.0
    """When it makes its point, which is on its word unless the body was busy or told too late."""


@dataclass(frozen=True, eq=False)
class Frames(Poses):
    """Poses at 30 a second. The root is in metres from the floor where the character began."""

    rig: Rig = field(default=STANDARD_RIG, kw_only=True)

    @property
    def json(self) -> dict[str, Any]:
        """Flat lists of numbers. One that holds a single value holds it for every frame."""
        rotations = _flat(rot.continuous(self.rotations).swapaxes(0, 1))
        return {
            "count": len(self),
            "fps": FPS,
            "hips_height": float(self.rig.positions[0, 1]),
            "root": _flat(self.root[None])[0],
            "rotations": dict(zip(BONES, rotations, strict=True)),
            "curves": {
                name: (values[:1] if (values == values[0]).all() else values).tolist()
                for name, exact in self.curves.items()
                if (values := exact.round(2) + 0.0).any()
            },
        }


def _flat(tracks: Floats) -> list[list[float]]:
    """(tracks, frames, width) -> a list for each track."""
    tracks = tracks.round(4) + 0.0
    still = (tracks == tracks[:, :1]).all(axis=(1, 2))
    return [(t[:1] if held else t).ravel().tolist() for t, held in zip(tracks, still, strict=True)]


@dataclass(frozen=True, eq=False)
class Motion(_Event):
    """Frames that replace all motion from `start` on. When they run out, `rest` loops."""

    start: float
    frames: Frames = field(repr=False)
    rest: Frames | None = field(default=None, repr=False)
    """None if it is the same as that of the motion that plays just before `start`."""
    spans: tuple[Span, ...] = field(default=(), kw_only=True, repr=False)
    """The frames' goals and props, so that they can be met and held on another character."""

    @classmethod
    def of(cls, update: Update, rig: Rig) -> Self:
        frames = Frames(**vars(update.poses), rig=rig)
        rest = Frames(**vars(update.rest), rig=rig) if update.rest else None
        return cls(update.start / FPS, frames, rest, spans=update.spans)

    def to_json(self) -> dict[str, Any]:
        rest = self.rest and self.rest.json
        return {"type": "motion", "start": self.start, "frames": self.frames.json, "rest": rest}


@dataclass(frozen=True)
class Call(_Event):
    """The model calls one of the game's tools. The words before it end at `time`."""

    id: str
    name: str
    arguments: dict[str, Any]
    time: float


@dataclass(frozen=True)
class Note(_Event):
    """Something went wrong, and the turn went on without it."""

    message: str


@dataclass(frozen=True)
class Interrupted(_Event):
    """Speech and sound stop at `time`. Gestures that would outlast `motion_until` are cut short."""

    time: float
    spoken: str
    motion_until: float


@dataclass(frozen=True)
class Done(_Event):
    """The turn's last event. Its words and gestures play from `start` to `end`."""

    text: str
    start: float
    end: float
    word_times: tuple[float, ...]


@dataclass(frozen=True)
class Grab(_Event):
    """At `time`, attach a thing to a hand."""

    thing: str
    hand: Side
    time: float
    offset: Point
    """The metres from the hand's bone to the thing's middle, in the bone's normalised axes."""
    rotation: tuple[float, float, float, float]
    """The thing's, from the bone's."""


@dataclass(frozen=True)
class Release(_Event):
    """At `time`, let a thing go: at `place`, or into the hand of `to`."""

    thing: str
    hand: Side
    time: float
    place: Point
    facing: float
    to: str | None = None
    """An actor, who has a `Grab` at the same time, or the player."""


@dataclass(frozen=True)
class Cancel(_Event):
    """The grabs and releases that were to come after `time` are taken back."""

    time: float


Event: TypeAlias = (
    Speech | Sound | Gesture | Motion | Call | Note | Interrupted | Done | Grab | Release | Cancel
)
