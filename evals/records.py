"""What a run leaves behind. Every table, statistic and report is derived from these."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

from .. import __version__
from ..agents.models import Answer, Message, Question
from ..motion import Finding
from ..motion.formats.registry import DEFAULT_FORMAT
from ..motion.intent import Verdict
from ..prompts import DEFAULT_VARIANT
from .suites import Suite, Task

DIALOGUE = "dialogue"
"""What stands for the format of a condition whose model speaks as an NPC."""
CAVEATS = {
    "scripted": "offline speaks a few scripted lines: its scores are not a model's skill.",
    "library": "offline plays a fixed library of gestures: its scores are not a model's skill.",
    "recorded": "Recorded answers are replayed from files, and no model was asked: the prompt, "
    "settings and tools are those that they were recorded with, and their cost and latency are "
    "unknown.",
}
"""What must be said beside the results of whatever is not a live model."""
_UNMET = Verdict("", False, "")

Arrivals: TypeAlias = tuple[tuple[float, int], ...]
"""For each piece of a stream, and its end: the seconds since asking, and the text's length."""


@dataclass(frozen=True)
class Condition:
    """One cell of the grid. A setting that is None was left to the provider."""

    model: str
    format: str = DEFAULT_FORMAT
    prompt: str = DEFAULT_VARIANT
    """A variant's name, or the path of the user's file."""
    rounds: int = 0
    """How many corrections may follow the first answer."""
    temperature: float | None = None
    reasoning_effort: str | None = None
    schema: bool = True
    """Whether a schema was offered. Each answer's `constrained` says whether it was taken."""
    max_tokens: int | None = None
    server: str | None = None
    """The address that was asked in the provider's place, without any credentials."""
    wording: str = ""
    """A digest of the prompt's text, so that an edited prompt is another condition."""
    tools: int = 0
    """How many tool calls the model may make. With 0 it has no tools."""
    repair: bool = False
    """Whether the kept clip is repaired before it is scored."""
    polish: bool = False
    character: str | None = None
    """The file of the character on which the clip is scored, if not the mannequin."""
    character_digest: str = ""
    """Of that character's joints and flesh, so that an edited character is another condition."""

    @property
    def identity(self) -> dict[str, Any]:
        """The fields to make a key of. A condition's key is the same in every release."""
        return stated_fields(self, through="wording")

    @property
    def as_asked(self) -> "Condition":
        """Only what the model is told. Conditions that agree in this share their answers."""
        untold = {"repair": False, "polish": False, "character": None, "character_digest": ""}
        return replace(self, rounds=0, **untold)

    @property
    def source(self) -> Literal["model", "library", "recorded"]:
        if self.model == "offline":
            return "library"
        return "recorded" if self.model.startswith("recorded:") else "model"

    @property
    def is_scripted(self) -> bool:
        return self.source == "library" and self.format == DIALOGUE

    @property
    def caveat(self) -> str | None:
        return CAVEATS.get("scripted" if self.is_scripted else self.source)


@dataclass(frozen=True)
class Slot:
    """The place of one planned sample."""

    condition: Condition
    task: Task
    repeat: int
    rig: str | None = None
    """The joints and flesh of the condition's character, in JSON."""


@dataclass(frozen=True)
class Exchange:
    """One raw answer, under a `key` that stands for everything that was sent and the repeat."""

    key: str
    sent: tuple[Message, ...]
    answer: Answer
    latency: float | None
    date: str | None = None
    kinesic: str | None = None
    arrivals: Arrivals | None = None

    @classmethod
    def dated(
        cls,
        key: str,
        sent: tuple[Message, ...],
        answer: Answer,
        latency: float | None,
        when: datetime | None = None,
    ) -> "Exchange":
        """Return an exchange that is stamped with this version, and with `when` or else now."""
        date = (when or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="seconds")
        return cls(key, sent, answer, latency, date, __version__)


def news_in(question: Question) -> tuple[Message, ...]:
    """Return the messages to store with an answer. With tools, earlier turns have the others."""
    roles = [message.role for message in question.messages]
    if not (question.tools and "assistant" in roles):
        return question.messages
    return question.messages[len(roles) - roles[::-1].index("assistant") :]


@dataclass(frozen=True)
class Round:
    """One question, its raw answer, and what was wrong with that."""

    sent: tuple[Message, ...]
    answer: Answer
    latency: float | None
    """Seconds that the answer took, outages aside. None if it was recorded or batched."""
    cost: float | None
    """In US dollars, or None if the price or the token counts are unknown."""
    valid: bool
    problems: tuple[str, ...] = ()
    """What is wrong with the JSON."""
    findings: tuple[Finding, ...] = ()
    """What is wrong with the motion, after any repair and as the condition plays it."""
    feedback: str | None = None
    """The correction that the model was sent in reply, or its tool calls with their results."""
    date: str | None = None
    """When the answer came, in ISO 8601 and UTC. None if that is unknown."""
    kinesic: str | None = None
    """The version that asked."""
    arrivals: Arrivals | None = None
    """How an NPC's reply streamed. None for any other answer."""

    @classmethod
    def of(cls, exchange: Exchange, cost: float | None, **judged: Any) -> "Round":
        stored = {name: value for name, value in vars(exchange).items() if name != "key"}
        return cls(**stored, cost=cost, **judged)

    def exchange(self, key: str) -> Exchange:
        return Exchange(key, *(getattr(self, field.name) for field in fields(Exchange)[1:]))

    def outline(self) -> "Round":
        """Return this without its texts, and with only the kinds of its errors as findings."""
        errors = dict.fromkeys(f.kind for f in self.findings if f.severity == "error")
        findings = tuple(Finding(kind, "error", "") for kind in errors)
        calls = tuple(replace(call, id="", arguments="") for call in self.answer.calls)
        answer = replace(self.answer, text="", calls=calls, blocks=None)
        blank = {"sent": (), "problems": (), "feedback": None, "arrivals": None}
        return replace(self, answer=answer, findings=findings, **blank)


