"""The text of a line, from whatever kind of stream it comes in."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Mapping
from typing import Any, TypeAlias

from ...motion import KinesicError

Line: TypeAlias = str | Iterable[Any] | AsyncIterable[Any]

_END = object()


async def chunks_of(line: Line) -> AsyncGenerator[str]:
    """Yield a line's text as it comes, and close its stream."""
    if isinstance(line, str):
        yield line
    elif isinstance(line, AsyncIterable):
        try:
            async for chunk in line:
                yield text_of(chunk)
        finally:
            if close := getattr(line, "aclose", None) or getattr(line, "close", None):
                await close()
    else:
        # A plain iterator may block while it waits for its next piece.
        pieces = iter(line)
        while (piece := await asyncio.to_thread(next, pieces, _END)) is not _END:
            yield text_of(piece)


def text_of(chunk: Any) -> str:
    """Return what is spoken in a chunk of LangChain's, or of OpenAI's, Anthropic's or Ollama's SDK.

    Reasoning, tool calls and counts of tokens are not.
    """
    if chunk is None or isinstance(chunk, str):
        return chunk or ""
    if (choices := _field(chunk, "choices")) is not None:
        return text_of(_field(_field(choices[0], "delta"), "content")) if choices else ""
    if isinstance(chunk, list):
        return "".join(
            b if isinstance(b, str) else _field(b, "text") or ""
            for b in chunk
            if isinstance(b, str) or _field(b, "type") == "text"
        )
    kind, delta = _field(chunk, "type"), _field(chunk, "delta")
    if kind in ("response.output_text.delta", "content.delta"):
        return delta
    if kind == "content_block_delta":
        return _field(delta, "text") or ""
    if kind in ("AIMessageChunk", "ai"):
        return text_of(_field(chunk, "content"))
    if kind is not None:
        return ""
    if (message := _field(chunk, "message")) is not None:
        return text_of(_field(message, "content"))
    if hasattr(chunk, "text"):
        return text_of(chunk.text)
    raise KinesicError(
        f"A line's stream gave {type(chunk).__name__}, which holds no text that kinesic knows. "
        "Yield strings."
    )


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
