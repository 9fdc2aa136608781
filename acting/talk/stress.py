"""Which words are stressed, and when: from their spelling, unless their sounds are known.

In every language the long words carry the meaning, and the last of them in a phrase is the
likeliest to be stressed. The commonest small words of some languages are known besides.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...motion.lazy import cached_property
from .phones import VOWELS, Phone, spread
from .spelling import pronounce

STRESSED = 0.42
"""The `prominence` from which the hands or the head mark a word."""

_SMALL_WORDS = frozenset(
    """
    a about am an and any are as at be because been being but by can could did do does for from had
    has have he her here hers him his how i if in into is it its just may me might must my of on
    onto or our shall she should so some than that the their them then there these they this those
    though through till to until upon us was we were what when where whether which while who whom
    will with would you your i'd i'll i'm i've it's he's she's that's there's they're they've we'd
    we'll we're we've you'd you'll you're you've let's oh well
    al como con cuando del el ella es esta este la las le lo los mi muy para pero por porque que se
    su sus un una unos y com da das dos em não os uma um você che della di gli il nella per sono
    au aux avec ce cette dans de des du elle est et ils je les mais nous pour qui sont sur une vous
    aber auch auf dass dem den der die ein eine einem einen einer für habe haben ich ist mit sich
    sie sind und von wir zu het een van niet się jest
    а был была в вы да для если и из как к мы на но он она они от по с так то ты у что это я
    في من على إلى عن أن هذا है हैं और का की के को में से पर था यह
    """.split()  # noqa: RUF001, SIM905
)
_INSISTENT = frozenset(
    """all always never not no nothing nobody none only very too every everyone everything now again
    ever most both don't can't won't cannot isn't didn't""".split()  # noqa: SIM905
)
_SYLLABLE = re.compile(r"[^aeiouyáéíóú]*[aeiouyáéíóú]+")
_WEAK_START = re.compile(
    r"(?:be(?=[cfghlnstwy][aeiouvw])|re(?=[cfgjlmpqstvw][aeiouhlr])|de(?=[cflmnpstv][aeiouclpt])"
    r"|a(?=b[o]|g[aro]|l[io]|r[o]|w[a]|[hv][eo]|fr|cr|sl|pp[eo]|rr|tt|cc[eou])|ex(?=[cpa])"
    r"|for(?=g|b|ev)|to(?=d|n[i]|m[o]|g|w[a])|en(?=[ojgc])|un(?=[^di])|con(?=[tfvc])|mis(?=t[ar])"
    r"|with(?=[oi])|per(?=h)|su(?=pp|rpr|gg)|pro(?=t|v[i])|hel(?=lo))"
)
_WEAK_END = re.compile(r"(?:[tsc]ion(?:s|al)?|ic(?:s|al)?|it(?:y|ies)|[ct]ious|ial)$")
"""An English ending that the stressed syllable comes just before."""
_INTO_THE_VOWEL, _LATEST_STRESS = 0.03, 0.3


@dataclass(frozen=True)
class Word:
    text: str
    """As written, with its punctuation."""
    number: int
    """Its place in the line."""
    start: float
    end: float
    ends_sentence: bool
    heard: tuple[Phone, ...] | None = None
    """Its sounds, if a voice or a recording has given them."""

    @cached_property
    def phones(self) -> tuple[Phone, ...]:
        if self.heard is None:
            return tuple(spread(pronounce(self.text), self.start, self.end))
        return self.heard

    @cached_property
    def plain(self) -> str:
        """In lower case, and without punctuation."""
        text = self.text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
        if text.isalnum():
            return text
        kept = (s for s in text if s == "'" or unicodedata.category(s)[0] in "LMN")
        return "".join(kept).strip("'")

    @cached_property
    def ends_clause(self) -> bool:
        last = self.text.rstrip("\"'*_)\N{RIGHT DOUBLE QUOTATION MARK}")[-1:]
        return self.ends_sentence or (bool(last) and unicodedata.category(last) in ("Po", "Pd"))

    @property
    def is_small(self) -> bool:
        return self.plain in _SMALL_WORDS or not self.plain

    @cached_property
    def is_emphasised(self) -> bool:
        """Whether the writer has marked it, as in *not* or NOT."""
        return (self.text[0] in "*_" and bool(self.plain)) or (
            self.text.isupper() and len(self.plain) > 1
        )

    @cached_property
    def stressed_at(self) -> float:
        """When its stressed syllable is spoken."""
        if vowels := [phone for phone in self.heard or () if phone.viseme in VOWELS]:
            return max(vowels, key=lambda phone: phone.strength).start + _INTO_THE_VOWEL
        before = _letters_before_stress(self.plain) / (len(self.plain) + 1)
        return self.start + min(before * (self.end - self.start), _LATEST_STRESS) + _INTO_THE_VOWEL


@lru_cache(maxsize=4096)
def _letters_before_stress(word: str) -> int:
    starts = [syllable.start() for syllable in _SYLLABLE.finditer(word)]
    if len(starts) < 2:
        return 0
    if accent := re.search("[áíóú]", word):
        return max(start for start in starts if start <= accent.start())
    if ending := _WEAK_END.search(word):
        return max((s.start() for s in _SYLLABLE.finditer(word[: ending.start()])), default=0)
    weak = _WEAK_START.match(word)
    return weak.end() if weak and len(word) > 3 else 0


def prominence(words: Sequence[Word]) -> list[float]:
    """Return how much each word of a phrase stands out: under 0.3 hardly, and 1 strongly."""
    is_shouted = all(word.text.isupper() for word in words)
    weights = [_weight(w.plain) + 0.9 * w.is_emphasised * (not is_shouted) for w in words]
    # A phrase of small words alone still has its accent, on the last.
    last = max((i for i, weight in enumerate(weights) if weight > 0.3), default=len(words) - 1)
    weights[last] += 0.3 if words[last].plain else 0.0
    return weights


@lru_cache(maxsize=4096)
def _weight(word: str) -> float:
    wide = sum(unicodedata.east_asian_width(sign) == "W" for sign in word)
    weight = 0.1 if word in _SMALL_WORDS or not word else 0.35 + 0.04 * min(len(word) + 2 * wide, 8)
    # Japanese writes its particles and endings in hiragana.
    weight *= 0.4 if re.fullmatch("[\u3041-\u3096]+", word) else 1.0
    return weight + 0.35 * (word in _INSISTENT or word.isdigit())
