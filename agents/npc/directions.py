"""Telling a stage direction, `*wipes the counter*`, from emphasis or an aside, `(plus tax)`.

There are two kinds of evidence: words that narrate, which are known for English and a little for
Chinese and Japanese, and a place between sentences, which holds in any language.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .scripts import has_full_stop, is_abbreviation, is_unpunctuated


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_s(verb: str) -> str:
    return verb + ("es" if verb.endswith(("sh", "ch", "ss")) else "s")


def _with_ing(verb: str) -> set[str]:
    return {verb.removesuffix("e") + "ing", verb + verb[-1] + "ing"}


_EXPRESSIONS = _words(
    "blink blush chuckle cough frown gasp giggle glare grimace grin groan growl grumble grunt gulp "
    "hiccup laugh mumble murmur mutter nod pause scoff scowl shiver shrug shudder sigh smile smirk "
    "sneer sneeze sniff sniffle snort sob stammer whisper wince wink yawn"
)
"""These are a direction in any form: `*sigh*`, `(a long pause)`, `[laughing]`."""
_ACTIONS = _words(
    "adjust beam beckon bow chew clap clear cross drink fold gaze gesture glance grab hand "
    "hesitate hum jump kneel lean lift look lower narrow pat peer pick point polish pour pull put "
    "push raise reach roll rub say scratch shake shout sip sit slam slide squint stand stare step "
    "stretch stroke tap think tilt tip toss turn walk wave whistle wipe yell"
)
_NARRATED = frozenset(map(_with_s, _EXPRESSIONS | _ACTIONS))
_ONGOING = frozenset(form for verb in _EXPRESSIONS | _ACTIONS for form in _with_ing(verb))
_MANNERS = _words(
    "angrily bitterly cheerfully coldly dryly excitedly gently gruffly happily loudly nervously "
    "quietly sarcastically slowly softly sternly warmly wearily"
)
_FEELINGS = _words(
    "afraid amused angry annoyed anxious calm cheerful confused curious disgusted embarrassed "
    "excited happy nervous neutral proud relieved sad sarcastic scared serious shy surprised "
    "suspicious thoughtful tired worried"
)
_SOUNDS = _EXPRESSIONS | set(map(_with_s, _EXPRESSIONS)) | _words("breath laughter silence voice")
_SUBJECTS = _words("he she they")
_DETERMINERS = _words("a an the his her their my your its our these those some")
_BEFORE_A_STRESS = _SUBJECTS | _DETERMINERS | _words("it who that what one nobody of and never")
_STRESSED = _words(
    "not no never yes you your my me we our this that it is was does has now please stop wait run "
    "always perhaps maybe really very so thanks unless besides includes plus"
)
_JOINING = _words("and or but if for per each about except including excluding")
_FIRST_WORDS = _NARRATED | _ONGOING | _MANNERS | _SOUNDS | _SUBJECTS
_EAST_ASIAN = re.compile(
    "笑|[点點摇搖][了点點摇搖]*[头頭]|[叹嘆歎]|[挥揮招]手|鞠躬|[耸聳]肩|眨眼|[皱皺]眉|うなず|頷|ため息|お辞儀"
)

_EMPHASIS = "*_"


@dataclass(frozen=True)
class Aside:
    """Words in brackets or asterisks. `bracket` is the innermost, and `before` what was said."""

    text: str
    bracket: str
    before: str

    def may_direct(self) -> bool:
        """Whether words that begin like this could be a direction, however they go on."""
        first = re.match(r"[a-z]*", self.text.lstrip(" ").lower())
        assert first
        opening = self.text if self.bracket in _EMPHASIS else self.text.lstrip(" ")
        if opening and not opening[0].isalpha():
            return False
        if self.bracket in _EMPHASIS + "[" or self._opens_sentence:
            return True
        return any(word.startswith(first[0]) for word in _FIRST_WORDS)

    def directs(self, after: str, is_gesture: Callable[[str], bool]) -> bool:
        """Decide, given the next character that is no space, or "" at the end of the line."""
        words = re.findall(r"[^\W\d_]+(?:['\u2019]\w+)?", self.text.lower())
        if not words or (self.bracket in _EMPHASIS and self.text[-1].isspace()):
            return False
        if self.bracket == "[" and (_FEELINGS.issuperset(words) or is_gesture(self.text.strip())):
            return True
        if len(self.text) <= 8 and self.bracket != "<" and _EAST_ASIAN.search(self.text):
            return self.bracket not in _EMPHASIS or len(self.text) > 1
        closed = not (after.islower() or after.isdigit() or (after and after in ",.;:!?'"))
        if self._opens_sentence:
            return self._narrates(words, closed) or (
                closed and self._stands_alone(words, after, is_gesture)
            )
        return self._interrupts(words, after, closed)

    @property
    def _opens_sentence(self) -> bool:
        said = self.before.rstrip(" ")
        if not said.strip(' "“') or said[-1] == "\n":
            return True
        if said != self.before and is_unpunctuated(said[-1]):
            return True
        word = (said.split() or [""])[-1]
        return has_full_stop(word) and not (is_abbreviation(word) or word.endswith(("..", "…")))

    def _narrates(self, words: list[str], closed: bool) -> bool:
        """Whether the words tell of an act: "nods", "she nods", "a weary sigh", "softly"."""
        if self.text.rstrip().endswith(("!", "?")) and not self.text[0].islower():
            return False
        verb = next((word for word in words if word not in _SUBJECTS | _MANNERS), None)
        if verb in _NARRATED:
            return closed or self.text.lstrip()[0].islower()
        if verb is None:
            return closed and words[-1] in _MANNERS
        return closed and (
            verb in _ONGOING
            or (words[-1] in _SOUNDS and verb not in _STRESSED and "'" not in verb)
            or _has_unknown_verb(words)
        )

    def _stands_alone(
        self, words: list[str], after: str, is_gesture: Callable[[str], bool]
    ) -> bool:
        """Whether words between two sentences are a direction, though none is known to narrate."""
        text, emphasis = self.text.strip(), self.bracket in _EMPHASIS
        if words[0] in _STRESSED or text.endswith(("!", "?")):
            return False
        if self.bracket not in _EMPHASIS + "[(":
            return False
        if text[0].lower() == text[0].upper():  # A script with no capitals.
            return len(text) > 4 if emphasis else not has_full_stop(text)
        if len(set("".join(words))) < 3:  # "hmm", or a key to press.
            return False
        if not emphasis and (is_gesture(text) or (self.bracket == "[" and after)):
            return True
        if self.bracket == "(" and text.islower():
            return words[0] not in _JOINING and (bool(after) or not text.isascii())
        if self.bracket == "(":
            return words[0] in _FEELINGS or not _NARRATED.isdisjoint(words[1:3])
        third_person = _STRESSED.isdisjoint(words[:3]) and any(w[-1] == "s" for w in words[1:4])
        # Speech would have a capital and a full stop. Failing that: "The smith eyes you."
        return (
            text[0].islower()
            or (len(words) > 1 and text[-1].isalpha() and after.isupper())
            or (emphasis and len(words) > 2 and third_person)
            or (emphasis and words[0] in _SUBJECTS and not _STRESSED.intersection(words[1:2]))
            or not _NARRATED.isdisjoint(words[1:3])
            or (words[0] == "i" and not (_EXPRESSIONS | _ACTIONS).isdisjoint(words[1:2]))
        )

    def _interrupts(self, words: list[str], after: str, closed: bool) -> bool:
        """Whether words in the middle of a sentence are no part of it."""
        verb = next((word for word in words if word not in _SUBJECTS | _MANNERS), "")
        expresses = verb in _SOUNDS and len(words) == 1
        if self.bracket not in _EMPHASIS:
            return verb in _NARRATED or expresses or (len(words) == 1 and verb in _ONGOING)
        previous = (self.before.lower().split() or [""])[-1]
        if previous in _BEFORE_A_STRESS and not (closed and len(words) > 1):
            return False
        set_apart = closed or not previous[-1:].isalnum()
        if verb in _NARRATED:
            return set_apart or len(words) > 1 or (after.isalpha() and verb[:-1] not in _ACTIONS)
        return (set_apart and expresses) or (closed and _has_unknown_verb(words))


def _has_unknown_verb(words: list[str]) -> bool:
    """Whether the words run like "uncorks a bottle" or "paces restlessly"."""
    verb, following, *_ = *words[words[0] in _SUBJECTS :], "", ""
    conjugated = verb.endswith("s") and verb not in _STRESSED and verb.isalpha()
    return conjugated and (following in _DETERMINERS or following.endswith("ly"))
