"""`Npc`: a persona with a memory, a model to speak with, and an actor's body."""

import asyncio
import os
import secrets
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...motion import KinesicError
from ...motion.disk import well_formed
from ...motion.errors import quote
from ..models import DEFAULT_MODEL, Answer, Message, Model, Question, load_model
from ..models.base import ToolCall
from ..models.streaming import stream
from .actor import Actor
from .events import Call, Event, Note
from .game_tools import GameTools, ToolFailed, ToolSource
from .memory import Deed, Exchange, Memory
from .performance import Performance
from .prompt import USUAL_PROMPT, check_persona, lasting_part, read_template
from .repertoire import inventor
from .turn import Turn

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from .saves import SavedNpc

LONGEST_MESSAGE = 4000
_MOST_ROUNDS, _MOST_CALLS = 5, 8
"""Answers in one turn, and calls of tools in one answer."""


class Npc:
    """One streamed call a turn gives speech and gestures together.

    It remembers the last `memory` exchanges. By default its `actor` has the same model write the
    gestures that the library lacks; give it your own to set things, a deadline or another animator.
    `prompt` may name a Jinja file to use in the usual prompt's place.

    `tools` are the game's, for its model to call: functions and LangChain tools, which are run
    here, or JSON Schemas, whose `Call` events you `answer`. The model then goes on speaking.
    """

    def __init__(
        self,
        persona: str = "A friendly villager.",
        model: "str | Model | BaseChatModel" = DEFAULT_MODEL,
        *,
        actor: Actor | None = None,
        memory: int = 20,
        prompt: str | os.PathLike[str] = USUAL_PROMPT,
        tools: Iterable[ToolSource] = (),
    ) -> None:
        check_persona(persona)
        if not 0 <= memory <= 1000:
            raise KinesicError(f"memory is {memory}. Keep it within 0..1000 exchanges.")
        self.persona, self.model = persona, load_model(model)
        self.memory, self.tools = Memory(memory), GameTools(tools)
        self._template = read_template(prompt)
        self.actor = actor or Actor(animator=inventor(self.model))

    @property
    def scripted(self) -> bool:
        """Whether its lines are `offline`'s fixed ones, and no model's."""
        return self.model.name == "offline"

    async def reply(
        self, message: str, *, word_times: Sequence[float] = (), mood: str | None = None
    ) -> AsyncGenerator[Event]:
        """Yield the events of the answer to a player. It interrupts an answer still playing."""
        check_message(message)
        async with aclosing(
            self.actor.perform(self._speak(message), word_times=word_times, mood=mood)
        ) as events:
            async for event in events:
                yield event

    def reply_whole(self, message: str, *, mood: str | None = None) -> Performance:
        """Return the whole answer at once, with one clip for it."""
        check_message(message)
        return asyncio.run(self.actor.perform_line_async(self._speak(message), mood=mood))

    def answer(self, call: str, result: object) -> None:
        """Give the result of the `Call` with some id: text, or anything that JSON can hold."""
        self.tools.answer(call, result)

    async def save(self) -> dict[str, Any]:
        """Return all that it remembers, and how it stands, as JSON."""
        from .saving import save_npc  # It needs pydantic, which is slow to load.

        return await save_npc(self.persona, self.memory, self.tools, self.actor)

    async def load(
        self, save: "Mapping[str, Any] | SavedNpc", *, set_time: bool = True
    ) -> list[Event]:
        """Become what was saved, and return the motion that carries on from there.

        Its model, character, voice and functions stay those that it was made with.
        """
        from .saving import load_npc

        self.persona, events = await load_npc(save, self.memory, self.tools, self.actor, set_time)
        return events

    async def _speak(self, message: str) -> AsyncGenerator[str]:
        # This starts only once the last turn has been cut off, so memory has just what was heard.
        turn = self.actor.turn
        assert turn
        exchange = Exchange(well_formed(self.memory.with_overheard(message)), turn)
        question = self._question(well_formed(message), exchange.said)
        for _ in range(_MOST_ROUNDS):
            ended: list[Answer] = []
            last = ""
            async with aclosing(
                stream(self.model, question, turn.forget_speech, ended.append)
            ) as chunks:
                async for chunk in chunks:
                    self.memory.keep(exchange)
                    last = chunk or last
                    yield chunk
            if not ended:
                return
            if (answer := ended[0]).ending == "cut_off":
                turn.events.put_nowait(Note("The answer was cut off at the limit of its tokens."))
                return
            self.memory.keep(exchange)
            if last[-1:].strip():
                yield " "  # This ends its sentence, which is then spoken while the tools work.
            if not self.tools.specs:
                # They are bound to a LangChain model, and no one is known to answer them.
                for call in answer.calls:
                    _announce(turn, call.name, call.read_arguments() or {})
                return
            asked = Message("assistant", answer.text, answer.calls, answer.blocks)
            results = [
                await self._use(call, n, turn, exchange) for n, call in enumerate(answer.calls)
            ]
            question = replace(question, messages=(*question.messages, asked, *results))
        turn.events.put_nowait(Note(f"The turn was ended after {_MOST_ROUNDS} rounds of tools."))

    async def _use(self, call: ToolCall, number: int, turn: Turn, exchange: Exchange) -> Message:
        try:
            if number >= _MOST_CALLS:
                raise ToolFailed(f"Make at most {_MOST_CALLS} calls at once.")
            arguments = self.tools.check(call.name, call.read_arguments())
            self.tools.expect(name := _announce(turn, call.name, arguments))
            # The game has acted on it, even if the turn is cut off before its result.
            exchange.deeds.append(Deed(call.name, call.arguments, "No result came."))
            result = await self.tools.result(name, call.name, arguments)
        except ToolFailed as failure:
            turn.events.put_nowait(Note(f"A call of {quote(call.name)} came to nothing. {failure}"))
            return Message("tool", str(failure), call_id=call.id, failed=True)
        exchange.deeds[-1] = replace(exchange.deeds[-1], result=result)
        return Message("tool", result, call_id=call.id)

    def _question(self, request: str, said: str) -> Question:
        messages = (
            Message("system", self.actor.prompt(self.persona, self._template)),
            *self.memory.messages(with_deeds=bool(self.tools.specs)),
            Message("user", said),
        )
        return Question(
            messages,
            request=request,
            wants="speech",
            unchanging=lasting_part(self.persona, self.actor.library, self._template),
            tools=tuple(self.tools.specs.values()),
        )


def _announce(turn: Turn, tool: str, arguments: dict[str, Any]) -> str:
    """Tell of a call, and return its id. A model's own ids may repeat."""
    call = Call(f"call_{secrets.token_hex(6)}", tool, arguments, turn.transcript.end)
    turn.events.put_nowait(call)
    return call.id


def check_message(message: str) -> None:
    if not message.strip() or len(message) > LONGEST_MESSAGE:
        raise KinesicError(
            f"Say something to the character, in at most {LONGEST_MESSAGE} characters."
        )
