"""The built-in tasks' expectations judge the action, not one clip."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from kinesic.evals.suites import SKILLS, clip_suites, load_suite
from kinesic.motion import convert, parse, score
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.intent import check_expectations, parse_expectations
from kinesic.motion.library import Library, edits
from kinesic.prompts import VARIANTS, render_part, render_prompt
from support.clips import anatomical, document
from support.data import ROOT
from support.solutions import solution, tasks_of, unmet
from support.sweeps import sweep, thorough

TASKS = tasks_of(*clip_suites())

# A hard task takes a second to solve. benchmarks/judge.py retimes them all.
HARD = [key for key in TASKS if key.startswith("hard/")]
EASY = [key for key in TASKS if key not in HARD]
retimed_tasks = pytest.mark.parametrize("key", sweep(EASY, 2) + sweep(HARD[:8], 0))


@cache
def expectations(key):
    return parse_expectations(TASKS[key].expect)


def passes(key, clip):
    """Say whether a clip meets a task's own expectations, whatever the rest of the judge says."""
    return all(check_expectations(clip, [each])[0].met for each in expectations(key))


def frozen(clip, frame):
    frames = [frame] * clip.frames
    return replace(clip, rotations=clip.rotations[frames], root=clip.root[frames], contacts=None)


def test_the_suites_hold_what_is_promised():
    study, repeats, npc = (load_suite(name).tasks for name in ("study", "repeats", "npc"))
    assert [task.id for task in study] == [str(number) for number in range(1, 41)]
    assert [task.id for task in repeats] == ["walk", "kneel", "sit", "point", "wave"]
    assert len(npc) == 40
    assert [task.tags[0] for task in load_suite("hard").tasks] == list(SKILLS) * 16
    contact_or_count = re.compile(r"^(?!never|always).*((hands?|index) near |\d times)")
    assert sum(any(map(contact_or_count.search, task.expect)) for task in npc) == 20


def test_each_task_has_tags_and_is_sided_if_it_names_a_side():
    for key, task in TASKS.items():
        assert task.tags, key
        assert task.sided == bool(re.search(r"\b(left|right)\b", task.request)), key


@cache
def still_clips():
    standing = document(head__bend=0).clip()
    identity = np.broadcast_to([0.0, 0.0, 0.0, 1.0], standing.rotations.shape)
    return standing, replace(standing, rotations=identity)


@pytest.mark.parametrize("key", sweep(EASY, 4) + sweep(HARD, 0))
def test_the_reference_is_plausible_and_passes_and_still_poses_fail(key):
    result, clip = score(solution(key)), solution(key).clip()
    assert result.plausible, result.findings
    assert not unmet(clip, TASKS[key])
    held = [frozen(clip, frame) for frame in (clip.frames // 3, clip.frames // 2, -1)]
    assert [passes(key, still) for still in (*still_clips(), *held)] == [False] * 5


@retimed_tasks
def test_the_reference_passes_slower(key):
    assert not unmet(parse(edits.retimed(solution(key).data, 0.6)).clip(), TASKS[key])


@retimed_tasks
def test_the_reference_passes_faster_and_mirrored_unless_a_side_is_named(key):
    faster = edits.retimed(solution(key).data, 1.6)
    mirrored = parse(edits.mirrored(faster)).clip()
    if TASKS[key].sided:
        assert not passes(key, mirrored)
    assert not unmet(parse(faster).clip() if TASKS[key].sided else mirrored, TASKS[key])


@pytest.mark.parametrize(
    "key", sweep(["study/4", "study/10", "npc/scratch-head", "npc/tap-wrist-twice"], 1)
)
def test_what_a_finger_does_passes_in_a_format_without_fingers(key):
    assert not unmet(convert(solution(key), "full-deg").clip(), TASKS[key])


@pytest.mark.parametrize("key", sweep(EASY, 1) + sweep(HARD[:8], 0))
def test_nine_in_ten_of_the_suites_other_references_fail(key):
    suite = key.partition("/")[0]
    others = [other for other in TASKS if other.startswith(f"{suite}/") and other != key]
    if suite == "hard":  # Too many for every pair: the likeliest are those of the same skill.
        others = [other for other in others if TASKS[other].tags[0] == TASKS[key].tags[0]][:10]
    alike = [other for other in others if passes(key, solution(other).clip())]
    accepted = [other for other in alike if not unmet(solution(other).clip(), TASKS[key])]
    assert len(accepted) <= 0.1 * len(others), accepted


@pytest.mark.parametrize(
    ("task", "gesture", "count"),
    [
        ("nod-twice", "nod", 1),
        ("nod-twice", "nod", 3),
        ("shake-head-three-times", "shake-head", 1),
        ("shake-head-three-times", "shake-head", 4),
        ("clap-three-times", "clap", 2),
        ("clap-three-times", "clap", 4),
        ("bow-twice", "bow", 1),
        ("bow-twice", "bow", 3),
        ("jump-twice", "jump", 1),
        ("jump-twice", "jump", 3),
    ],
)
def test_the_wrong_count_fails(task, gesture, count):
    assert not passes(f"npc/{task}", Library()[gesture].perform(count=count).clip())


@cache
def shown_to_models():
    """Return the text of every prompt file, and of every prompt as it is rendered."""
    folder = ROOT / "prompts"
    files = [*folder.glob("examples/*.json"), *folder.glob("templates/**/*.jinja")]
    return "\n".join(
        [
            *(path.read_text(encoding="utf-8") for path in files),
            *(render_prompt("", name, variant).system for name in FORMATS for variant in VARIANTS),
            render_part("expectations"),
        ]
    )


def objects_in(text):
    """Return each different JSON object in a text, nested ones too."""
    found = {}
    for brace in re.finditer(r'\{\s*"', text):
        with suppress(json.JSONDecodeError):
            value, _ = json.JSONDecoder().raw_decode(text, brace.start())
            found[json.dumps(value)] = value
    return list(found.values())


def test_no_clip_or_goal_in_a_prompt_solves_a_task():
    objects = objects_in(shown_to_models())
    clips = [found for found in objects if "tracks" in found or "animationName" in found]
    goals = [
        anatomical(g["end"] + 1, [g], head__bend=0)
        for g in objects
        if "part" in g and "on" not in g and "prop" not in json.dumps(g)
    ]
    assert len(clips) >= len(FORMATS)
    assert goals
    for data in sweep(clips + goals, 2):
        clip = parse(data).clip()
        assert [key for key in TASKS if passes(key, clip)] == [], data


def test_no_expectation_is_in_a_prompt():
    shown = " ".join(shown_to_models().lower().split())
    lines = [line for task in TASKS.values() for line in task.expect]
    assert [way for line in lines for way in line.lower().split(" or ") if way in shown] == []


@thorough
def test_19_in_20_tasks_pass_on_a_solution_written_from_the_request_alone():
    second = {key: found for key in TASKS if (found := solution(key, "second"))}
    failed = {key: why for key in second if (why := unmet(second[key].clip(), TASKS[key]))}
    assert len(second) >= 85
    assert len(failed) <= 0.05 * len(second), failed
