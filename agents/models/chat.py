"""Any LangChain chat model as a `Model`."""

import warnings
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from pydantic import SecretStr

from .base import Answer, NoAnswer, Question
from .failures import Source, explain, may_blame_schema
from .redaction import redact, redact_so_far, spellings
from .replies import is_refusal, read_reply, reply_within, require_unbroken
from .strict import Dialect, strict_schema

_ROLES = {"system": SystemMessage, "user": HumanMessage, "assistant": AIMessage}
# By class name, since importing a provider's package to ask takes seconds.
_DIALECTS: dict[str, Dialect] = {"BaseChatOpenAI": "openai", "ChatAnthropic": "anthropic"}
_KEY_VARIABLES = {"ChatOpenAI": "OPENAI_API_KEY", "ChatAnthropic": "ANTHROPIC_API_KEY"}
_OLDER_THAN_SCHEMAS = ("gpt-4-", "gpt-3.5-")


class ChatModel:
    """Asks a LangChain chat model, and returns its raw text.

    With `structured`, a question's schema is sent to models built on `ChatOpenAI` or
    `ChatAnthropic`. If the server refuses it, the question is asked again without, and that
    schema is not sent again. `source` words the error messages, and gives the model its name.
    `starts_in_reasoning` is as in `Settings`.
    """

    def __init__(
        self,
        chat: BaseChatModel,
        *,
        structured: bool = True,
        source: Source | None = None,
        starts_in_reasoning: bool = False,
    ) -> None:
        self.chat, self.starts_in_reasoning = chat, starts_in_reasoning
        model = _model_name(chat)
        kinds = (kind.__name__ for kind in type(chat).__mro__)
        self._dialect: Dialect | None = next((_DIALECTS[k] for k in kinds if k in _DIALECTS), None)
        too_old = f"{model.split('/')[-1]}-".startswith(_OLDER_THAN_SCHEMAS)
        self._structured = structured and not too_old
        self._refused: list[dict[str, Any]] = []
        source = source or _source_of(chat, self._dialect)
        keys = [v.get_secret_value() for v in vars(chat).values() if isinstance(v, SecretStr)]
        self._source = replace(source, secrets=spellings([*source.secrets, *keys]))
        if self._dialect == "openai":
            # LangChain answers a refused schema with advice on a method that we do not call.
            # The filter stays, because `catch_warnings` is not safe among threads or tasks.
            warnings.filterwarnings("ignore", ".*OpenAI's structured output feature", UserWarning)

    @property
    def name(self) -> str:
        return self._source.name

    def ask(self, question: Question) -> Answer:
        messages, constraint = _messages(question), self._constraint(question)
        try:
            try:
                return self._call(messages, constraint)
            except Exception as error:
                if not (constraint and may_blame_schema(error)):
                    raise
            answer = self._call(messages, {})
        except Exception as error:
            # A traceback would show the cause, in which the server may have echoed the key.
            raise explain(error, self._source) from None
        self._refused.append(constraint)
        return answer

    async def ask_async(self, question: Question) -> Answer:
        messages, constraint = _messages(question), self._constraint(question)
        try:
            try:
                return await self._call_async(messages, constraint)
            except Exception as error:
                if not (constraint and may_blame_schema(error)):
                    raise
            answer = await self._call_async(messages, {})
        except Exception as error:
            raise explain(error, self._source) from None
        self._refused.append(constraint)
        return answer

    async def stream(self, question: Question) -> AsyncGenerator[str]:
        """Yield the answer's text as it is written. Closing this hangs up on the server."""
        streaming = self.chat.model_copy(update={"disable_streaming": False})
        held = ""
        try:
            pieces: Any = streaming.astream(_messages(question), **self._closing)
            async with aclosing(pieces):
                async for piece in pieces:
                    text, held = redact_so_far(held + piece.text, self._source.secrets)
                    if text:
                        yield text
                    require_unbroken(piece)
                    if is_refusal(piece):
                        raise NoAnswer("the model refused to answer. Ask it something else.")
            if held:
                yield held
        except Exception as error:
            raise explain(error, self._source) from None

    @property
    def _closing(self) -> dict[str, Any]:
        # A pooled connection belongs to the event loop that opened it, and would fail in the next
        # `asyncio.run`. A new handshake is little beside the seconds that an answer takes.
        return {"extra_headers": {"Connection": "close"}} if self._dialect else {}

    def _call(self, messages: list[BaseMessage], constraint: dict[str, Any]) -> Answer:
        try:
            reply = self.chat.invoke(messages, **constraint)
        except Exception as error:
            if (reply := reply_within(error)) is None:
                raise
        return self._read(reply, constraint)

    async def _call_async(self, messages: list[BaseMessage], constraint: dict[str, Any]) -> Answer:
        try:
            reply = await self.chat.ainvoke(messages, **constraint, **self._closing)
        except Exception as error:
            if (reply := reply_within(error)) is None:
                raise
        return self._read(reply, constraint)

    def _read(self, reply: AIMessage, constraint: dict[str, Any]) -> Answer:
        require_unbroken(reply)
        limit = getattr(self.chat, "max_tokens", None)
        answer = read_reply(reply, constrained=bool(constraint), max_tokens=limit)
        return replace(answer, text=redact(answer.text, self._source.secrets))

    def _constraint(self, question: Question) -> dict[str, Any]:
        """Return the arguments that hold an answer to the question's schema, if any can."""
        if question.schema is None or self._dialect is None or not self._structured:
            return {}
        schema = strict_schema(question.schema, self._dialect)
        if schema is None:
            return {}
        if self._dialect == "openai":
            named = {"name": question.wants, "strict": True, "schema": schema}
            constraint = {"response_format": {"type": "json_schema", "json_schema": named}}
        else:
            constraint = {"output_config": {"format": {"type": "json_schema", "schema": schema}}}
        return {} if constraint in self._refused else constraint


def _messages(question: Question) -> list[BaseMessage]:
    # An earlier answer may have been blank, and providers refuse a blank message.
    return [_ROLES[m.role](m.text if m.text.strip() else "(empty)") for m in question.messages]


def _model_name(chat: BaseChatModel) -> str:
    names = (getattr(chat, key, None) for key in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str) and name), type(chat).__name__)


def _source_of(chat: BaseChatModel, dialect: Dialect | None) -> Source:
    variable = _KEY_VARIABLES.get(type(chat).__name__)
    # A subclass speaks the dialect for some other provider, with other models and another key.
    provider = dialect if variable or dialect is None else "server"
    return Source(_model_name(chat), provider, variable)
