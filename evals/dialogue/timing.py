"""Asking a model, and noting when each piece of its streamed answer comes."""

import time
from contextlib import suppress
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda

from ...agents.models import Answer, Model, Outage, Question
from ...agents.models.replies import Reply
from ..records import Arrivals


def ask_timed(model: Model, question: Question) -> tuple[Answer, Arrivals]:
    watch = _Stopwatch()
    answer = RunnableLambda(model.ask).invoke(question, {"callbacks": [watch]})
    return answer, (*watch.arrivals, (watch.seconds, len(answer.text)))


class _Stopwatch(BaseCallbackHandler):
    def __init__(self) -> None:
        self.on_chat_model_start()

    @property
    def seconds(self) -> float:
        return round(time.perf_counter() - self._started, 4)

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        """Begin again, since a try that the server turned down is no part of the answer."""
        self.arrivals: list[tuple[float, int]] = []
        self._reply, self._length, self._started = Reply(), 0, time.perf_counter()

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        with suppress(Outage):  # The model raises it too.
            if text := self._reply.add(chunk.message):
                self._length += len(text)
                self.arrivals.append((self.seconds, self._length))
