import asyncio
import json
import random
import time

import numpy as np
import pytest

from kinesic.agents.npc import (
    Actor,
    Done,
    Gesture,
    Interrupted,
    Motion,
    Npc,
    Playback,
    Speech,
)
from kinesic.motion import KinesicError, score
from kinesic.motion.blending import follow_on
from kinesic.motion.intent.measures import Measures
from kinesic.motion.library import Library
from kinesic.motion.scoring import findings_of
from support.acting import Clock, gather, of
from support.clips import document
from support.model_streams import Stream
from support.sweeps import thorough

THINGS = {"door": [3, 1.2, 1], "old well": [-2, 0.3, 2]}


def test_a_gesture_is_tied_to_its_word_and_the_text_has_no_cue():
    line = "Well, as I was saying, [gesture: nod] yes indeed."
    estimated = Actor().perform_line(line)
    assert estimated.text == "Well, as I was saying, yes indeed."
    (nod,) = estimated.gestures
    assert (nod.name, nod.word, nod.source) == ("nod", 5, "library")
    assert nod.stroke == pytest.approx(estimated.word_times[5], abs=0.02)
    given = Actor().perform_line(line, word_times=[0, 1, 2, 3, 4, 5, 6])
    assert given.gestures[0].start < given.gestures[0].stroke == 5.0
    assert score(given.clip, nod.expect).intent_met


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Hello! I don't know, really.", ["wave"]),
        (
            "No, that is not for sale. Thank you all the same, friend.",
            ["shake-head", "hand-on-heart"],
        ),
        ("You will find it beyond the old well.", ["point at old well"]),
        ("Who sent you here at this hour?", ["open-hands"]),
        ("Hm-mm", ["think"]),
        ("Apples.", []),
    ],
)
def test_text_with_no_cues_gets_gestures_that_suit_it(line, names):
    gestures = Actor(things=THINGS).perform_line(line).gestures
    assert [gesture.name for gesture in gestures][: max(len(names), 1)] == names
    assert all(gesture.source == "automatic" for gesture in gestures)


@pytest.mark.parametrize("before", ["", "[gesture: sit down]", "[gesture: turn right]"])
def test_a_thing_is_pointed_at_from_wherever_the_body_is(before):
    actor = Actor(things=THINGS)
    actor.perform_line(f"{before} Well.")
    clip = actor.perform_line("[gesture: point at the old well] There.").clip
    assert score(clip, ["arm points at [-2, 0.3, 2] within 10 deg for 0.5 s"]).intent_met


def test_a_first_line_is_the_same_however_long_ago_its_actor_was_made():
    early = Actor()
    time.sleep(0.1)
    first, second = (actor.perform_line("Well met.").clip for actor in (early, Actor()))
    assert np.array_equal(first.rotations, second.rotations)


def test_posture_lasts_between_turns_and_the_body_stands_up_when_it_must():
    actor = Actor()
    actor.perform_line("[gesture: sit down] Phew.")
    seated = actor.perform_line("[gesture: sit down] [gesture: wave] Still here.")
    assert [gesture.name for gesture in seated.gestures] == ["wave"]
    assert seated.clip.root[:, 1].max() < 0.7
    assert [g.name for g in actor.perform_line("[gesture: jump] Hup!").gestures] == [
        "stand-up",
        "jump",
    ]
    assert actor.posture == "standing"


def test_gaps_are_filled_by_idling_and_then_by_listening():
    async def converse():
        actor = Actor(clock=(clock := Clock()))
        await actor.begin()
        clock.time = 10.0
        assert of(Interrupted, await actor.interrupt()) == []
        return actor.clip(0, 10), actor.clip(10, 20)

    idle, listening = asyncio.run(converse())
    assert findings_of(idle) == ()
    nodding = [np.abs(np.diff(Measures(c).angle("head.bend"))).mean() for c in (idle, listening)]
    assert 0 < 1.5 * nodding[0] < nodding[1]


