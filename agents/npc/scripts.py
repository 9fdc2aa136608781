"""How the world's scripts part their words and end their sentences, as ICU has it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

_SIGNS = "\u3040-\u30ff\u3400-\u9fff"
"""Chinese and Japanese, where each sign is timed as a word."""
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff"
"""Thai, Lao, Tibetan, Burmese and Khmer, where only a dictionary can tell the words apart."""
_LONGEST_PHRASE = 400

_PHRASE = rf"[\"“(«]?[{_UNSPACED}]{{1,{_LONGEST_PHRASE}}}[^\w\s]*"
_RUN = re.compile(rf"(?P<phrase>{_PHRASE})|[{_SIGNS}][^\w\s]*|[^\s{_SIGNS}{_UNSPACED}]+")
_OPEN_PHRASE = re.compile(rf"[{_UNSPACED}]*")
_UNPUNCTUATED = re.compile("[\u0e01-\u0e45\u0e47-\u0ec5\u0ec7-\u0edf]")
_PUNCTUATION = re.compile(r"\W*\Z")
# The ends that ICU leaves to each language: an ellipsis, Tibetan's, and Greek's question mark.
_OTHER_ENDS = re.compile(r"(?:[…\u0f0d\u037e]|[\u0386-\u03ce];)[\"'”»)]*\Z")
# ICU's own list of these lacks "Dr.", and has "Go.", "Me." and "OK.".
_ABBREVIATION = re.compile(
    r"\W*(?:Mrs?|Ms|Mx|Dr|Prof|St|Mt|Sra?|Mme|Mlle|Capt|Sgt|Lt|Col|Gen|Rev|Fr|vs|cf|डॉ"
    r"|[A-HJ-Z]|(?:[^\W\d]\.)+[^\W\d])\."
)


def runs(text: str, start: int = 0) -> Iterator[list[tuple[int, str]]]:
    """Yield the words, each after its offset, in groups that more text could only change whole."""
    for run in _RUN.finditer(text, start):
        words = _dictionary_words(run[0]) if run["phrase"] else [run[0]]
        yield list(zip(accumulate(map(len, words), initial=run.start()), words, strict=False))


def open_phrase_length(text: str) -> int:
    """Return how much of the text's end is a phrase whose words are not yet known."""
    found = _OPEN_PHRASE.match(text[: -_LONGEST_PHRASE - 1 : -1])
    assert found
    return found.end() % _LONGEST_PHRASE


def is_unpunctuated(letter: str) -> bool:
    """Whether a letter is Thai or Lao, which end a sentence with a space alone."""
    return bool(_UNPUNCTUATED.fullmatch(letter))


def has_full_stop(word: str) -> bool:
    """Whether a word's punctuation is of the kind that ends a sentence, in any script."""
    marks = _PUNCTUATION.search(word[-8:])
    assert marks
    return bool(_OTHER_ENDS.search(word[-8:]) or (marks[0] and _breaks_after(marks[0])))


def is_abbreviation(word: str) -> bool:
    return bool(_ABBREVIATION.fullmatch(word))


@lru_cache(maxsize=256)
def _breaks_after(marks: str) -> bool:
    from icu4py.breakers import SentenceBreaker

    return len(list(SentenceBreaker(f"a{marks} A", "en"))) > 1


def _dictionary_words(phrase: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    words = [""]
    for segment in WordBreaker(phrase, "th"):
        if segment[0].isalnum() and any(map(str.isalnum, words[-1])):
            words.append("")
        words[-1] += segment
    return words
