"""The animator: ask, validate, score, send the findings back, and keep the best attempt."""

import asyncio
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..motion import Clip, Document, KinesicError, Score
from ..motion.formats.problems import as_list, list_problems
from ..motion.formats.registry import DEFAULT_FORMAT, get_format
from ..motion.intent import Expectation, parse_expectations
from ..motion.json_text import read_object
from ..prompts import DEFAULT_VARIANT, render_part, render_prompt
from .attempt import Attempt, best_of, goes_on, judge, write_question
from .models import (
    DEFAULT_MODEL,
    Answer,
    Message,
    Model,
    ModelError,
    NoAnswer,
    Question,
    load_model,
)

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

DEFAULT_ROUNDS, MOST_ROUNDS = 2, 10
_LONGEST_REQUEST = 4000
_EXPECTATIONS_SCHEMA = {
    "title": "expectations",
    "type": "object",
    "properties": {"expectations": {"type": "array", "items": {"type": "string"}}},
    "required": ["expectations"],
    "additionalProperties": False,
}


@dataclass(frozen=True, eq=False)
class Animation:
    """The best valid attempt at a request. It may still have findings: see its `score`."""

    document: Document
    score: Score
    attempts: tuple[Attempt, ...]
    notes: tuple[str, ...] = ()
    """What went wrong on the way without costing the result."""

    def clip(self, *, polish: bool = False) -> Clip:
        return self.document.clip(polish=polish)


class NoValidClip(KinesicError):
    """No round gave a clip that can be played."""

    def __init__(self, message: str, attempts: tuple[Attempt, ...] = ()) -> None:
        super().__init__(message)
        self.attempts = attempts


class Animator:
    """Turns requests into checked clips. One animator can serve many requests at once.

    `rounds` is how many corrections may follow the first answer. With `own_expectations` the model
    first says what its clip must be seen to do, and is then held to that.
    """

    def __init__(
        self,
        model: "str | Model | BaseChatModel" = DEFAULT_MODEL,
        *,
        format: str = DEFAULT_FORMAT,
        prompt: str = DEFAULT_VARIANT,
        rounds: int = DEFAULT_ROUNDS,
        own_expectations: bool = False,
    ) -> None:
        if not 0 <= rounds <= MOST_ROUNDS:
            raise KinesicError(f"rounds is {rounds}. Use 0 to {MOST_ROUNDS} corrections.")
        self._format = get_format(format)
        self.model = load_model(model)
        self._prompt, self._rounds, self._own_expectations = prompt, rounds, own_expectations

    def animate(self, request: str, expect: str | Iterable[str] = ()) -> Animation:
        """Return the best clip for a request, held to any expectations that are given."""
        conversation = self._converse(request, parse_expectations(expect))
        step = _advance(conversation, None)
        while isinstance(step, Question):
            try:
                reply = self.model.ask(step)
            except ModelError as error:
                reply = error
            step = _advance(conversation, reply)
        return step

    async def animate_async(self, request: str, expect: str | Iterable[str] = ()) -> Animation:
        """As `animate`. Scoring runs in a thread, so the event loop is never held up."""
        conversation = self._converse(request, parse_expectations(expect))
        step = await asyncio.to_thread(_advance, conversation, None)
        while isinstance(step, Question):
            try:
                reply = await self.model.ask_async(step)
            except ModelError as error:
                reply = error
            step = await asyncio.to_thread(_advance, conversation, reply)
        return step

    def _converse(self, request: str, expect: tuple[Expectation, ...]) -> "_Conversation":
        """The whole procedure, with the waiting left to the caller."""
        if not 0 < len(request.strip()) <= _LONGEST_REQUEST:
            raise KinesicError(
                f'Say what to animate in 1 to {_LONGEST_REQUEST} characters, as in "wave".'
            )
        notes: list[str] = []
        if self._own_expectations:
            expect += yield from self._ask_for_expectations(request, notes)

        attempts: list[Attempt] = []
        while goes_on([attempt.faults for attempt in attempts], self._rounds):
            question = self.question(request, attempts, expect)
            try:
                answer = yield question
            except ModelError as error:
                if not any(attempt.score for attempt in attempts):
                    if attempts and isinstance(error, NoAnswer):
                        break
                    raise
                notes.append(f"No further correction came: {error}")
                break
            previous = attempts[-1].document if attempts else None
            attempts.append(judge(answer, self._format.name, expect, previous))

        best = attempts[best_of([attempt.faults for attempt in attempts])]
        if best.score is None:
            heading = (
                f"{self.model.name} wrote no valid clip in {len(attempts)} tries. In its best:"
            )
            advice = "Try a stronger model, more rounds, or a simpler request."
            lines = [heading, *list_problems(best.document.problems), advice]
            raise NoValidClip("\n".join(lines), tuple(attempts))
        return Animation(best.document, best.score, tuple(attempts), (*best.answer.notes, *notes))

    def question(
        self, request: str, attempts: list[Attempt], expect: tuple[Expectation, ...] = ()
    ) -> Question:
        """Return what to ask after these attempts."""
        told = "".join(f"\n- {expectation.text}" for expectation in expect)
        full_request = f"{request}\n\nThe clip will be checked for:{told}" if told else request
        prompt = render_prompt(full_request, self._format.name, self._prompt)
        last = attempts[-1].correction(len(attempts)) if attempts else None
        return write_question(prompt, request, self._format.name, len(attempts) + 1, last)

    def _ask_for_expectations(
        self, request: str, notes: list[str]
    ) -> Generator[Question, Answer, tuple[Expectation, ...]]:
        messages = Message("system", render_part("state_expectations")), Message("user", request)
        lines = []
        with suppress(NoAnswer):
            answer = yield Question(
                messages, _EXPECTATIONS_SCHEMA, request, self._format.name, "expectations"
            )
            with suppress(KinesicError):
                lines = as_list(read_object(answer.text)[0].get("expectations"))
        stated: list[Expectation] = []
        for line in lines[:8]:
            try:
                stated += parse_expectations(str(line))
            except KinesicError as error:
                notes.append(f"One of the model's expectations was dropped. {error}")
        if not stated:
            notes.append("The model stated no expectation that can be measured.")
        return tuple(stated)


_Conversation = Generator[Question, Answer, Animation]


def _advance(
    conversation: _Conversation, reply: Answer | ModelError | None
) -> Question | Animation:
    try:
        if isinstance(reply, ModelError):
            return conversation.throw(reply)
        return next(conversation) if reply is None else conversation.send(reply)
    except StopIteration as finished:
        return finished.value
