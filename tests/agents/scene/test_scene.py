import asyncio
import json

import numpy as np
import pytest

from kinesic.agents import Animator
from kinesic.agents.models import Answer
from kinesic.agents.npc import Actor, Gesture, Grab, Motion, Npc, Speech
from kinesic.agents.scene import Scene
from kinesic.motion import KinesicError
from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FORWARD, unit
from kinesic.motion.body.bones import BODY_BONES, BONE
from support.acting import Clock, Writer, gather, of, reshaped
from support.clips import NOD


class Echo:
    """A stand-in for a model, which keeps what it is asked."""

    name = "echo"

    def __init__(self):
        self.asked = []

    async def ask_async(self, question):
        self.asked.append([message.text for message in question.messages[1:]])
        return Answer(f"You said {question.request}")

    ask = None


async def tavern(model="offline"):
    clock = Clock()
    clock.time = 50.0
    scene = Scene(model, clock=clock)
    await scene.place("player", (0, 1.6, 2))
    await scene.add("Mara", place=(-1, 0, 0), facing=30, seed=1, style={"gaze": 3})
    await scene.add("Bram", place=(1, 0, 0), facing=-30, seed=2, style={"gaze": 3})
    return scene, clock


async def after(scene, clock, seconds):
    scene._noticing.update()
    await scene._noticing._task
    clock.time += seconds


def off_target(scene, name, point):
    """Return the degrees by which an actor's eyes mostly miss a point in the last seconds."""
    world = scene.npcs[name].actor.clip(scene.now() - 2.5, scene.now()).world
    eye = BONE["leftEye"]
    gaze, way = rot.rotate(world.rotations[:, eye], FORWARD), unit(point - world.positions[:, eye])
    return np.median(np.degrees(np.arccos((gaze * way).sum(axis=1))))


def apart(one, other):
    return np.degrees(rot.angle_between(one.rotations, other.rotations))[:, :BODY_BONES].max(axis=1)


def test_listeners_turn_to_whoever_speaks_and_back_to_a_player_who_moves():
    async def run():
        scene, clock = await tavern()
        events = []
        scene.subscribe(lambda name, event: events.append((name, type(event))))
        await scene.say(
            "Mara", "So it is, and so it is, and so it was, and so it will be.", to="Bram"
        )
        await after(scene, clock, 3)
        assert {("Mara", Speech), ("Bram", Motion)} <= set(events)
        assert (
            off_target(scene, "Bram", (-1, 1.63, 0)) < 12 > off_target(scene, "Mara", (1, 1.63, 0))
        )
        clock.time += 5
        await scene.place("player", (2.5, 1.6, 1.5))
        await scene.say("Bram", "Is it so, and was it so, and will it be so?")
        await after(scene, clock, 3)
        assert (
            off_target(scene, "Bram", (2.5, 1.6, 1.5))
            < 12
            > off_target(scene, "Mara", (1, 1.63, 0))
        )
        await scene.aclose()
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(run())


def test_a_thing_that_moves_is_fetched_where_it_now_is_and_stays_where_it_is_put():
    async def run():
        scene, clock = await tavern()
        await scene.place("mug", (-1, 0.9, 3), size=(0.08, 0.1, 0.08), use="hold")
        grabs = []
        scene.subscribe(lambda _, event: isinstance(event, Grab) and grabs.append(event))
        await scene.do("Mara", "pick up mug and put mug at -2, 0.9, 0")
        await after(scene, clock, 0.5)
        await scene.place("mug", (-2.5, 0.9, 3))
        await after(scene, clock, 0)
        grab = grabs[-1]
        hand = scene.npcs["Mara"].actor.clip(grab.time, grab.time).world.positions[0]
        assert hand[BONE[grab.hand + "Hand"]] == pytest.approx((-2.5, 0.9, 3), abs=0.15)
        await after(scene, clock, 30)
        assert scene.things["mug"].place == pytest.approx((-2, 0.9, 0), abs=0.03)
        await scene.aclose()

    asyncio.run(run())


