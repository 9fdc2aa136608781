import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesic.agents.npc.cues import CueReader
from kinesic.agents.npc.words import Transcript

THAI = "สวัสดีครับ วันนี้อากาศดีมาก ห้องราคา 50 บาท"
SENTENCES = [
    ["Mr. Smith met Dr. J. R. Hale, i.e. the mayor. ", '"Go!" ', "It is 3.5 km… ", "So am I."],
    ["नमस्ते। ", "आप कैसे हैं? ", "ठीक है।"],
    ["আমি ভালো আছি। ", "ধন্যবাদ।"],
    ["كيف حالك؟ ", "بخير، شكرا."],
    ["جی ہاں\u06d4 ", "شکریہ\u06d4"],
    ["你好\uff0c旅人。", "请进\uff01", "好吗\uff1f"],
    ["「はい。」", "どうぞ。"],
    ["안녕하세요. ", "어서 오세요!"],
    ["Πώς είσαι; ", "Καλά."],
    ["ሰላም ነው። ", "ደህና።"],
    ["ខ្ញុំស្រលាញ់អ្នក។ ", "សួស្តី។"],
    ["မင်္ဂလာပါ။ ", "နေကောင်းလား။"],
    ["สวัสดีครับ ", "วันนี้อากาศดีมาก ", "ห้องราคา 50 บาท "],
]


def heard(chunks):
    transcript = Transcript(0.0)
    for chunk in chunks:
        transcript.add(chunk, 0.0)
    return transcript


@pytest.mark.parametrize("sentences", SENTENCES)
def test_sentences_end_where_their_script_ends_them(sentences):
    said = heard(["".join(sentences)])
    ends = [said.offset_of(n + 1) for n in range(len(said.words)) if said.ends_sentence(n)]
    assert [said.text[a:b] for a, b in zip([0, *ends], ends, strict=False)] == sentences


def test_thai_is_parted_into_words():
    said = heard([THAI])
    assert said.words[:7] == ["สวัสดี", "ครับ", "วัน", "นี้", "อากาศ", "ดี", "มาก"]
    assert 3 < said.end < 5


def test_english_is_timed_by_its_letters_and_chinese_has_a_word_for_each_sign():
    assert heard(["Well, Mr. Smith. “Go.” Now"]).times == [0, 0.518, 1.152, 1.942, 2.176]
    assert heard(["你好\uff0c旅人。はい"]).words == ["你", "好\uff0c", "旅", "人。", "は", "い"]


@pytest.mark.parametrize(
    ("word", "mark", "pause"),
    [
        ("है", "।", 0.4),
        ("好", "。", 0.4),
        ("好", "\uff0c", 0.18),
        ("نعم", "؟", 0.4),
        ("نعم", "،", 0.18),
    ],
)
def test_each_scripts_punctuation_is_a_pause(word, mark, pause):
    assert heard([word + mark]).end - heard([word]).end == pytest.approx(pause)


@pytest.mark.parametrize("word", ["नमस्कार", "வணக்கம்", "감사해요"])
def test_three_or_four_syllables_take_about_half_a_second_in_any_script(word):
    assert 0.45 < heard([word]).end < 0.7


PARTS = ["นัก", "เดิน", "ทาง", "ตา", "กลม", "ๆ", "ั", " ", "Mr", ".", '"', "好", "。", "5", "है।", "😀"]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_what_is_settled_stays_so_and_the_end_is_the_same_however_the_text_is_split(text):
    whole, growing = heard([text]), Transcript(0.0)
    for letter in text:
        growing.add(letter, 0.0)
        for index in range(growing.settled):
            assert growing.words[index] == whole.words[index]
            assert growing.ends_sentence(index) == whole.ends_sentence(index)
    assert (growing.words, growing.times) == (whole.words, whole.times)


def test_a_word_is_settled_by_the_space_after_it():
    assert [heard([text]).settled for text in ("", " ", "Go on.", "Go on. ")] == [0, 0, 1, 2]


def test_streamed_thai_announces_each_word_once():
    reader, said = CueReader(lambda _: False), Transcript(0.0)
    pieces = [piece for letter in THAI for piece in reader.feed(letter)]
    speech = [said.add(piece, 0.0) for piece in [*pieces, *reader.feed("", last=True)]]
    assert [time for event in speech for _, time in event.words] == said.times
