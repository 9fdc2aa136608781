"""A model's text as it is written."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from .base import Model, Question


async def stream(model: Model, question: Question) -> AsyncGenerator[str]:
    """Yield an answer in pieces if the model has a `stream` method, and otherwise all at once."""
    if own := getattr(model, "stream", None):
        async with aclosing(own(question)) as pieces:
            async for piece in pieces:
                yield piece
    else:
        yield (await model.ask_async(question)).text
