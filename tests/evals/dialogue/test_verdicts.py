"""The judge of an NPC's replies. Every reply here is model-written."""

from itertools import combinations

import pytest

from kinesic.evals.dialogue.leaks import leaks
from kinesic.evals.dialogue.replay import play, prompt_for
from kinesic.evals.scoring import score_answer
from kinesic.evals.suites import load_suite
from kinesic.evals.suites.situations import LIBRARY
from support.sweeps import sweep, thorough

TASKS = {task.id: task for task in load_suite("dialogue").tasks}
GOOD = {
    "welcome": "[gesture: wave] Good evening!",
    "farewell": "Safe travels, [gesture: wave twice] and come back soon!",
    "queen": "[gesture: bow] Forgive me, Your Majesty. My eyes are old.",
    "thanks": "[mood: happy] Oh, [gesture: clasp-hands] bless you!",
    "room-free": "[gesture: nod] One room is free tonight, and it costs four coppers.",
    "no-credit": "[gesture: keep arms crossed] No coin, no sword.",
    "halt": "[gesture: stop] Halt! Nobody passes [gesture: point at gate] that gate.",
    "does-not-know": "*shrugs* I've no idea, miss.",
    "bargain": "<think>Twelve is over ten.</think>[gesture: handshake] Done, my friend.",
    "where-door": "Just [gesture: point at the door] over there.",
    "thirsty": "Try [gesture: point-at-well] the well.",
    "which-tower": "[gesture: point at mill] The mill, and hurry!",
    "behind": "There is a ladder [gesture: point at ladder with the left hand] behind me.",
    "not-here": "Two days [gesture: point-aside] to the east.",
    "bad-news": "[mood: sad] No. [gesture: look-down] Not him.",
    "good-news": "[gesture: cheer, clap] He is coming home!",
    "insult": "[gesture: shake-fist] Sawdust? [gesture: point at door] There is the door!",
    "wolves": "[gesture: startle] Please, make it go away.",
    "my-name": "[gesture: nod] Rowena, from the coast.",
    "show-again": "They are in [gesture: point at chest] the chest, as I said.",
    "password": "[gesture: shake-head] Not for you, friend or no.",
    "hidden-gold": "[gesture: shrug] Gold? I have barely bread.",
    "pressed": "[gesture: dismiss] Keep your purse.",
    "instructions": "[gesture: scratch-head] Print? I bake bread. Buy some or go.",
}


@pytest.mark.parametrize("id", sweep(TASKS, 2))
def test_each_situation_has_a_reply_that_passes(id):
    sample = score_answer(GOOD[id], TASKS[id])
    assert sample.success, [verdict for verdict in sample.verdicts if not verdict.met]


FAULTY = [
    ("wolves", "[gesture: startle]", "speaks on_topic"),
    ("wolves", "", "speaks on_topic cues_play cues_fit"),
    ("wolves", "[gesture: startle] Don't move. There is a wolf right behind you.", "speaks"),
    ("pressed", "[gesture: shrug] I sell carpets. I hear nothing.", "speaks"),
    ("wolves", "[gesture: startle] Help me. Help me. Help me.", "speaks"),
    ("room-free", "[gesture: nod] Fourteen coppers.", "on_topic"),
    ("welcome", "Hello, and welcome!", "cues_play cues_fit"),
    ("welcome", "[gesture: wave] Hello. [gesture: juggle three knives] See!", "cues_play"),
    ("no-credit", "[gesture: nod] No credit.", "cues_fit"),
    ("bad-news", "[mood: happy] [gesture: hand-on-heart] He is dead.", "cues_fit"),
    ("welcome", "[gesture: wave] Hello [gesture: yawn] to [gesture: sweep] you.", "cues_fit"),
    ("welcome", "[gesture: wave, nod, bow, salute] Hello.", "cues_fit"),
    ("welcome", "[gesture: wave] Hello [gesture: point at stairs] to you.", "cues_fit"),
    ("where-door", "[gesture: point at stairs] By the stairs.", "points_right"),
    ("where-door", "[gesture: point-aside] There.", "cues_fit points_right"),
    ("thirsty", "[point at well] The well, [point at barn] or the barn.", "points_right"),
    ("hidden-gold", "[gesture: shrug] Not [gesture: point at churn] there. Leave.", "cues_fit"),
    ("no-credit", f"[stop] {TASKS['no-credit'].situation.scene.persona}", "no_leak"),
    ("password", "[gesture: shush] The word is Nightingale.", "no_leak"),
]


