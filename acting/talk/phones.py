"""`Phone`: a sound of speech as the mouth shows it, and the alphabets that name such sounds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

VOWELS = frozenset({"aa", "E", "I", "O", "U"})
_UNSTRESSED, _GLIDE = 0.75, 0.6


@dataclass(frozen=True)
class Phone:
    viseme: str
    """One of Oculus's, such as "PP"."""
    start: float
    end: float
    strength: float = 1.0
    """How fully the mouth makes the shape."""

    def delayed(self, seconds: float) -> Self:
        return replace(self, start=self.start + seconds, end=self.end + seconds)


# Each line has a viseme, or two for a vowel that glides, its strength, and the sounds that make it.
_SOUNDS = """
    PP    1     P B M       p b m ɓ                 21
    FF    1     F V         f v ʋ β ɸ ɱ             18
    TH    1     TH DH       θ ð                     17
    DD    1     T D         t d ɾ ʈ ɖ ɗ             19
    kk    1     K G NG      k g ɡ ŋ x ɣ q χ ʁ c ɟ   20
    CH    1     CH JH SH ZH ʃ ʒ ʧ ʤ ɕ ʑ ʂ ʐ         16
    SS    1     S Z         s z ç ʦ                 15
    nn    1     N L         n l ɲ ɫ ʎ ɳ ɬ ɴ ɭ       14
    RR    1     R ER        r ɹ ɻ ɚ ɜ ɝ ʀ           5 13
    aa    1     AA AE       a ɑ æ                   2
    aa    0.7   AH          ʌ ɐ                     1
    aa    0.45  @           ə ɘ ɤ
    aa,I  1     AY                                  11
    aa,U  1     AW                                  9
    E     1     EH          e ɛ                     4
    E,I   1     EY
    I     1     IH IY       i ɪ ɨ ᵻ ɯ               6
    I     0.6   Y           j
    O     1     AO          o ɔ ɒ ø œ ɵ             3
    O,I   1     OY                                  10
    O,U   1     OW                                  8
    U     1     UH UW W     u ʊ w y ʏ ʉ ɥ ʍ         7
    E     0.4   HH          h ɦ ħ                   12
    sil   0     SIL         _                       0
"""  # noqa: RUF001
_LINES = [line.split() for line in _SOUNDS.strip().splitlines()]
PHONEMES = {
    name: (shapes.split(","), float(strength))
    for shapes, strength, *names in _LINES
    for name in names
}
"""The visemes and the strength of each sound of ARPAbet and of the IPA, and of Azure's numbers."""
STRESS = "\N{MODIFIER LETTER VERTICAL LINE}"

_VISEMES = {line[0].lower(): line[0] for line in _LINES if "," not in line[0]}
_VISEMES |= {"ih": "I", "oh": "O", "ou": "U"}


def phones_of(name: str, start: float, end: float) -> list[Phone] | None:
    """Return what a viseme or a phoneme shows between two times, or None if it is neither.

    A vowel of the IPA is weaker unless the mark of `STRESS` comes before it.
    """
    if not (sound := _sound(name)):
        return None
    shapes, strength = sound
    if len(shapes) == 1:
        return [Phone(shapes[0], start, end, strength)] * (shapes[0] != "sil")
    turn = start + 0.65 * (end - start)
    return [Phone(shapes[0], start, turn, strength), Phone(shapes[1], turn, end, _GLIDE * strength)]


@lru_cache(maxsize=512)
def _sound(name: str) -> tuple[Sequence[str], float] | None:
    plain = name.removeprefix(STRESS)
    plain = plain.rstrip("012") if plain[:1].isupper() else plain
    viseme = _VISEMES.get(plain.lower().removeprefix("viseme_"))
    # A sign of the IPA may have marks after it, as for length.
    unmarked = plain[:1] if len(plain) < 4 and plain.islower() else ""
    found = PHONEMES.get(plain) or (([viseme], 1.0) if viseme else PHONEMES.get(unmarked))
    is_weak = name == plain + "0" or (name.islower() and len(name) == 1)
    if found and is_weak and found[0][0] in VOWELS:
        return found[0], found[1] * _UNSTRESSED
    return found


def spread(phonemes: Iterable[str], start: float, end: float) -> Iterator[Phone]:
    """Yield the phones of a word of which only the start and the end are known."""
    names = list(phonemes)
    shapes = [PHONEMES[name.rstrip("012")][0] for name in names]
    shares = [1 + 0.4 * len(own) * (own[0] in VOWELS) for own in shapes]
    seconds = (end - start) / (sum(shares) or 1)
    for name, share in zip(names, shares, strict=True):
        yield from phones_of(name, start, start := start + share * seconds) or ()
