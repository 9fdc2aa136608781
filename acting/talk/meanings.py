"""What the words allow the hands to say. Where there is any doubt, they allow nothing.

The words are English; questions and lists are known by their punctuation, in any language.
"""

import re
from collections.abc import Iterable, Sequence

from .stress import Word

_NAME = r"(?: (?:there|again|all|everyone|friend|sir|madam|stranger|traveller|traveler|to you))*"
# A gesture with a meaning of its own goes only with a clause that says that and nothing else.
_EMBLEMS = [
    (re.compile(pattern), request, kindly)
    for pattern, request, kindly in [
        (rf"(?:hello|hi|greetings|good (?:morning|day|evening)){_NAME}", "wave twice", True),
        (rf"(?:goodbye|bye|farewell|safe travels|see you soon){_NAME}", "wave twice", True),
        (
            r"(?:thank you|many thanks)(?: so much| very much| kindly| all the same)?",
            "hand on heart",
            True,
        ),
        (
            r"i promise(?: you)?|i give you my word|i(?:'m| am) (?:so |truly )sorry",
            "hand on heart",
            True,
        ),
        (r"well done|good job|great work", "thumbs up", True),
        (r"hooray|hurrah|we won|we did it", "cheer", True),
        (r"i (?:don't|do not) know|(?:i have )?no idea|who knows|dunno", "shrug", False),
        (
            r"no|nope|never|not at all|i refuse|certainly not|of course not",
            "shake head once, slightly",
            False,
        ),
        (r"yes|yeah|yep|of course|indeed|certainly|exactly|agreed", "nod once", False),
        (r"stop(?: right there)?|halt|stay back", "stop", False),
        (r"come (?:here|closer|with me)|follow me", "beckon", False),
        (r"(?:right )?this way|after you", "this way", True),
        (r"let me (?:think|see)|hm+", "think", False),
        (r"hush|sh{2,}", "shush", False),
        (r"take this|here you (?:are|go)", "offer", False),
    ]
]
_UNKIND_MOODS = ("angry", "afraid", "sad")
_OPENERS = frozenset(["oh", "ah", "well", "why", "and", "so", "now", "please", "then"])

_FORMS = {
    word: form
    for form, words in {
        "self": "i me myself mine i'm i've i'll i'd",
        "you": "you yours yourself you're you've you'll you'd",
        "big": "big bigger biggest huge enormous gigantic giant vast massive immense wide",
        "small": "small smaller smallest tiny little slight thin narrow",
        "sweep": "everyone everybody everything everywhere whole entire",
        "up": "above high higher highest tall taller upstairs sky overhead",
        "down": "below beneath low lower lowest downstairs underground",
        "refuse": "never nothing nobody none cannot can't won't refuse impossible",
    }.items()
    for word in words.split()
}
_PERSONS = ("self", "you")
_ENGLISH = re.compile(
    "the|is|are|was|were|and|to|of|it|that|this|have|not|for|with|will|what|you|i'm|my|your|be|do"
    "|am|can|don't|at"
)
_DENIAL = re.compile(
    r"no|not|never|nor|neither|none|nothing|nobody|hardly|scarcely|without|less|least|cannot|\w+n't"
)
_SUPPOSING = frozenset(["if", "unless", "whether", "said", "says", "say", "told", "asked", "wish"])
_CONTRASTS = frozenset(["but", "however", "whereas", "instead", "or", "yet", "otherwise"])
_QUOTES = re.compile('["\u201c\u201d\u00ab\u00bb\u300c]')
_QUESTION_MARKS = re.compile("[?\u00bf\uff1f\u061f]")
_LONGEST_ITEM = 3


def is_question(words: Sequence[Word]) -> bool:
    return any(_QUESTION_MARKS.search(word.text) for word in words)


def is_contrast(words: Sequence[Word]) -> bool:
    return words[0].plain in _CONTRASTS


def is_list_item(words: Sequence[Word], before: Sequence[Word]) -> bool:
    """Say whether a short clause follows a comma in mid-sentence, and has or ends a series."""
    commas = sum(word.ends_clause for word in before)
    short = len(words) <= _LONGEST_ITEM + (words[0].plain in ("and", "or"))
    goes_on = not words[-1].ends_sentence or (commas > 1 and words[0].plain in ("and", "or"))
    return (
        short and len(before) > 1 and before[-1].ends_clause and words[-1].ends_clause and goes_on
    )


def _is_meant(sentence: Sequence[Word]) -> bool:
    """Say whether a sentence so far neither denies, supposes nor quotes."""
    return not any(
        _DENIAL.fullmatch(word.plain) or word.plain in _SUPPOSING or _QUOTES.search(word.text)
        for word in sentence
    )


def emblem(words: Sequence[Word], before: Sequence[Word], mood: str) -> tuple[str, Word] | None:
    """Return the library gesture that says just what a clause does, and the word that it is on.

    `before` is the rest of the sentence so far.
    """
    opens = all(word.plain in _OPENERS for word in before) and all(
        w.ends_clause for w in before[-1:]
    )
    said = list(words[1:] if words[0].plain in _OPENERS and len(words) > 1 else words)
    if not (opens and words[-1].ends_clause) or any(_QUOTES.search(w.text) for w in words):
        return None
    text = " ".join(word.plain for word in said)
    for pattern, request, kindly in _EMBLEMS:
        if pattern.fullmatch(text) and not (kindly and mood in _UNKIND_MOODS):
            if is_question(words) and request != "shrug":
                return None
            return request, next((word for word in said if not word.is_small), said[0])
    return None


def thing_named(
    words: Sequence[Word], before: Sequence[Word], things: Iterable[str]
) -> tuple[str, Word] | None:
    """Return a request to point at a thing that a clause speaks of, and the word that names it."""
    text = " ".join(word.plain for word in words)
    for name in things if _is_meant([*before, *words]) else ():
        # "A door" and "my door" are some other door.
        found = re.search(rf"\b(?:the|that|this) ({re.escape(name.lower())})(?![\w'])", text)
        if found:
            return f"point at {name}", words[text.count(" ", 0, found.start(1))]
    return None


def form_of(word: Word, sentence: Sequence[Word]) -> str | None:
    """Return the stroke that a word of a sentence calls for, if it calls for one."""
    if not (form := _FORMS.get(word.plain)):
        return None
    others = [other for other in sentence if other is not word]
    if form in _PERSONS:
        quoted = any(_QUOTES.search(other.text) for other in sentence)
        # "i" and "me" are other words in other languages.
        english = word.text[0] != "i" and any(_ENGLISH.fullmatch(o.plain) for o in others)
        return form if english and not (quoted or is_question(sentence)) else None
    if form == "refuse" and is_question(sentence):
        return None
    return form if _is_meant(others) else None
