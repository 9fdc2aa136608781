import asyncio
from dataclasses import replace

import numpy as np
import pytest

from kinesic.acting.errands.ground import Ground
from kinesic.acting.errands.wording import BACK, FLOOR, Errand, Names, errands_in
from kinesic.agents.npc import Actor, Cancel, Gesture, Grab, Motion, Note, Playback, Release, Thing
from kinesic.motion import KinesicError
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.flesh import PLACES
from kinesic.motion.clip.scenery import scenery
from support.acting import Clock, apart, at, faults, gather, heading, of, reshaped

MUG = Thing((-0.2, 1.05, 0.42), (0.08, 0.1, 0.08), "hold")
TABLE = Thing((0, 0.4, 1.5), (1.2, 0.8, 0.7), "avoid")
NAMES = Names(["mug", "oak table", "door", "Stool"], ["Bram", "player"], has_seat=True, it="mug")


def actor(things, **options):
    clock = options.pop("clock", None) or Clock()
    return Actor(things=things, clock=clock, **options), clock


def do(who, *directions, **options):
    async def run():
        return [event for each in directions for event in await who.do(each, **options)]

    return asyncio.run(run())


def pair(things, **second):
    one, clock = actor(things)
    other, _ = actor(things, clock=clock, **second)
    one.company, other.company, heard = {"Bram": other}, {"Mara": one}, []
    other.announce = heard.append
    return one, other, clock, heard


def in_hand(who, grab, time):
    """Where a game that attached a thing as it was told would show it, and which way is up."""
    world, hand = who.clip(time, time).world, BONE[grab.hand + "Hand"]
    up = world.direct(hand, rot.rotate(np.array(grab.rotation), np.array([0.0, 1, 0])))
    return world.locate(hand, np.array(grab.offset))[0], up[0]


def palm(who, side, time):
    clip = who.clip(time, time)
    return PLACES[f"{side}_hand"].path(clip.rig, clip.world)[0]


def end_of(events):
    return max(gesture.end for gesture in of(Gesture, events))


@pytest.mark.parametrize(
    ("cue", "meant"),
    [
        ("walks over to the door", [Errand("go", target="door")]),
        ("She hurries to Bram.", [Errand("go", target="Bram")]),
        ("go to 1, 0, -2.5", [Errand("go", target=(1, 0, -2.5))]),
        ("faces me", [Errand("face", target="player")]),
        ("turning back toward the table", [Errand("face", target="oak table")]),
        ("takes a seat", [Errand("sit")]),
        ("sit-on-stool", [Errand("sit", target="Stool")]),
        ("grabs the mug with her left hand", [Errand("take", "mug", hand="left")]),
        ("carefully picks the mug of ale up", [Errand("take", "mug")]),
        ("take the mug from Bram", [Errand("take", "mug", "Bram")]),
        ("sets it down on the table", [Errand("put", "mug", "oak table")]),
        ("puts the mug down gently", [Errand("put", "mug")]),
        ("put it back", [Errand("put", "mug", BACK)]),
        ("leave the mug on the floor", [Errand("put", "mug", FLOOR)]),
        ("hands the mug to Bram", [Errand("give", "mug", "Bram")]),
        ("passes Bram the mug", [Errand("give", "mug", "Bram")]),
        ("hand it over", [Errand("give", "mug", "player")]),
        ("shakes Bram\N{RIGHT SINGLE QUOTATION MARK}s hand", [Errand("shake", target="Bram")]),
        ("go to the door and bow", [Errand("go", target="door"), "bow"]),
        ("take a look at the mug", []),
        ("turn to look at the door", []),
        ("take a sip from the mug", []),
        ("put a hand on the table", []),
        ("pick up the banana", []),
        ("sit on the floor", []),
        ("walk 3 steps", []),
    ],
)
def test_wordings(cue, meant):
    assert errands_in(cue, NAMES) == meant


def test_it_turns_walks_stoops_and_grips():
    who, _ = actor({"lantern": (1.5, 0.1, -2)})
    line = who.perform_line("Let me [gesture: pick up lantern] fetch it.")
    grab, clip = who.holding(60)["lantern"], line.clip
    assert (line.notes, faults(clip)) == ((), [])
    assert np.linalg.norm(palm(who, grab.hand, grab.time) - (1.5, 0.1, -2)) < 0.03
    assert at(clip, "hips", grab.time)[1] < 0.6
    (piece,) = scenery(clip)
    assert np.allclose(piece.middles[: clip.frame_at(grab.time)], (1.5, 0.1, -2), atol=1e-3)
    assert piece.middles[-1, 1] > 1
    assert who.holding(grab.time - 0.02) == {}


