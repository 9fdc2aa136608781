"""Gestures for a sentence that came with no cue: by what it says, or else a beat."""

import re
import zlib
from collections.abc import Iterable

# The first pattern that a sentence holds decides.
_MEANINGS = [
    (re.compile(rf"\b(?:{words})\b" if "^" not in words else rf"(?:{words})\b"), request)
    for words, request in [
        ("don't know|do not know|no idea|not sure|who knows|dunno|can't say", "shrug"),
        ("^hello|^hi|^hey|^welcome|^greetings|^good (?:morning|day|evening)", "wave twice"),
        ("goodbye|farewell|see you|safe travels", "wave twice"),
        (
            "^no(?! (?:problem|worries|doubt|wonder|one))|^nope|^never|^not at all|i refuse",
            "shake head",
        ),
        ("^yes|^yeah|^yep|^sure|^of course|^indeed|^certainly|^exactly|^agreed|^okay", "nod"),
        ("thank you|thanks|i promise|i swear|i'm sorry|i am sorry|forgive me", "hand on heart"),
        ("^stop|^wait|^halt|^hold on|^stay back", "stop"),
        ("come here|come closer|come with me|follow me", "beckon"),
        ("this way|after you", "this way"),
        ("let me think|let me see|i wonder|^hm+", "think"),
        ("hooray|hurrah|we won|we did it", "cheer"),
        ("^well done|^good job|^great work", "thumbs up"),
        ("^hush|^quiet|^sh+|it's a secret", "shush"),
        ("huge|enormous|gigantic|this big", "show size"),
        ("on the other hand|either", "weigh options"),
        ("^take this|^here you|^here is|^here's|^have some", "offer"),
        ("^remember|^listen|^first|^one thing|^be careful", "raise finger"),
        ("maybe|perhaps", "tilt head"),
    ]
]
_BEATS = ("beat", "explain", "beat with the left hand", "chop", "open hands")
_FEWEST_WORDS = 4


def improvise(words: list[str], things: Iterable[str]) -> tuple[str, int] | None:
    """Return a request that suits a sentence, and the index of the word that it falls on."""
    plain = [
        re.sub(r"[^\w']", "", word.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
        for word in words
    ]
    text = " ".join(plain)
    pointing = [
        (re.compile(rf"\b{re.escape(name.lower())}\b"), f"point at {name}")
        for name in things
        if name.lower() in text
    ]
    for pattern, request in pointing + _MEANINGS:
        if found := pattern.search(text):
            return request, text.count(" ", 0, found.start())
    if len(words) < _FEWEST_WORDS:
        return None
    # The longest word is the likeliest to be stressed. The same sentence always gets the same beat.
    stressed = max(range(min(len(plain), 10)), key=lambda index: len(plain[index]))
    beat = _BEATS[zlib.crc32(text.encode()) % len(_BEATS)]
    return "open hands" if words[-1].endswith("?") else beat, stressed
