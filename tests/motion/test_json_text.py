import json

import pytest

from kinesic.motion import parse
from support.clips import NOD

TEXT = json.dumps(NOD, indent=1)


@pytest.mark.parametrize(
    "answer",
    [
        f"```json\n{TEXT}\n```",
        f"Sure! Here's the \"nod\" {{as asked}}:\n{TEXT}\nI hope that's {{fine}}.",
        TEXT.replace('"test",', '"test", // the name, with a } in it\n /* and "more" */'),
        TEXT.replace("\n ]\n}", ",\n ],\n}"),
        f'First a track: {{"channel": "head.bend"}}. Now the clip: {TEXT} Notes: {{"ok": true}}',
        f'Draft: {{"duration": 9, "tracks": []}}\nFinal: {TEXT}',
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        f"[{TEXT}]",
    ],
    ids=["fence", "prose", "comments", "commas", "fragments", "draft", "mark", "list"],
)
def test_an_answer_is_read_through_whatever_surrounds_it(answer):
    document = parse(answer)
    assert (document.data, document.problems) == (NOD, ())


@pytest.mark.parametrize(
    "reasoning",
    [
        '<think>It starts {"name": "nod", "tracks": [ and so on.</think>',
        'It starts {"name": "no\n</think>',
        '[THINK]{"duration": 9, "tracks": [[/THINK]',
    ],
)
def test_reasoning_is_not_searched_for_the_clip(reasoning):
    assert parse(f"{reasoning}\n{TEXT}").data == NOD


@pytest.mark.parametrize("answer", [f"<think>{TEXT}</think>", f"<think>{TEXT}", f"{TEXT}</think>"])
def test_a_draft_in_the_reasoning_is_no_answer(answer):
    assert "all reasoning" in parse(answer).problems[0].message


@pytest.mark.parametrize("name", ["<think>", "a </think> b"])
def test_a_tag_inside_a_name_is_left_alone(name):
    text = json.dumps(NOD | {"name": name})
    assert parse(f"<think>Hm.</think>```json\n{text}\n```").data["name"] == name


def test_slashes_and_commas_inside_a_name_are_left_alone():
    name = 'see http://a/*b*/ #1, ]} "x"'
    assert parse("Here: " + json.dumps(NOD | {"name": name})).data["name"] == name


def test_no_cut_of_an_answer_is_read_as_a_shorter_clip():
    for end in range(1, len(TEXT)):
        assert not parse(f"```json\n{TEXT[:end]}").valid
    assert "cut off" in parse(TEXT[:-9]).problems[0].message


def test_a_cut_off_correction_is_not_replaced_by_the_draft_before_it():
    assert "cut off" in parse(f"{TEXT}\nBetter:\n{TEXT[:-20]}").problems[0].message


def test_a_syntax_error_is_placed_in_the_text_as_it_came():
    message = (
        parse('Here:\n{"duration": 1, // long\n "tracks": [] "loop": true}').problems[0].message
    )
    assert "line 3, column 15" in message


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot.",
        "[" * 100_000,
        '{"a":' * 5000 + "1" + "}" * 5000,
        '{"duration": ' + "9" * 9000 + "}",
    ],
    ids=["empty", "prose", "brackets", "deep", "digits"],
)
def test_text_with_no_clip_in_it_gives_one_problem(text):
    (problem,) = parse(text).problems
    assert problem.severity == "error"
