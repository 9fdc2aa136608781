import io
import shlex
from pathlib import Path

import pytest

from kinesic.motion import load, score
from kinesic.motion.retarget import load_character
from support.characters import character
from support.docs import blocks
from support.model_server import HttpError


def test_the_manuals_conversation_goes_as_shown(kinesic, monkeypatch):
    command, said, answer = blocks("npcs", "console")[0].splitlines()
    monkeypatch.setattr("sys.stdin", io.StringIO(said.removeprefix("you> ")))
    status, output, _ = kinesic(*shlex.split(command)[2:])
    assert (status, f"{answer}\n" in output) == (0, True)


def test_a_question_that_gets_no_answer_does_not_end_the_conversation(kinesic, monkeypatch, serve):
    serve([HttpError(400, "context_length_exceeded"), "Still here."])
    monkeypatch.setattr("sys.stdin", io.StringIO("Tell me all\nHello\n"))
    status, output, errors = kinesic("chat", "--model", "gpt-6-sol")
    assert (status, "too long" in errors, "Still here." in output) == (0, True, True)


def test_a_conversation_in_the_terminal_is_printed_and_saved(kinesic, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("sit down\npoint at the door\n"))
    status, output, _ = kinesic("chat", "--thing", "door=2,1,3", "-o", "talk.json")
    assert status == 0
    for words in ("scripted", "npc> As you wish.", "sit-down (library)", "point at door (library)"):
        assert words in output
    assert score(
        load("talk.json"), ["hips moves down by 30 cm then arm points at [2, 1, 3]"]
    ).intent_met


def test_a_conversation_is_solved_on_a_character(kinesic, monkeypatch):
    Path("hero.glb").write_bytes(character(size=0.7, head=1.5).to_bytes())
    monkeypatch.setattr("sys.stdin", io.StringIO("facepalm\n"))
    assert kinesic("chat", "--character", "hero.glb", "-o", "talk.glb")[0] == 0
    assert load_character("talk.glb").rig.scale == pytest.approx(0.7, abs=0.01)