@pytest.mark.parametrize(
    ("thing", "why"),
    [
        ((1, 2.6, 1), "too high"),
        ((1, -0.5, 1), "under the floor"),
        ((0, 0.4, 1.5), "inside something"),
        ((500, 1, 0), "m away"),
        (Thing((2, 1, 0), (2, 2, 2)), "too large"),
    ],
)
def test_what_cannot_be_reached_gives_a_note_and_nothing_else(thing, why):
    who, _ = actor({"urn": thing, "table": TABLE})
    events = do(who, "pick up urn")
    assert why in of(Note, events)[0].message
    assert not of(Gesture, events) + of(Grab, events)


def test_a_call_that_names_nothing_is_refused():
    with pytest.raises(KinesicError, match="The scene has mug"):
        do(actor({"mug": MUG})[0], "polish the moon")


def test_a_thing_neither_jumps_nor_tips_whatever_is_said_meanwhile():
    who, clock = actor({"mug": MUG, "table": TABLE, "door": (0, 1, 3.2)})
    events = do(who, "grab the mug", "go to the door", "put it on the table")
    (grab,), (release,) = of(Grab, events), of(Release, events)
    clock.time = 0.3
    line = "I said *never*, and I meant it. [gesture: wave] Off you go, [gesture: clap] all of you."
    said = asyncio.run(gather(who.perform(line, mood="angry")))
    assert not of(Cancel, said)
    assert "both hands" in of(Note, said)[0].message
    assert np.linalg.norm(in_hand(who, grab, grab.time)[0] - MUG.place) < 0.005
    assert np.linalg.norm(in_hand(who, grab, release.time)[0] - release.place) < 0.005
    assert release.place[1] == pytest.approx(0.85, abs=0.01)
    assert min(in_hand(who, grab, t)[1][1] for t in np.arange(grab.time, release.time, 0.2)) > 0.97

    clip = who.clip(0, end_of(events))
    wave = next(gesture for gesture in of(Gesture, said) if gesture.name == "wave")
    assert at(clip, "leftHand", wave.stroke)[1] > 1.35
    assert Ground([TABLE]).room(clip.root).min() > 0.18
    assert faults(clip) == []

    clock.time = end_of(events)
    again = of(Grab, do(who, "pick up the mug"))[0]
    assert np.linalg.norm(in_hand(who, again, again.time)[0] - release.place) < 0.005


def test_an_interrupted_walk_stops_soon_and_takes_back_its_grab():
    who, clock = actor({"key": (0, 0.9, 9)})
    playback, events = Playback(), do(who, "pick up key")
    clock.time = 2.0
    events += asyncio.run(who.interrupt())
    assert of(Cancel, events) == [Cancel(2.0)]
    assert who.holding(60) == {}
    for event in events:
        playback.add(event)
    clip = playback.clip(0, 6)
    assert np.linalg.norm(at(clip, "hips", 6) - at(clip, "hips", 3.5)) < 0.1
    assert at(clip, "hips", 6)[2] < 3
    assert faults(clip) == []


@pytest.mark.parametrize("late", [False, True])
def test_a_thing_that_moves_is_followed(late):
    who, clock = actor({"key": (0, 0.6, 2.5)})
    planned = of(Grab, do(who, "pick up key"))[0]
    clock.time = round(30 * (planned.time - 0.6)) / 30 if late else 1.0
    assert asyncio.run(who.replan()) == []
    who.things = {"key": (1.5, 1.2, 2.5)}
    events = asyncio.run(who.replan())
    cancel, grab = (event for event in events if isinstance(event, Cancel | Grab))
    assert cancel.time <= planned.time
    assert np.linalg.norm(in_hand(who, grab, grab.time)[0] - (1.5, 1.2, 2.5)) < 0.005
    assert faults(who.clip(0, end_of(events))) == []


@pytest.mark.parametrize("height", [0.35, 0.62])
def test_it_sits_on_a_seat_and_gets_up_from_it(height):
    who, clock = actor(
        {"stool": Thing((1, height, 0.5), use="sit", facing=-90), "door": (-1, 1, 0)}
    )
    clock.time = end_of(do(who, "take a seat"))
    clip = who.clip(0, clock.time)
    (seat,) = scenery(clip)
    assert seat.middles[0] + (0, seat.size[1] / 2, 0) == pytest.approx((1, height, 0.5), abs=0.03)
    assert heading(clip, "hips")[-1] == pytest.approx(-90, abs=3)
    events = do(who, "go to the door")
    assert [gesture.name for gesture in of(Gesture, events)] == ["stand-up", "walk"]
    assert faults(who.clip(0, end_of(events))) == []


