"""The error that kinesic raises on purpose, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class KinesicError(Exception):
    """Bad input or set-up. The message names the cause and the fix, and is fit to show as it is."""


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the known name that `name` is most likely a slip for, whatever its letter case."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name[:80].lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[matches[0]] if matches else None


def quote(text: object, limit: int = 60) -> str:
    """Return someone else's text in quotes, on one line, and short enough for a message."""
    plain = "".join(c if c.isprintable() else " " for c in str(text)[: limit + 1])
    return f'"{plain[:limit]}…"' if len(plain) > limit else f'"{plain}"'


def unknown(kind: str, name: object, known: Iterable[str], guess: str | None = None) -> str:
    """Say that there is no such `kind` of thing, with the nearest name or all the choices."""
    choices = list(known)
    guess = guess or nearest(str(name), choices, cutoff=0.6 if len(choices) <= 24 else 0.0)
    advice = f'Did you mean "{guess}"?' if guess else f"Use one of: {', '.join(choices)}."
    return f"no {kind} {quote(name)}. {advice}"