def test_a_line_that_waits_to_interrupt_does_not_overtake_a_later_one():
    async def run():
        scene, _ = await tavern()
        await scene.say("Mara", "The first.")
        await asyncio.gather(scene.say("Mara", "The second."), scene.say("Mara", "The third."))
        await scene.aclose()
        return scene.npcs["Mara"].actor.turn

    turn = asyncio.run(run())
    assert (turn.transcript.text, turn.cut_at) == ("The third.", None)


def test_actors_remember_what_they_overheard_within_earshot():
    async def run():
        scene, _ = await tavern(model := Echo())
        await scene.add("Far", place=(40, 0, 0))
        await scene.tell("Mara", "ale")
        await scene.tell("Bram", "rum")
        await scene.tell("Far", "tea")
        await scene.tell("Mara", "no rum", speaker="Bram")
        await scene.aclose()
        return model.asked

    _, bram, far, mara = asyncio.run(run())
    assert bram == ["(The player said: ale)\n(Mara said: You said ale)\nrum"]
    assert far == ["tea"] and mara[-1].endswith("Bram says: no rum")


@pytest.mark.parametrize("moment", [0.6, 1.6, 20.0], ids=["standing up", "sitting down", "seated"])
def test_a_loaded_scene_goes_on_with_no_jump(moment):
    async def run():
        scene, clock = await tavern()
        await scene.say("Mara", "[gesture: sit down] So. [mood: sad] Well.")
        await scene.say(
            "Bram", "[gesture: keep your arms crossed] So [gesture: walk] it is.", to="Mara"
        )
        await after(scene, clock, moment)
        save = json.loads(json.dumps(await scene.save()))
        loaded = Scene(clock=Clock())
        await loaded.load(save)
        now = scene.now()
        assert loaded.now() == now and loaded.things == scene.things
        for name in scene.npcs:
            was, goes_on = (each.npcs[name].actor.clip(now, now + 3) for each in (scene, loaded))
            assert (apart(was, goes_on)[:2] < (0.01, 5)).all()
            assert np.abs(was.root - goes_on.root)[:2].max() < 0.01
            assert np.abs(np.diff(goes_on.root, 2, axis=0)).max() < 0.012
            if moment > 10:
                assert (
                    apart(was, goes_on)[:10].max() < 12
                    and np.abs(was.root - goes_on.root).max() < 0.1
                )
        assert loaded.npcs["Mara"].actor.seated == (moment > 1)
        assert loaded.npcs["Mara"].actor.posture == ("seated" if moment > 1 else "standing")
        await asyncio.gather(scene.aclose(), loaded.aclose())

    asyncio.run(run())


def test_a_thing_that_was_held_in_a_save_has_its_size_and_can_be_taken_away():
    async def run():
        scene, clock = await tavern()
        await scene.place("crate", (-0.7, 0.9, 0.6), size=(0.35, 0.25, 0.3), use="hold")
        await scene.do("Mara", "pick up crate")
        await after(scene, clock, 10)
        loaded = Scene(clock=(clock := Clock()))
        await loaded.load(await scene.save())
        now, mara = scene.now(), loaded.npcs["Mara"].actor
        was, goes_on = (each.npcs["Mara"].actor.clip(now + 2, now + 3) for each in (scene, loaded))
        assert [(p.size, p.both) for p in goes_on.props] == [(was.props[0].size, True)]
        await loaded.remove("crate")
        await after(loaded, clock, 1)
        assert not mara.holding()
        await asyncio.gather(scene.aclose(), loaded.aclose())

    asyncio.run(run())


