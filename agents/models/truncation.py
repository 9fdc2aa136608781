"""Noticing that Ollama has cut a prompt to fit its context, which only its own log would say.

Its reply counts the tokens that it kept: all that fit, or half of those, or whole messages.
"""

import re

from .base import Question

# The usual tokenizers never join two of these, so a text has at least as many tokens.
_UNJOINED = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}|[^\w\s]+")
_CONTEXTS = [2**power for power in range(11, 19)]
_ROOM_TO_ANSWER = 4096


def cut_prompt_advice(question: Question, kept: int | None) -> str | None:
    """Return what to tell the user, if the `kept` tokens cannot be the whole of the question."""
    # No cut leaves so few. Early versions left out of the count what they had cached.
    if kept is None or kept < _CONTEXTS[0] // 2:
        return None
    least = sum(len(_UNJOINED.findall(message.text)) for message in question.messages)
    fills_context = kept in _CONTEXTS or kept + 1 in _CONTEXTS
    if kept >= least and not fills_context:
        return None
    needed = max(2 * least, kept) + _ROOM_TO_ANSWER
    enough = next((size for size in _CONTEXTS if size >= needed), needed)
    return (
        f"Ollama cut the prompt to {kept:,} tokens to fit its context, so the model saw only part "
        f"of it. Start the server as `OLLAMA_CONTEXT_LENGTH={enough} ollama serve`, or give the "
        f"model `PARAMETER num_ctx {enough}` in a Modelfile."
    )
