"""What `offline` says as a character: a few fixed lines, and any gesture that it is asked for."""

import re
from contextlib import suppress

from ...motion.library import Library, UnknownGesture
from ...motion.library.compose import plan

_LINES = {
    r"\b(hello|hi|hey|greetings|good (morning|day|evening))\b": (
        "[gesture: wave twice] Hello, traveller! My lines are scripted, but "
        "[gesture: point at self] my body is real. Ask me to bow, sit down or clap."
    ),
    r"\b(bye|goodbye|farewell)\b": "Safe travels, [gesture: wave] and come back soon.",
    r"\bthank": "[gesture: hand on heart] You are most welcome.",
    r"\b(who|what) are you\b": (
        "[gesture: open hands] I am a stand-in with scripted lines. Name a language model, and "
        "[gesture: raise finger] I will have something to say."
    ),
}
_POLITENESS = re.compile(
    r"^(?:please |(?:can|could|will|would) you |show me (?:how to )?)+|[.!?]+$"
)
_AIMING = re.compile(r"(?:where is|where's|(?:point|look) (?:at|to)) (?:the )?([\w ]{1,40})")


def scripted_line(message: str, library: Library) -> str:
    said = _POLITENESS.sub("", " ".join(message.lower().split()))
    for pattern, line in _LINES.items():
        if re.search(pattern, said) and not said.startswith("wave"):
            return line
    choices = []
    if re.fullmatch(r"[\w ,'-]{1,120}", said):
        with suppress(UnknownGesture):
            choices = [choice for step in plan(said, library) for choice in step]
    if choices and not any(choice.target for choice in choices):
        return f"[gesture: {said}] As you wish."
    if place := _AIMING.fullmatch(said):
        return f"If it is anywhere, it is [gesture: point at {place[1]}] over there."
    return "[gesture: shrug] My script has no line for that. Try asking me to nod, think or jump."
