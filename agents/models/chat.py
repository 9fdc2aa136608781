"""Any LangChain chat model as a `Model`."""

import asyncio
import logging
import time
import warnings
from collections.abc import AsyncGenerator
from contextlib import aclosing, closing
from dataclasses import asdict, astuple, replace
from functools import partial
from typing import Any

import langchain_core.tracers.context  # noqa: F401 - or the first answer would wait for it
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from pydantic import SecretStr

from ...motion.reasoning import without_reasoning
from . import truncation
from .base import ALL_REASONING, Answer, ModelError, NoAnswer, Question, ToolCall
from .failures import Source, explain
from .messages import to_langchain
from .redaction import redact, redact_so_far, spellings
from .replies import Reply
from .strict import Dialect, strict_schema
from .tries import Tries

_LOG = logging.getLogger(__name__)
# By class name, since importing a provider's package to ask takes seconds.
_DIALECTS: dict[str, Dialect] = {"BaseChatOpenAI": "openai", "ChatAnthropic": "anthropic"}
_KEY_VARIABLES = {"ChatOpenAI": "OPENAI_API_KEY", "ChatAnthropic": "ANTHROPIC_API_KEY"}
_OLDER_THAN_SCHEMAS = ("gpt-4-", "gpt-3.5-")


class ChatModel:
    """Asks a LangChain chat model, and returns its raw text.

    With `structured`, a question's schema is sent to models built on `ChatOpenAI` or
    `ChatAnthropic`. If the server refuses it, the question is asked again without, and that
    schema is not sent again. `source` words the error messages, and gives the model its name.
    With `streams`, whole answers come as streams too, so that a slow one is not taken for silence.
    `starts_in_reasoning` and `retries` are as in `Settings`.
    """

    def __init__(
        self,
        chat: BaseChatModel,
        *,
        structured: bool = True,
        source: Source | None = None,
        starts_in_reasoning: bool = False,
        streams: bool = False,
        retries: int = 0,
    ) -> None:
        self._streams, self._retries = streams, retries
        self.chat, self.starts_in_reasoning = chat, starts_in_reasoning
        model = _model_name(chat)
        kinds = (kind.__name__ for kind in type(chat).__mro__)
        self.dialect: Dialect | None = next((_DIALECTS[k] for k in kinds if k in _DIALECTS), None)
        # OpenRouter passes the mark on to the models that it names so.
        self._marks_cache = self.dialect == "anthropic" or model.startswith("anthropic/")
        # A pooled connection would fail in the next `asyncio.run`, but for our `connections`.
        closes = self.dialect and not hasattr(chat, "connection")
        self._closing: dict[str, Any] = {"extra_headers": {"Connection": "close"}} if closes else {}
        too_old = f"{model.split('/')[-1]}-".startswith(_OLDER_THAN_SCHEMAS)
        self._structured = structured and not too_old
        self._refused: list[dict[str, Any]] = []
        source = source or _source_of(chat, self.dialect)
        keys = [v.get_secret_value() for v in vars(chat).values() if isinstance(v, SecretStr)]
        self.source = replace(source, secrets=spellings([*source.secrets, *keys]))
        if self.dialect == "openai":
            # LangChain answers a refused schema with advice on a method that we do not call.
            # The filter stays, because `catch_warnings` is not safe among threads or tasks.
            warnings.filterwarnings("ignore", ".*OpenAI's structured output feature", UserWarning)

    @property
    def name(self) -> str:
        return self.source.name

    def ask(self, question: Question) -> Answer:
        tries = self.tries(question)
        while True:
            try:
                return self._accept(question, tries, self._call(question, tries))
            except Exception as error:
                time.sleep(tries.wait_after(error))

    async def ask_async(self, question: Question) -> Answer:
        tries = self.tries(question)
        while True:
            try:
                return self._accept(question, tries, await self._call_async(question, tries))
            except Exception as error:
                await asyncio.sleep(tries.wait_after(error))

    async def stream(self, question: Question) -> AsyncGenerator[str | Answer]:
        """Yield the text as it is written, then the whole answer if it calls tools or was cut off.

        Closing this hangs up on the server.
        """
        tries = self.tries(replace(question, schema=None))
        if not self._streams:
            tries.chat = self.chat.model_copy(update={"disable_streaming": False})
        while True:
            reply, held, begun = Reply(), "", False
            try:
                async with aclosing(self._pieces(question, tries, reply)) as pieces:
                    async for piece in pieces:
                        text, held = redact_so_far(held + piece, self.source.secrets)
                        if text:
                            begun = True
                            yield text
                self.learn(tries)
                self._check_speech(question, reply)
            except Exception as error:
                if begun:  # What has been said cannot be said again.
                    raise explain(error, self.source) from None
                await asyncio.sleep(tries.wait_after(error))
            else:
                break
        if held:
            yield held
        answer = self.read(reply, constrained=False)
        if answer.calls or answer.ending == "cut_off":
            yield answer

    def tries(self, question: Question) -> Tries:
        """Return the state of a question that has not been tried yet."""
        return Tries(self.chat, self._constraint(question), self.source, self._retries)

    def request(self, question: Question, tries: Tries) -> tuple[list[BaseMessage], dict[str, Any]]:
        """Return the messages and the options of the next try."""
        messages = to_langchain(question, self._marks_cache)
        if not question.tools:
            return messages, tries.constraint
        bound: Any = tries.chat.bind_tools([asdict(tool) for tool in question.tools])
        return messages, tries.constraint | bound.kwargs

    def _call(self, question: Question, tries: Tries) -> Reply:
        (messages, options), reply = self.request(question, tries), Reply()
        if not self._streams:
            with reply.rescuing():
                reply.add(tries.chat.invoke(messages, **options))
            return reply
        pieces: Any = tries.chat.stream(messages, **options)
        with closing(pieces):
            for piece in pieces:
                reply.add(piece)
                if reply.is_endless:
                    break
        self._require_finished(tries, reply)
        return reply

    async def _call_async(self, question: Question, tries: Tries) -> Reply:
        reply = Reply()
        if self._streams:
            async for _ in self._pieces(question, tries, reply):
                pass
        else:
            messages, options = self.request(question, tries)
            with reply.rescuing():
                reply.add(await tries.chat.ainvoke(messages, **options, **self._closing))
        return reply

    async def _pieces(self, question: Question, tries: Tries, reply: Reply) -> AsyncGenerator[str]:
        messages, options = self.request(question, tries)
        pieces: Any = tries.chat.astream(messages, **options, **self._closing)
        async with aclosing(pieces):
            async for piece in pieces:
                yield reply.add(piece)
                if reply.is_endless:
                    break
        self._require_finished(tries, reply)

    def _require_finished(self, tries: Tries, reply: Reply) -> None:
        # Other APIs need not say why a stream ended.
        if self.dialect and not tries.chat.disable_streaming:
            reply.require_finished()

    def _accept(self, question: Question, tries: Tries, reply: Reply) -> Answer:
        self.learn(tries)
        answer = self.read(reply, constrained=bool(tries.constraint))
        self._check_prompt(question, reply, answer, spoken=False)
        return answer

    def _check_speech(self, question: Question, reply: Reply) -> None:
        answer = self.read(reply, constrained=False)
        if answer.ending == "refused":
            raise NoAnswer("the model refused to answer. Ask it something else.")
        opened = "<think>" * self.starts_in_reasoning + answer.text
        if answer.ending == "cut_off" and not without_reasoning(opened).strip():
            raise NoAnswer(ALL_REASONING)
        self._check_prompt(question, reply, answer, spoken=True)

    def learn(self, tries: Tries) -> None:
        """Ask from now on in the manner that the server has needed."""
        if tries.changes:
            self.chat = tries.chat
        if tries.given_up and tries.given_up not in self._refused:
            self._refused.append(tries.given_up)

    def read(self, reply: Reply, *, constrained: bool) -> Answer:
        limit = getattr(self.chat, "max_tokens", None)
        answer = reply.answer(constrained=constrained, max_tokens=limit)
        hide = partial(redact, secrets=self.source.secrets)
        return replace(
            answer,
            text=hide(answer.text),
            served_by=answer.served_by and hide(answer.served_by),
            calls=tuple(ToolCall(*map(hide, astuple(call))) for call in answer.calls),
            blocks=answer.blocks and hide(answer.blocks),
        )

    def _check_prompt(self, question: Question, reply: Reply, answer: Answer, spoken: bool) -> None:
        """Refuse an answer to a cut prompt, or warn if that is unsure or it is too late."""
        if self.source.provider != "ollama" and reply.fingerprint != "fp_ollama":
            return
        kept = answer.input_tokens or 0
        cut = truncation.was_cut(question, kept)
        if cut and not spoken:
            raise ModelError(truncation.advice(question, kept))
        if cut or truncation.fills_context(kept):
            _LOG.warning("%s: %s", self.name, truncation.advice(question, kept))

    def _constraint(self, question: Question) -> dict[str, Any]:
        """Return the arguments that hold an answer to the question's schema, if any can."""
        if question.schema is None or self.dialect is None or not self._structured:
            return {}
        schema = strict_schema(question.schema, self.dialect)
        if schema is None:
            return {}
        if self.dialect == "openai":
            named = {"name": question.wants, "strict": True, "schema": schema}
            constraint = {"response_format": {"type": "json_schema", "json_schema": named}}
        else:
            constraint = {"output_config": {"format": {"type": "json_schema", "schema": schema}}}
        return {} if constraint in self._refused else constraint


def _model_name(chat: BaseChatModel) -> str:
    names = (getattr(chat, key, None) for key in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str) and name), type(chat).__name__)


def _source_of(chat: BaseChatModel, dialect: Dialect | None) -> Source:
    variable = _KEY_VARIABLES.get(type(chat).__name__)
    # A subclass speaks the dialect for some other provider, with other models and another key.
    provider = dialect if variable or dialect is None else "server"
    return Source(_model_name(chat), provider, variable)
