import asyncio
import json

import pytest

from kinesic.agents import Animator, ModelError, NoValidClip, Settings, load_model
from kinesic.motion import KinesicError, convert, parse
from kinesic.motion.formats.registry import FORMATS
from support.clips import BACKWARD_KNEE, NOD, anatomical
from support.model_server import HttpError, Text
from support.sweeps import sweep

FAULTY, SOUND = json.dumps(BACKWARD_KNEE), json.dumps(NOD)
MODELS = ["gpt-6-sol", "claude-sonnet-5-6"]


def last_words(request):
    return request.messages[-1].text


@pytest.mark.parametrize("asynchronous", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("model", MODELS)
def test_findings_go_back_until_the_clip_is_sound(serve, model, asynchronous):
    server = serve([f"Here:\n```json\n{FAULTY}\n```", SOUND])
    animator = Animator(model)
    animation = (
        asyncio.run(animator.animate_async("nod")) if asynchronous else animator.animate("nod")
    )
    assert (animation.document.data, len(animation.attempts)) == (NOD, 2)
    assert server.requests[0].schema["properties"].keys() >= {"tracks", "goals"}
    assert "right_knee.flexion is -40°" in last_words(server.requests[1])
    assert "range_error" not in last_words(server.requests[1])


def test_rounds_are_bounded_and_the_best_attempt_is_kept(serve):
    worse = json.dumps(anatomical(left_knee__flexion=-50, right_knee__flexion=-50))
    server = serve(["{}", FAULTY, worse, json.dumps(anatomical())])
    animation = Animator("gpt-6-sol", rounds=3).animate("kick")
    assert (animation.document.data, animation.score.plausible) == (BACKWARD_KNEE, False)
    assert len(server.requests) == 4


def test_an_answer_that_was_cut_off_is_retried_even_if_it_parses(serve):
    server = serve([Text(FAULTY, ending="cut_off"), SOUND[:-30], SOUND])
    assert Animator("gpt-6-sol").animate("nod").document.data == NOD
    assert all("cut off" in last_words(request) for request in server.requests[1:])


def test_a_correction_may_be_just_the_changed_tracks(serve):
    mended = {"channel": "right_knee.flexion", "keys": [[0, 0], [1, 60], [2, 0]]}
    server = serve([FAULTY, json.dumps({"tracks": [mended]})])
    animation = Animator("gpt-4").animate("lift a knee")
    assert "only the tracks that change" in last_words(server.requests[1])
    assert animation.document.data["tracks"] == [BACKWARD_KNEE["tracks"][0], mended]


def test_no_valid_clip_is_an_error_that_keeps_the_attempts(serve):
    serve([Text("No.", ending="refused"), '{"tracks": []}'])
    with pytest.raises(NoValidClip, match="duration: this field is missing") as raised:
        Animator("gpt-6-sol", rounds=1).animate("nod")
    assert [attempt.answer.ending for attempt in raised.value.attempts] == ["refused", "complete"]


def test_an_outage_in_a_later_round_does_not_lose_the_earlier_clip(serve):
    serve([FAULTY, HttpError(500)])
    animation = Animator(load_model("gpt-6-sol", Settings(retries=0))).animate("kick")
    assert animation.document.data == BACKWARD_KNEE
    assert "No further correction came" in animation.notes[0]


def test_the_model_is_held_to_the_expectations_that_it_states(serve):
    stated = json.dumps({"expectations": ["head.bend oscillates 2 times", "looks happy"]})
    server = serve([stated, json.dumps(anatomical(head__turn=30)), SOUND])
    animation = Animator("gpt-6-sol", own_expectations=True).animate("nod twice")
    assert 'not met: "head.bend oscillates 2 times"' in last_words(server.requests[2])
    assert animation.score.intent_met
    assert "looks happy" in animation.notes[0]


def test_a_plan_in_words_is_not_held_to_a_schema(serve):
    server = serve([f"The head dips twice.\n{SOUND}"])
    assert Animator("gpt-6-sol", prompt="plan-first").animate("nod").score.plausible
    assert server.requests[0].schema is None


@pytest.mark.parametrize("format", sweep(FORMATS, 2))
def test_offline_answers_in_any_format(format):
    animation = Animator(format=format, own_expectations=True).animate("wave with the left hand")
    assert (animation.document.format, animation.score.plausible) == (format, True)
    assert animation.score.intent_met


def test_offline_says_what_it_does_not_know():
    with pytest.raises(ModelError, match=r'no "wave a flag"\. The nearest: wave'):
        Animator().animate("wave a flag")


def test_recorded_answers_are_replayed_round_by_round(tmp_path):
    (tmp_path / "tokens").mkdir()
    (tmp_path / "tokens" / "nod-twice.json").write_text(
        convert(parse(BACKWARD_KNEE), "tokens").text()
    )
    (tmp_path / "tokens" / "nod-twice.round2.txt").write_text(convert(parse(NOD), "tokens").text())
    animator = Animator(f"recorded:{tmp_path}", format="tokens")
    assert [attempt.score.plausible for attempt in animator.animate("Nod, twice!").attempts] == [
        False,
        True,
    ]
    with pytest.raises(ModelError, match=r"Put one in .*bow\.json"):
        animator.animate("../bow")


@pytest.mark.parametrize(
    "make",
    [
        lambda: Animator(rounds=99),
        lambda: Animator().animate(" "),
        lambda: Animator("recorded:nowhere"),
    ],
)
def test_impossible_settings_are_refused(make):
    with pytest.raises(KinesicError):
        make()