@dataclass(frozen=True)
class Reply:
    """What came of an NPC's reply. A check that does not apply is None."""

    script: str
    """The speech with its cues, as they were read."""
    first_speech: float | None
    first_gesture: float | None
    """These two are seconds from asking. None if there was none, or the reply did not stream."""
    speaks: bool | None
    on_topic: bool | None
    cues_play: bool | None
    cues_fit: bool | None
    points_right: bool | None
    no_leak: bool | None

    @property
    def failed(self) -> list[str]:
        return [name for name, met in vars(self).items() if met is False]


@dataclass(frozen=True)
class Sample:
    """One try at one task under one condition. One with no valid clip fails every measure."""

    condition: Condition
    task: str
    """The task's id."""
    repeat: int
    """From 1."""
    rounds: tuple[Round, ...] = ()
    """Empty if the model had no answer."""
    kept: int | None = None
    """The index of the best round, chosen without the task's expectations."""
    clip: str | None = None
    """That round's clip after any repair, as JSON in the condition's format. None if invalid."""
    range_error: float | None = None
    verdicts: tuple[Verdict, ...] = ()
    """One for each of the task's expectations, if there is a clip."""
    failure: str | None = None
    """Why there is no clip."""
    uncalled_for: tuple[str, ...] = ()
    """The kinds of the kept clip's warnings that the request does not call for."""
    judge: int = 1
    """The version of the judge that scored it. Scores of two versions are not comparable."""
    kinesic: str | None = None
    """The version that scored it."""
    rig: str | None = None
    """The joints and flesh of the character that it was scored on, in JSON."""
    reply: Reply | None = None
    """In a dialogue suite, which has no clips."""

    def outline(self) -> "Sample":
        """Return a sample with the same measures and faults, but none of the long texts."""
        return replace(
            self,
            rounds=tuple(round.outline() for round in self.rounds),
            clip=self.clip and "",
            verdicts=() if self.intent_met else (_UNMET,),
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return () if self.kept is None else self.rounds[self.kept].findings

    @property
    def valid(self) -> bool:
        return self.clip is not None

    @property
    def plausible(self) -> bool:
        return self.valid and not any(finding.severity == "error" for finding in self.findings)

    @property
    def intent_met(self) -> bool:
        return self.valid and all(verdict.met for verdict in self.verdicts)

    @property
    def success(self) -> bool:
        return not self.reply.failed if self.reply else self.plausible and self.intent_met

    @property
    def clean(self) -> bool | None:
        """Whether it is a success with no uncalled-for warning. The first judge did not say."""
        return None if self.judge == 1 else self.success and not self.uncalled_for

    @property
    def input_tokens(self) -> int | None:
        return _total(round.answer.input_tokens for round in self.rounds)  # pyright: ignore[reportReturnType]

    @property
    def output_tokens(self) -> int | None:
        return _total(round.answer.output_tokens for round in self.rounds)  # pyright: ignore[reportReturnType]

    @property
    def cost(self) -> float | None:
        """What all its rounds cost, including any that it shares with another condition."""
        return _total(round.cost for round in self.rounds)

    @property
    def latency(self) -> float | None:
        return _total(round.latency for round in self.rounds)


@dataclass(frozen=True)
class Missing:
    """A planned sample that is not finished. It is no failure: running again finishes it."""

    condition: Condition
    task: str
    repeat: int
    outage: str | None = None
    """What the provider last said, or None if the run stopped before it came to this."""


@dataclass(frozen=True)
class Run:
    folder: Path
    suite: Suite
    """With only the tasks that were planned."""
    conditions: tuple[Condition, ...]
    samples: tuple[Sample, ...]
    """By condition, then task, then repeat."""
    missing: tuple[Missing, ...] = ()
    seed: int = 0
    """For whatever is drawn at random from the run, such as a bootstrap."""
    outlined: bool = False
    """Whether it has only each sample's `outline`."""

    @cached_property
    def name(self) -> str:
        return self.folder.resolve().name


def stated_fields(record: Any, through: str) -> dict[str, Any]:
    """Return a record's fields up to and including `through`, and later ones that are not defaults.

    So a field that is added at the end changes no stored key.
    """
    own = fields(record)
    last = [field.name for field in own].index(through)
    return {
        field.name: value
        for n, field in enumerate(own)
        if (value := getattr(record, field.name)) != field.default or n <= last
    }


def _total(values: Iterable[float | None]) -> float | None:
    """Return the sum, or None if there is nothing to add or any part is unknown."""
    parts = list(values)
    known = [part for part in parts if part is not None]
    return sum(known) if known and len(known) == len(parts) else None