@pytest.mark.parametrize(
    "bad",
    [{"things": {"door": [1, 2]}}, {"things": {"door": [1, 2, float("nan")]}}, {"deadline": -1}],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(KinesicError):
        Actor(**bad)


@pytest.mark.parametrize("model", ["gpt-6-sol", "gpt-5.6-sol", "claude-sonnet-5-6"])
def test_one_streamed_call_gives_speech_and_gestures_and_memory_keeps_what_was_heard(serve, model):
    pieces = ["[ges", "ture: wave] Hel", "lo there, ", "and welcome to my humble shop."]
    server = serve([Stream(pieces), "Yes.", "No."])

    async def converse():
        npc = Npc("A baker.", model, actor=Actor(clock=(clock := Clock()), things=THINGS), memory=1)
        first = await gather(npc.reply("Hi"))
        clock.time = 0.6
        second = await gather(npc.reply("Bread?"))
        clock.time = 20.0
        await gather(npc.reply("Cake?"))
        return first, second

    first, second = asyncio.run(converse())
    assert [speech.text for speech in of(Speech, first)] == ["Hel", *pieces[2:]]
    assert [gesture.name for gesture in of(Gesture, first)] == ["wave"]
    assert second[0].spoken == "Hello there,"
    _, asked, last = ([turn.text for turn in request.messages] for request in server.requests)
    assert asked[-3:] == ["Hi", "[gesture: wave] Hello there, (interrupted)", "Bread?"]
    assert "Hi" not in last
    assert "A baker." in json.dumps(server.requests[0].body)


def test_speech_has_the_place_and_time_of_each_word_that_begins_in_it():
    line = ["😀 Hel", "lo ", "旅人。 yes"]
    *events, done = asyncio.run(gather(Actor(clock=Clock()).perform(line)))
    words = [(e.text[offset], time) for e in of(Speech, events) for offset, time in e.words]
    assert words == list(zip("😀H旅人y", done.word_times, strict=True))


def test_of_lines_begun_at_once_only_the_last_plays_on():
    go_on = asyncio.Event()

    async def line():
        yield "Hello "
        await go_on.wait()

    async def converse():
        actor = Actor(clock=Clock())
        await anext(first := actor.perform(line()))
        lines = [first, *(actor.perform(line()) for _ in range(3))]
        readers = [asyncio.create_task(gather(events)) for events in lines]
        async with asyncio.timeout(60):
            while sum(reader.done() for reader in readers) < 3:
                await asyncio.sleep(0.01)
        go_on.set()
        return [event for events in await asyncio.gather(*readers) for event in events]

    assert len(of(Done, asyncio.run(converse()))) == 1


def test_the_past_is_forgotten_and_listening_again_costs_nothing():
    async def converse():
        actor = Actor(clock=(clock := Clock()), history=5)
        await gather(actor.perform("[gesture: bow] Hello."))
        remembered = actor.clip(0, 2)
        clock.time = 10.0
        assert of(Motion, await actor.interrupt())
        clock.time = 20.0
        assert await actor.interrupt() == []
        await gather(actor.perform("Yes."))
        return remembered, actor.clip(0, 2)

    bends = [np.ptp(Measures(clip).angle("spine.bend")) for clip in asyncio.run(converse())]
    assert bends[0] > 20 > 1 > bends[1]


def test_half_a_character_does_not_end_a_conversation(serve):
    server = serve(["Half \ud83d there.", "Yes."])
    npc = Npc("Cut \ud83d", "gpt-6-sol")
    assert [npc.reply_whole("Hi \ud83d").text for _ in "12"] == ["Half  there.", "Yes."]
    assert server.requests[1].messages[-1].text == "Hi "


def test_offline_says_that_it_is_scripted_and_does_as_it_is_asked():
    npc = Npc()
    assert "scripted" in npc.reply_whole("Hello").text
    assert [gesture.name for gesture in npc.reply_whole("Could you bow?").gestures] == ["bow"]


@thorough
def test_fifty_turns_with_interruptions_make_one_sound_motion():
    rng, playback, clock = random.Random(6), Playback(), Clock()
    names = [gesture.name for gesture in Library([]) if "idle" not in gesture.tags]
    rng.shuffle(names)
    names += [
        "point at door",
        "sit down",
        "look at old well",
        "clap",
        "wave with the left hand",
        "think",
        "stand up",
    ]
    lines = [
        f"[gesture: {a}] So you see, my friend, it [gesture: {b}] went like this."
        for a, b in zip(names[::2], names[1::2], strict=False)
    ]
    lines += ["Hello. That was a long way to come, was it not?"] * (50 - len(lines))

    async def converse():
        actor, gestures = Actor(things=THINGS, clock=clock), []
        for turn, line in enumerate(lines):
            # Spoken slowly, a line's two gestures are each seen alone.
            slowly = [0, 1, 2, 3, 4, 5, 6.5] if turn % 4 else []
            events = await gather(actor.perform(line, word_times=slowly))
            end = of(Done, events)[0].end
            if turn % 3 == 1:
                clock.time = rng.uniform(clock.time + 0.2, end)
                events += await actor.interrupt()
            clock.time = (
                rng.uniform(clock.time + 0.2, end)
                if turn % 7 == 5
                else max(clock.time, end * (turn % 3 != 1)) + rng.random()
            )
            for event in events:
                playback.add(event)
                if isinstance(event, Gesture):
                    gestures.append(event)
                elif isinstance(event, Interrupted):
                    cuts.append(event.time)
                    gestures = [g for g in gestures if g.start < event.time]
            assert of(Motion, events)
        return gestures

    cuts = []
    gestures = asyncio.run(converse())
    whole_gestures = [
        g
        for g in gestures
        if playback.pose(g.start)[1][1] > 0.3  # Expectations are for an upright body.
        and not any(g.start - 0.7 < cut < g.end for cut in cuts)
        and not any(
            o is not g and o.start < g.end - 0.01 and g.start < o.end - 0.01 for o in gestures
        )
    ]
    motion = playback.clip(0, clock.time + 5)
    unwanted = ("pop", "speed", "foot_slide", "joint_limit")
    assert [f.message for f in findings_of(motion) if f.kind in unwanted] == []
    assert len(lines) >= 50
    assert len(whole_gestures) > 35
    origin, missed = document().clip(), []
    for gesture in whole_gestures:
        # One who sits leans as they please, so the spine's own angle says nothing then.
        stands = playback.pose(gesture.start)[1][1] > 0.7
        expect = [line for line in gesture.expect if stands or "spine" not in line]
        judged = score(follow_on(origin, playback.clip(gesture.start, gesture.end)), expect)
        missed += [(gesture.name, v.expectation, v.detail) for v in judged.verdicts if not v.met]
    assert not missed, "\n".join(map(str, missed))


@pytest.mark.parametrize(
    ("cue", "played"),
    [
        ("nod, hands-on-heart", "nod, then hand-on-heart"),
        ("pick up basket, offer", "pick-up, then offer"),
    ],
)
def test_a_cue_that_lists_gestures_plays_them_in_turn(cue, played):
    (gesture,) = Actor().perform_line(f"I am [gesture: {cue}] so very sorry.").gestures
    assert (gesture.name, gesture.source) == (played, "library")


def test_a_clock_that_is_set_back_stops_no_gesture():
    async def converse():
        actor = Actor(clock=Clock())
        actor.set_time(500)
        await gather(actor.perform("[gesture: sit down] So."))
        actor.set_time(530)
        await gather(actor.perform("[gesture: nod] Yes."))
        actor.set_time(3)
        return await gather(actor.perform("Well, [gesture: wave] hello.")), actor.clip(3, 6)

    events, clip = asyncio.run(converse())
    assert [(gesture.name, gesture.start < 4) for gesture in of(Gesture, events)] == [
        ("wave", True)
    ]
    assert score(clip, ["right_hand above shoulder"]).intent_met
    assert clip.root[:, 1].max() < 0.7


def test_phrases_that_come_long_before_their_time_share_one_motion(monkeypatch):
    monkeypatch.setattr("kinesic.agents.npc.director._GATHERS", 600.0)

    async def sentences():
        yield "It is a long story, my friend, and the night is short. "
        for _ in range(8):
            await asyncio.sleep(0.05)
            yield "The river rose. "

    events = asyncio.run(gather(Actor(clock=Clock()).perform(sentences())))
    # The idle, the first word, the first phrase, and all the rest.
    assert len(of(Motion, events)) <= 4


def test_a_phrase_gets_its_motion_though_the_text_stalls_after_it():
    async def play():
        moved = asyncio.Event()

        async def stalling():
            yield "It is a long story, my friend, and the night is short. "
            await asyncio.sleep(0.1)
            yield "Many years ago the river rose, and [gesture: shrug] took "
            await moved.wait()

        cued = False
        async for event in Actor(clock=Clock()).perform(stalling()):
            cued = cued or (isinstance(event, Gesture) and event.name == "shrug")
            if cued and isinstance(event, Motion):
                moved.set()
        return cued

    assert asyncio.run(asyncio.wait_for(play(), 120))