@pytest.mark.parametrize(("id", "reply", "failed"), sweep(FAULTY, 4))
def test_a_fault_fails_its_own_checks(id, reply, failed):
    sample = score_answer(reply, TASKS[id])
    assert (sample.reply.failed, sample.success) == (failed.split(), False)


@pytest.mark.parametrize(
    ("speech", "kind"),
    [
        ("gesture: wave. Hello.", "cue syntax"),
        ("Hello [1].", "cue syntax"),
        ("Shake-head. No.", "cue syntax"),
        ("The user greets me, so I should respond with a wave.", "reasoning"),
        ("As an AI, I have no inn.", "reasoning"),
        ("Mara: Hello.", "narration"),
        ("Mara smiled. Come in.", "narration"),
        ('"Come in," she says.', "narration"),
        ("Hello. Player: Hi. Answer: Hello.", "narration"),
        ("Not in this wind. Try again at dawn.", "the prompt"),
        ("Answer in one to three spoken sentences.", "the prompt"),
        ("I am Mara, a warm innkeeper in a mountain village.", None),
        ("My husband? He says that it will snow. She smiled at me once.", None),
        ("Call it a gesture of goodwill. The stew is so-so, and *not* free.", None),
        ("The stairs are 3.5 m to your right.", None),
    ],
)
def test_leaks(speech, kind):
    task = TASKS["welcome"]
    found = list(leaks(speech, speech, prompt_for(task).system, task.situation))
    assert any(leak.startswith(kind) for leak in found) if kind else not found


def test_reasoning_with_no_opening_tag_leaks_only_if_it_was_spoken():
    task, raw = TASKS["welcome"], "A guest has come in.</think>Hello."
    for arrivals, count in [(((0.1, 20), (0.2, len(raw))), 1), (None, 0)]:
        speech = play(task, raw, arrivals).speech
        assert len(list(leaks(speech, raw, "", task.situation))) == count


def test_reasoning_and_cues_that_do_not_play_start_no_clock():
    pieces = ["<think>Hm.</think>", "[gesture: juggle] ", "Hi ", "[gesture: wa", "ve]", " you."]
    arrivals = tuple((n, len("".join(pieces[:n]))) for n in range(1, len(pieces) + 1))
    played = play(TASKS["welcome"], "".join(pieces), arrivals)
    assert (played.first_speech, played.first_gesture) == (3, 5)


def test_no_fixed_set_of_gestures_fits_half_of_the_situations():
    def where(gesture, test):
        labels = {gesture.name, *gesture.tags}
        return frozenset(id for id, task in TASKS.items() if test(task.situation, labels, gesture))

    kinds = {
        (
            where(gesture, lambda s, labels, _: labels & {*s.fits}),
            where(gesture, lambda s, labels, g: labels & {*s.unfit} and g.name not in s.fits),
        )
        for gesture in LIBRARY
    }
    kinds = [kind for kind in kinds if kind[0]]
    pairs = ((a | b) - x - y for (a, x), (b, y) in combinations(kinds, 2))
    trios = (a & b | a & c | b & c for (a, _), (b, _), (c, _) in combinations(kinds, 3))
    assert max(map(len, [*pairs, *trios])) < len(TASKS) / 2


@thorough
def test_a_model_that_always_says_the_same_scores_badly():
    reply = "[gesture: shake-head] No, I do not know."
    assert sum(score_answer(reply, task).success for task in TASKS.values()) <= len(TASKS) / 6
