from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from kinesic.acting.base_pose import BasePose
from kinesic.acting.mixer import Layer, mix
from kinesic.acting.moves import library_move
from kinesic.acting.offsets import standing
from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS
from kinesic.motion import score
from kinesic.motion.blending import PARTS, hold
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.clip.targets import miss
from kinesic.motion.library import Library
from kinesic.motion.retarget import load_character
from kinesic.motion.rigs.retargeting import on_rig
from support.acting import at, faults, performed, reshaped
from support.characters import REAL, character
from support.data import DATA, needs_data
from support.sweeps import sweep

LIBRARY = Library([])
FAREWELL = "[gesture: walk 10 steps] I must be off now, so [gesture: wave] farewell."


def test_a_wave_meets_its_word_while_the_legs_walk_on():
    line = performed(FAREWELL)
    walk, wave = line.gestures
    word = line.word_times[wave.word]
    assert wave.stroke == pytest.approx(word, abs=0.04)
    assert wave.end < walk.end
    assert at(line.clip, "rightHand", word)[1] > at(line.clip, "rightUpperArm", word)[1]
    assert np.diff(at(line.clip, "hips", [word - 0.5, word + 0.5])[:, 2]) > 0.5
    assert not faults(line.clip)


def test_gestures_on_different_parts_play_together():
    line = performed("I am glad to say [gesture: nod] [gesture: hand on heart] yes to you.")
    nod, hand = line.gestures
    assert nod.stroke == hand.stroke
    assert score(line.clip, [nod.expect[0], *hand.expect]).intent_met


def test_on_one_part_the_newer_takes_over_and_the_hand_goes_straight_on():
    line = performed(
        "Well then, hello [gesture: wave] there my old friend, [gesture: facepalm] no."
    )
    wave, palm = line.gestures
    assert palm.stroke == pytest.approx(line.word_times[palm.word], abs=0.04)
    assert wave.end < palm.stroke + 0.1
    between = at(line.clip, "rightHand", np.linspace(wave.stroke, palm.stroke, 40))
    assert between[:, 1].min() > 1.2
    assert not faults(line.clip)


def test_two_cues_for_one_part_on_one_word_both_play():
    line = performed("[gesture: wave] [gesture: facepalm] Oh.")
    wave, palm = line.gestures
    assert score(line.clip, [wave.expect[0], palm.expect[0]]).intent_met


def test_a_line_gives_the_same_frames_every_time():
    first, second = (performed(FAREWELL).clip for _ in range(2))
    assert np.array_equal(first.rotations, second.rotations)


def test_a_layers_curves_come_through_the_mixer():
    base, nod = hold(standing(STANDARD_RIG), 2.0), hold(standing(STANDARD_RIG), 0.5)
    smiling = nod.with_poses(replace(nod.poses, curves={"smile": np.ones(nod.frames)}))
    weight = np.full((nod.frames, len(PARTS)), 0.5)
    mixed = mix(base, BasePose(base.poses, base.rig), [Layer(smiling, 10, weight, weight * 0)])
    assert mixed.poses.curves["smile"][[0, 15, 50]].tolist() == [0.0, 0.5, 0.0]


SETTINGS = {
    "walking": "[gesture: walk 10 steps] I must be off now, so [gesture: {}] farewell.",
    "seated": "[gesture: sit down] I will rest a while and tell it all, so [gesture: {}] hear.",
    "under a moving head": "I do not think [gesture: shake head] [gesture: {}] so at all.",
    "after another": "Hello [gesture: wave] there my friend, [gesture: {}] listen.",
}


def farthest_extra_miss(character, request):
    """Metres by which a gesture's touches are worse in a line than alone, by setting."""
    move = library_move(request, LIBRARY)
    alone, worst = on_rig(move.document, character.rig, polish=True), {}
    for setting, text in SETTINGS.items():
        line = performed(text.format(request), character=character)
        shift = round(line.gestures[-1].start * 30) + move.phases.added[0]
        for goal in (goal for goal in alone.goals if not goal.effector.aims):
            first, stop = round(goal.start * 30), round(goal.end * 30) + 1
            mixed = miss(goal.delayed(shift / 30), line.clip, slice(first + shift, stop + shift))
            extra = (mixed - miss(goal, alone, slice(first, stop))).max()
            worst[setting] = max(worst.get(setting, 0.0), extra)
    assert worst.keys() == SETTINGS.keys()
    return max(worst.values())


SHAPES = [{"size": 0.6, "head": 1.8, "legs": 0.6}, {}, {"size": 1.3, "girth": 1.5, "seed": 1}]
TOUCHES = product(["cover ears", "think", "clap", "scratch head"], SHAPES)


@pytest.mark.parametrize(("request_", "shape"), sweep(TOUCHES, 2))
def test_a_touch_is_met_in_a_line_as_it_is_alone(shape, request_):
    assert farthest_extra_miss(reshaped(**shape), request_) < 0.02


@needs_data
@pytest.mark.parametrize("name", sweep(REAL, 1))
def test_so_it_is_on_real_characters(name):
    assert farthest_extra_miss(load_character(DATA / "characters" / name), "facepalm") < 0.02


def test_the_tools_clip_keeps_its_goals_for_any_character(tmp_path):
    (tmp_path / "hero.glb").write_bytes(character(size=0.7, head=1.4).to_bytes())
    workspace = Workspace(tmp_path)
    line = SETTINGS["walking"].format("hand on heart")
    result = TOOLS["perform_line"].call(workspace, {"line": line, "character": "hero.glb"})
    rig = workspace.character("hero.glb").rig
    clips = [
        on_rig(workspace.recall(result.to_json()["clip_id"]), rig),
        on_rig(library_move("hand on heart", LIBRARY).document, rig),
    ]
    in_line, alone = (
        miss(goal, clip, slice(round(goal.start * 30), round(goal.end * 30))).max()
        for clip in clips
        for goal in clip.goals
        if goal.effector.kind == "hand"
    )
    assert in_line < alone + 0.02


@pytest.mark.parametrize("name", sweep(["play-flute", "dig", "sweep"], 1))
def test_a_long_prop_keeps_its_aim_in_a_line(name):
    line = performed(f"Well now, my friend, [gesture: {name}] look at this and tell me.")
    assert not score(line.clip).findings
