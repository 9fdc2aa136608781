"""The tries at one question: whether to ask again after a failure, when, and in what manner."""

import random
from typing import Any

from langchain_core.language_models import BaseChatModel

from .base import Outage
from .complaints import read_complaint
from .failures import Source, explain, may_blame_schema

FIRST_WAIT, LONGEST_WAIT = 0.5, 8.0
LONGEST_RETRY_AFTER = 120.0
"""A server that asks for more seconds than this is not waited for."""


class Tries:
    """The next try asks `chat`, with `constraint`: the arguments that hold it to a schema."""

    def __init__(
        self, chat: BaseChatModel, constraint: dict[str, Any], source: Source, retries: int
    ) -> None:
        self.chat, self.constraint = chat, constraint
        self.changes: dict[str, Any] = {}
        """The fields of the chat model that this server has needed changed."""
        self.given_up: dict[str, Any] = {}
        """The constraint, once the server has refused it."""
        self._source, self._retries, self._outages = source, retries, 0

    def wait_after(self, error: Exception) -> float:
        """Return the seconds until the next try, or raise a `ModelError` if there is to be none."""
        remedy = getattr(self.chat, "remedy", None)
        changes = remedy(read_complaint(error)) if remedy else {}
        if changes.keys() - self.changes.keys():
            self.changes |= changes
            self.chat = self.chat.model_copy(update=changes)
            return 0.0
        if self.constraint and may_blame_schema(error):
            self.given_up, self.constraint = self.constraint, {}
            return 0.0
        failure = explain(error, self._source)
        self._outages += 1
        if isinstance(failure, Outage) and not failure.timed_out:
            wait = failure.retry_after
            if wait is None:
                wait = min(FIRST_WAIT * 2 ** min(self._outages - 1, 10), LONGEST_WAIT)
                wait *= random.uniform(0.75, 1.0)
            if self._outages <= self._retries and wait <= LONGEST_RETRY_AFTER:
                return wait
        # A traceback would show the cause, in which the server may have echoed the key.
        raise failure from None
