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
    (
        "\u3010gesture: wave\u3011你好。\uff3bgesture\uff1abow\uff3d请进。",
        "你好。请进。",
        ["wave", "bow"],
    ),
    ("[gesture\uff1anod]好。\uff08mood\uff1asad\uff09唉。", "好。唉。", ["nod", "sad"]),
    ("\u3016gesture: wave\u3017A \u300a\uff47esture: nod\u300bB", "A B", ["wave", "nod"]),
    ("<think>\nA secret. [gesture: jump]\n</think>\n\n[gesture: shrug] No.", "No.", ["shrug"]),
    ("[think] Hm. <THINKING>A secret.</THINKING> No. <think>Anoth", "Hm. No. ", ["think"]),
]
# What is dropped stands between bars.
DIRECTIONS = [
    "|*wipes the counter slowly* |Evening. |*a long, weary sigh* |We are full. |*smiles*|",
    "|*she nods* |Yes. |(waves) |Hello! |(shrugs) |Who knows. |*Nods.* |Right.",
    "|[happy] |Welcome! |[laughs] |I kept it. |[Sighs] |It leaks. |[clears throat]|",
    "|*The old smith nods.* |Aye. |*She uncorks a bottle.*|\nDrink. |*I wipe the bar*|",
    "Well, |*sighs* |if you must. I think |*scratches his head* |it was May |*juggles a coin*|",
    "Fine |(sighs) |take it. |(a long pause) |Go. |(softly) |Please. |(uncorks a bottle)|",
    "|**smiles** |Hi. |_leans in_ |Psst. |((winks)) |Yes. |*(coughs)* |No. |<laughs> |Ha.",
    '"Evening," |*he says, wiping a mug* |"sit."',
    "|*sourit doucement* |Bonjour. |(sonríe) |Hola. |*кивает* |Да.",
    "好的。|\uff08点头\uff09|请|(微笑)|进。|\u3010擦了擦柜台\u3011|晚上好。|*倒了一杯酒*|",
    "|(सिर हिलाता है) |नमस्ते। |*मुस्कुराता है* |आइए।",
    "|[Angry] |Out! Come |[excited] |back. |[Door creaks] |Who? |(to the guard) |Go.",
    "|*The innkeeper eyes you warily.* |What? |*Eyes widen* |No. |(seufzt leise) |Nein.",
    "Goodbye. |*wipes the cou|",
]
SPEECH = [
    "He said [sic] that a[1] < b[2], and {x} > 3 (or so).",
    "A (gesture of goodwill), a [gesticulation] and a *wave* of 2*3*4 cheers.",
    "Press [E] or [the big red button that is just beside the door on your left] :-( [",
    "<b>Bold</b> [[wiki]] [] () ** [g",
    "It is *not* free: five gold (plus tax). (That is each.) Ten, then. (plus tax)",
    "*Never!* Go. *You* did this. *Now* I see. I said *three coins*. I am... *tired*",
    "He *smiles* a lot. The *waves* are high. Nobody *leaves*. It *looks* fine. *yes*",
    "**Warning:** take a weapon (bow), arrows (lots of them) and my_old_map. *Please.*",
    "[Iron Sword] is yours. Ask Mr. *smith* I think. Rooms (upstairs) cost 2 * 3 *",
    "五个金币\uff08含税\uff09。*不*要\uff1a\u3010铁剑\u3011。",
    "Ten. (or so) Take it. *The king is dead.* Go. *Get out of here.* Now. (No refunds.)",
    "我读过\u300a笑傲江湖\u300b。",
    "สวัสดีครับ ราคา 50 บาท(รวมภาษี)",
]


def read(chunks):
    reader = CueReader(lambda words: words in ("nods", "waves", "wave", "happy", "think", "bow"))
    pieces = [piece for chunk in chunks for piece in reader.feed(chunk)]
    pieces += reader.feed("", last=True)
    cues = [piece.request for piece in pieces if isinstance(piece, Cue)]
    return "".join(piece for piece in pieces if isinstance(piece, str)), cues


@pytest.mark.parametrize(("text", "speech", "cues"), CASES + [(text, text, []) for text in SPEECH])
def test_speech_and_cues_are_the_same_however_the_text_is_split(text, speech, cues):
    assert read([text]) == read(text) == (speech, cues)
    for cut in range(len(text)):
        assert read([text[:cut], text[cut:]]) == (speech, cues), cut


@pytest.mark.parametrize("marked", DIRECTIONS)
def test_a_stage_direction_is_never_spoken(marked):
    parts = marked.split("|")
    text = "".join(parts)
    directions = [part.strip(" *_.[]()<>\uff08\uff09\u3010\u3011") for part in parts[1::2]]
    assert read([text]) == read(text) == ("".join(parts[::2]), directions)
    pieces = CueReader(lambda _: False).feed(text, last=True)
    assert {piece.kind for piece in pieces if isinstance(piece, Cue)} == {"direction"}


def test_reasoning_with_no_opening_tag_is_dropped_as_far_as_it_is_not_yet_spoken():
    assert read(["A secret. [gesture: jump]\n</think>\n\nNo."]) == ("No.", [])
    assert read(["Too late. ", "A secret.</think>No."]) == ("Too late. No.", [])


TOKENS = [
    *"[]()*_<> \n.,Aa",
    "nods",
    "she ",
    "gesture:",
    "<think>",
    "[THINK]",
    "ไป",
    "\uff08",
    "好",
]


@given(st.lists(st.sampled_from(TOKENS), max_size=30).map("".join))
def test_any_text_reads_the_same_a_character_at_a_time(text):
    assert read([text]) == read(text)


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
