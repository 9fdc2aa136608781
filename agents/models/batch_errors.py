"""What can go wrong with a batch, beyond what can with one question."""

from ...motion.errors import quote
from .base import ModelError, Outage


class NotSent(ModelError):
    """The provider has certainly not started the batch."""

    def __init__(self, cause: ModelError) -> None:
        super().__init__(str(cause))
        self.cause = cause


class NoSuchBatch(ModelError):
    def __init__(self, model: str, id: str) -> None:
        super().__init__(
            f"{model}: the provider does not show batch {quote(id, 100)}, or its answers, to this "
            "key. Use a key of the project that sent it. If it was deleted or is a month old, give "
            "--forget-batches to ask its questions again."
        )


class TooLarge(Outage):
    """A smaller batch may be taken."""


class Remedied(Outage):
    """Only the manner of asking was refused, and the next try will be in another."""


class Cancelled(Outage):
    """It takes a message because `explain` makes each error again, with the model's name."""

    def __init__(self, message: str = "its batch was cancelled. Running again asks anew.") -> None:
        super().__init__(message)
