"""What a request's own words call for. They can excuse a clip, and never count against it."""

import re

from ..suites import Task

FLYING = "fly flies float hover levitate swim dive soar weightless"
CLIMBING = "climb stair staircase ladder ledge platform vault pull-up chin-up"
JUMPING = "jump hop leap skip bounce bound spring vault flip cartwheel run jog sprint dance"
FALLING = "fall collapse faint die trip stumble stagger slip drunk dizzy"
LOWERING = (
    "sit seated seat kneel crouch squat lunge duck lie lying crawl curtsy stoop pick floor "
    f"ground push-up plank sneak cower dodge {FALLING}"
)
TRAVELLING = "walk step stride march stroll pace run jog sprint sneak limp crawl climb dance"
STRIKING = "throw toss swing chop strike slash hit hammer punch jab stab thrust whip cast serve"

_OPENING = r"(?:^|[,.;:] |\b(?:and|then|while|you|slowly) )"
_DENIED = re.compile(r"\b(?:without|not|never|no|don't)\b[^,.;:]*")
_OF_A_PART = re.compile(r"\b(?:turn|swing|throw)\w* (?:your|one|both)\b|\ba turn\b")
"""To turn one's head is not to turn, nor is to throw up one's arms to throw."""


def calls_for(task: Task, words: str, *, as_order: bool = False) -> bool:
    """Say whether a request has a form of one of some words, other than to forbid it.

    With `as_order`, the word must open a clause, as an imperative does.
    """
    stems = "|".join(re.escape(word.removesuffix("e")) for word in words.split())
    forms = rf"{_OPENING * as_order}\b(?:{stems})(?:e|e?s|[bgmnpt]?(?:ed|ing)|e?ly)?\b"
    request = _OF_A_PART.sub("", _DENIED.sub("", task.request.lower()))
    return bool(words and re.search(forms, request))
