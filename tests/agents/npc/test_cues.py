import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesic.agents.npc.cues import Cue, CueReader

CASES = [
    ("[gesture: wave] Hello there!", "Hello there!", ["wave"]),
    ("It was [gesture: show size] this big.", "It was this big.", ["show size"]),
    ("Fine.[Gesture:nod twice, slowly]", "Fine.", ["nod twice, slowly"]),
    ("A [gesture: do a thing (unheard of)] B", "A B", ["do a thing (unheard of)"]),
    ("A [gesture wave] B [[gesture: bow]] C", "A B C", ["wave", "bow"]),
    ("A <gesture: wave> B {gesture=bow} C (gesture: nod) D", "A B C D", ["wave", "bow", "nod"]),
    ('A <gesture name="wave"/> B <gesture>bow</gesture> C', "A B C", ["wave", "bow"]),
    ("A **[gesture: wave]** B", "A B", ["wave"]),
    ("A [gesture:] B [gesture] C", "A B C", []),
    ("A [gesture: wave) B", "A B", ["wave"]),
    ("[gesture: wave Hello there, friend.", "Hello there, friend.", ["wave"]),
    ("[gesture: wave. so [gesture: bow] there", "so there", ["wave", "bow"]),
    ("Goodbye [gesture: wa", "Goodbye ", ["wa"]),
    ("Goodbye [gest", "Goodbye ", []),
    ("[mood: sad] Oh. [Emotion = angry] No. (style: calm)", "Oh. No. ", ["sad", "angry", "calm"]),
    ("[nods] Yes. *waves* Bye.", "Yes. Bye.", ["nods", "waves"]),
]
SPEECH = [
    "He said [sic] that a[1] < b[2], and {x} > 3 (or so).",
    "A (gesture of goodwill), a [gesticulation] and a *wave* of 2*3*4 cheers.",
    "Press [E] or [the big red button that is just beside the door on your left] :-( [",
    "<b>Bold</b> [[wiki]] [] () ** [g",
]


def read(chunks):
    reader = CueReader(lambda words: words in ("nods", "waves", "wave"))
    pieces = [piece for chunk in chunks for piece in reader.feed(chunk)]
    pieces += reader.feed("", last=True)
    cues = [piece.request for piece in pieces if isinstance(piece, Cue)]
    return "".join(piece for piece in pieces if isinstance(piece, str)), cues


@pytest.mark.parametrize(("text", "speech", "cues"), CASES + [(text, text, []) for text in SPEECH])
def test_speech_and_cues_are_the_same_however_the_text_is_split(text, speech, cues):
    assert read([text]) == read(text) == (speech, cues)
    for cut in range(len(text)):
        assert read([text[:cut], text[cut:]]) == (speech, cues), cut


@given(st.text("[]<>(){}* :.aE1\n", max_size=60))
def test_text_with_no_cue_in_it_survives_whole(text):
    assert read(text) == (text, [])


def test_ordinary_text_is_not_held_back_at_all():
    reader = CueReader(lambda _: False)
    for chunk in ("Hel", "lo (wor", "ld) a[1", "] "):
        assert "".join(reader.feed(chunk)) == chunk


def test_a_cue_that_never_closes_does_not_swallow_the_stream():
    reader = CueReader(lambda _: False)
    pieces = list(reader.feed("[gesture: wave Well met. " + "more words " * 40))
    assert pieces[0] == Cue("wave")
    assert "".join(pieces[1:]).startswith("Well met. more")
