"""What the animator needs of a model, whoever serves it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ...motion.errors import KinesicError


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Question:
    """One call to a model.

    A language model reads `messages` and `schema`. The other fields say what those are about,
    for the models that look an answer up instead of writing it.
    """

    messages: tuple[Message, ...]
    schema: Mapping[str, Any] | None = None
    """A JSON Schema that the answer is held to, where the model can be."""
    request: str = ""
    format: str = ""
    wants: Literal["clip", "expectations", "speech"] = "clip"
    task: str | None = None
    """The request's id in a suite."""
    repeat: int = 1
    round: int = 1


@dataclass(frozen=True)
class Answer:
    """A model's raw text. Token counts are None where the server gave none."""

    text: str
    ending: Literal["complete", "cut_off", "refused"] = "complete"
    constrained: bool = False
    """Whether the question's schema was sent and accepted."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    notes: tuple[str, ...] = ()
    """What the one who asked should be told besides, such as words that `offline` passed over."""


class Model(Protocol):
    """Anything that answers questions. Both methods raise `ModelError` when no answer comes."""

    @property
    def name(self) -> str: ...

    def ask(self, question: Question) -> Answer: ...

    async def ask_async(self, question: Question) -> Answer: ...


class ModelError(KinesicError):
    """No answer came, and asking again will not help: a bad key, an unknown model."""


class Outage(ModelError):
    """No answer came, but one may later: a rate limit, a server error, a lost connection."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """Seconds that the server asked us to wait."""


class NoAnswer(ModelError):
    """The model works, but has nothing for this question: no such gesture, too long a prompt."""
