"""How to call a provider's model."""

import math
from dataclasses import dataclass, field

from .base import ModelError


@dataclass(frozen=True)
class Settings:
    """What is left as None is not sent, so the provider's own default holds."""

    base_url: str | None = field(default=None, repr=False)
    """A server to use in the provider's place, such as `http://localhost:8080/v1`."""
    temperature: float | None = None
    reasoning_effort: str | None = None
    """In the provider's own words, such as `low` or `high`."""
    max_tokens: int | None = None
    """The longest answer, reasoning included. Anthropic demands one, and gets 32,000."""
    structured: bool = True
    """Whether to hold the answer to the question's schema, where the model can be."""
    timeout: float = 600.0
    """Seconds of silence after which an answer is given up, and not asked for again."""
    retries: int = 2
    """Further tries after a rate limit, a server error or a lost connection."""
    starts_in_reasoning: bool = False
    """Whether the model's text begins with reasoning that only a closing tag marks. Speech then
    waits for that tag. Without this it is learned from the first answer, too late for that one."""

    def __post_init__(self) -> None:
        if self.temperature is not None and not 0 <= self.temperature < math.inf:
            raise ModelError(f"temperature is {self.temperature}. Use 0 or more, or leave it out.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise ModelError(f"max_tokens is {self.max_tokens}. Use 1 or more, or leave it out.")
        if not 0 < self.timeout < math.inf:
            raise ModelError(f"timeout is {self.timeout}. Use a number of seconds above 0.")
        if self.retries < 0:
            raise ModelError(f"retries is {self.retries}. Use 0 or more.")