def test_two_builds_meet_hands_at_one_place_and_time():
    one, other, clock, heard = pair({"mug": MUG}, place=(1.5, 0, 1.5), character=reshaped(legs=0.7))
    events = do(one, "shake hands with Bram", "give the mug to Bram")
    shake = next(gesture for gesture in of(Gesture, events) if gesture.name == "handshake")
    for time in shake.stroke + np.array([0.0, 0.2, 0.6, 1.0]):
        assert np.linalg.norm(palm(one, "right", time) - palm(other, "right", time)) < 0.04
    (release,), (grab,) = of(Release, events), of(Grab, heard)
    assert (release.to, release.time) == ("Bram", grab.time)
    given = in_hand(one, of(Grab, events)[0], grab.time)[0]
    assert np.linalg.norm(in_hand(other, grab, grab.time)[0] - given) < 0.005
    assert faults(one.clip(0, end_of(events))) == faults(other.clip(0, end_of(events))) == []

    clock.time = grab.time - 2
    assert of(Cancel, asyncio.run(one.interrupt()))
    assert of(Cancel, heard)
    assert (list(one.holding(99)), other.holding(99)) == (["mug"], {})


def test_two_who_ask_each_other_at_once_both_finish():
    one, other, _, _ = pair({}, place=(0, 0, 0.9), facing=180)

    async def both():
        return await asyncio.gather(one.do("shake hands with Bram"), other.do("shake Mara's hand"))

    first, second = (of(Gesture, events)[-1] for events in asyncio.run(both()))
    assert abs(first.stroke - second.stroke) > 2


def test_the_player_gives_and_takes():
    who, clock = actor({"coin": Thing((9, 9, 9), (0.03, 0.005, 0.03)), "player": (0, 0, 1)})
    events = do(who, "take the coin from me", "hand it over")
    assert of(Release, events)[0].to == "player"
    clock.time = of(Grab, events)[0].time
    assert list(who.holding()) == ["coin"]


def test_what_is_taken_up_is_carried_upright_and_told_to_the_model():
    things = {"mug": MUG, "stool": Thing((2, 0.45, 0), use="sit")}
    first, second = actor(things)[0], actor(things)[0]
    assert "[gesture: sit on stool], [gesture: pick up mug]" in first.prompt("")
    grab = replace(of(Grab, do(first, "pick up mug"))[0], time=0.0)
    asyncio.run(second.take_up(grab))
    assert second.holding() == {"mug": grab}
    assert in_hand(second, grab, 30)[1][1] > 0.99
    assert "You are standing, holding mug" in second.prompt("")


def test_legs_that_are_the_games_stay_where_it_puts_them():
    who, clock = actor({"mug": MUG, "door": (0, 1, 5)}, legs="game", place=(4, 0, 4))
    asyncio.run(who.begin())
    assert asyncio.run(who.move_to((3, 0, 4), 90)) == []
    events = do(who, "go to door", "pick up mug", "walk", "bow")
    assert len(of(Note, events)) == 3
    clip = who.clip(0, 4)
    assert np.abs(clip.root[:, ::2] - (3, 4)).max() < 0.03
    assert np.abs(heading(clip, "hips") - 90).max() < 1
    assert np.ptp(clip.world.positions[:, BONE["head"], 0]) > 0.15

    clock.time = 5.0
    asyncio.run(who.move_to((0, 0, 0), 0))
    grab = of(Grab, do(who, "pick up mug"))[0]
    assert np.linalg.norm(in_hand(who, grab, grab.time)[0] - MUG.place) < 0.005

    clock.time = 9.0
    asyncio.run(who.look_at("door"))
    before = who.clip(9, 10)
    assert asyncio.run(who.move_to((0, 0, 0.01), 0)) == []
    assert apart(before, who.clip(9, 10)) == pytest.approx(0.01)
    assert of(Motion, asyncio.run(who.move_to((0, 0, 0), 50)))
    assert np.median(heading(who.clip(11, 20), "head")) < 25


def test_a_route_is_followed():
    who, _ = actor({})
    clip = who.clip(0, end_of(do(who, "go", route=[(0, 0, 2), (2, 0, 2)])))
    assert np.linalg.norm(clip.root[:, ::2] - (0, 2), axis=1).min() < 0.3
    assert np.linalg.norm(clip.root[-1, ::2] - (2, 2)) < 0.06


@pytest.mark.parametrize("size", [(5e-324, 0.1, 0.1), (0.1, 5e-324, 0.1), (0.1, 0.1, 5e-324)])
def test_a_thing_with_no_thickness_to_speak_of_is_picked_up(size):
    who, _ = actor({"card": replace(MUG, size=size, facing=20)})
    (grab,) = of(Grab, do(who, "pick up card"))
    assert in_hand(who, grab, grab.time)[0] == pytest.approx(MUG.place, abs=0.01)