def test_a_save_that_is_refused_leaves_the_scene_as_it_was():
    async def run():
        scene, _ = await tavern()
        await scene.place("mug", (0, 0.9, 1))
        await scene.look("Bram", "Mara")
        await scene.look("Mara", "Bram")
        save = await scene.save()
        save["actors"]["Mara"]["mood"] = "qwzx"
        other = Scene(clock=Clock())
        await other.place("player", (3, 1.6, 3))
        await other.place("door", (0, 1, 5))
        before = await other.save()
        with pytest.raises(KinesicError, match="no mood"):
            await other.load(save)
        assert await other.save() == before
        await asyncio.gather(scene.aclose(), other.aclose())

    asyncio.run(run())


def test_an_npc_moves_to_another_with_its_memory_mood_and_invented_gestures():
    async def run():
        writer, model, clock = Writer(NOD), Echo(), Clock()
        actor = Actor(animator=Animator(writer), clock=clock, deadline=60, mood="shy", seed=5)
        old = Npc("A guard.", model, actor=actor, tools=[{"name": "open_gate"}])
        await gather(old.reply("[gesture: qwzx] one two three four five six"))
        clock.time = 1.0
        new = Npc("Nobody.", model)
        await new.load(json.loads(json.dumps(await old.save())))
        assert (new.persona, new.actor.mood, new.actor.seed) == ("A guard.", "shy", 5)
        assert list(new.tools.specs) == ["open_gate"]
        events = await gather(new.reply("[gesture: qwzx] again"))
        assert model.asked[-1][1] == "You said [gesture: qwzx] one two (interrupted)"
        assert of(Gesture, events)[0].source == "remembered" and writer.asked == 1

    asyncio.run(run())


def test_a_save_stands_on_the_floor_on_another_character():
    async def run():
        small = Npc(actor=Actor(character=reshaped(size=0.6)))
        await small.load(await Npc(actor=Actor(place=(2, 0, 1))).save())
        return small.actor.clip(3, 4)

    clip = asyncio.run(run())
    assert np.abs(clip.underside.foot_heights).max() < 0.01
    assert clip.root[0, ::2] == pytest.approx((2, 1), abs=0.1)


def test_wrong_calls_say_what_is_right_and_change_nothing():
    async def run():
        scene, _ = await tavern()
        for call, message in (
            (lambda: scene.tell("Marra", "Hi"), 'Did you mean "Mara"'),
            (lambda: scene.say("Mara", "Hi", to="Mara"), "itself"),
            (lambda: scene.add("mara"), "unused name"),
            (lambda: scene.place("Mara", (0, 0, 0)), 'legs "game"'),
            (lambda: scene.place("mug", (0, 0, 0), use="drink"), "no use"),
            (lambda: scene.set("Mara", mood="happy", style="loud"), "no style"),
        ):
            with pytest.raises(KinesicError, match=message):
                await call()
        assert (list(scene.things), scene.npcs["Mara"].actor.mood) == (["player"], "neutral")
        await scene.aclose()

    asyncio.run(run())


def test_the_clock_can_be_paused_and_slowed():
    scene = Scene(clock=(clock := Clock()))
    for speed, now in ((0, 0), (0.5, 1), (1, 3)):
        scene.set_clock(speed=speed)
        clock.time += 2
        assert scene.now() == now


def test_an_actor_that_is_placed_with_no_facing_keeps_its_own():
    async def run():
        scene = Scene(clock=Clock())
        mara = (await scene.add("Mara", legs="game", facing=90)).actor
        await scene.place("Mara", (2, 0, 0))
        ahead = rot.rotate(mara.clip(1, 1).body.facing[0], FORWARD)
        assert ahead == pytest.approx([1, 0, 0], abs=0.2)
        await scene.aclose()

    asyncio.run(run())


def test_an_actor_that_is_taken_out_moves_nothing_that_it_was_about_to():
    async def run():
        scene, clock = await tavern()
        await scene.place("mug", (-0.8, 0.9, 0.6), size=(0.09, 0.11, 0.09), use="hold")
        await scene.do("Mara", "pick up mug and put it on the floor")
        await scene.remove("Mara")
        clock.time += 30
        assert scene.things["mug"].place == (-0.8, 0.9, 0.6)
        await scene.aclose()

    asyncio.run(run())
