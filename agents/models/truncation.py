"""Noticing that Ollama has cut a prompt to fit its context, which only its own log would say.

Its reply counts the tokens that it kept: all that fit, or half of those, or whole messages.
"""

import re

from .base import Question

# The usual tokenizers never join two of these, and split some.
_UNJOINED = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}|[^\w\s]+")
_FEWEST_TOKENS_EACH = 1.05
_CONTEXTS = [2**power for power in range(11, 19)]
_ROOM_TO_ANSWER = 4096


def was_cut(question: Question, kept: int) -> bool:
    """Whether so few tokens cannot be the whole of the question."""
    # No cut leaves less than half of the smallest context.
    return _CONTEXTS[0] // 2 <= kept < _fewest_tokens(question)


def fills_context(kept: int) -> bool:
    """Whether the count is a usual size of context: most likely a cut, but perhaps chance."""
    return kept in _CONTEXTS or kept + 1 in _CONTEXTS


def advice(question: Question, kept: int) -> str:
    needed = max(2 * _fewest_tokens(question), kept) + _ROOM_TO_ANSWER
    enough = next((size for size in _CONTEXTS if size >= needed), needed)
    cut = "cut" if was_cut(question, kept) else "seems to have cut"
    return (
        f"Ollama {cut} the prompt to {kept:,} tokens to fit its context, so the model saw only "
        f"part of it. Start the server as `OLLAMA_CONTEXT_LENGTH={enough} ollama serve`, or give "
        f"the model `PARAMETER num_ctx {enough}` in a Modelfile."
    )


def _fewest_tokens(question: Question) -> int:
    unjoined = sum(len(_UNJOINED.findall(message.text)) for message in question.messages)
    return int(_FEWEST_TOKENS_EACH * unjoined)
