"""Frames that are made only when asked for, and less of them for those far away or unseen."""

import asyncio

import numpy as np
import pytest

from kinesic.acting import renderer
from kinesic.agents.npc import Actor, Grab, Motion, Playback, Speech
from kinesic.agents.scene import Scene
from kinesic.motion import Clip, KinesicError, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES
from kinesic.motion.body.face import VISEMES
from kinesic.motion.clip import Poses
from support.acting import gather

LINE = "Well, [gesture: shrug] who can say? I gave you [gesture: hand on heart] my word, my friend."


class Game:
    """A scene of one actor on a clock that the test moves, which keeps what the scene tells it."""

    def __init__(self, on_demand):
        self.time, self.events, self.changes = 0.0, [], []
        self.scene = Scene(clock=lambda: self.time)
        self.scene.subscribe(lambda _, event: self.events.append(event))
        if on_demand:
            self.scene.render_on_demand(self.changes.append)

    async def add(self, **fields):
        await self.scene.place("mug", (0.3, 0.95, 3), use="hold")
        self.actor = (await self.scene.add("Mara", seed=3, **fields)).actor
        return self

    def play(self, seconds):
        """Return the next seconds as a client gets them: one at a time, and looking ahead."""
        pieces = []
        for _ in range(seconds):
            pieces.append(self.actor.clip(self.time, self.time + 2.5).poses[:30])
            self.time += 1
        return Clip.of("", Poses.join(pieces))

    def told(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


@pytest.fixture
def rendered(monkeypatch):
    """The count of frames in each rendering."""
    counts, perform = [], renderer.perform

    def counted(*arguments, **options):
        counts.append((clip := perform(*arguments, **options)).frames)
        return clip

    monkeypatch.setattr(renderer, "perform", counted)
    return counts


def degrees_apart(one, other):
    return np.degrees(rot.angle_between(one.rotations, other.rotations))[:, :BODY_BONES].max()


def test_a_line_on_demand_is_the_line_that_is_rendered_whole():
    async def played(on_demand):
        game = await Game(on_demand).add()
        await game.scene.say("Mara", LINE)
        return game, game.play(5)

    (game, ours), (_, whole) = asyncio.run(played(True)), asyncio.run(played(False))
    assert degrees_apart(ours, whole) < 0.5
    for name, values in whole.poses.curves.items():
        assert np.allclose(ours.poses.curves.get(name, 0.0), values, atol=0.02), name
    assert game.told(Speech) and not game.told(Motion) and set(game.changes) == {"Mara"}


def test_lines_interruptions_and_the_loop_after_them_join_with_no_pop(rendered):
    async def run():
        game, clips = await Game(True).add(), []
        for line in (LINE, "[gesture: walk 3 steps] Follow me.", LINE):
            await game.scene.say("Mara", line)
            clips.append(game.play(3))
        await game.scene.interrupt("Mara")
        clips.append(game.play(40))
        count = len(rendered)
        clips.append(game.play(15))
        assert len(rendered) == count, "one who has long had nothing to do costs nothing"
        return Clip.of("", Poses.join([clip.poses for clip in clips]))

    assert not score(asyncio.run(run())).findings


@pytest.mark.parametrize("on_demand", [True, False])
def test_one_who_is_hidden_does_its_errands_with_no_frame_made(rendered, on_demand):
    async def run():
        game = await Game(on_demand).add(detail="hidden")
        await game.scene.say("Mara", "I shall [gesture: pick up mug] fetch it.")
        assert [grab.thing for grab in game.told(Grab)] == ["mug"] and game.told(Speech)
        assert not rendered and not game.told(Motion)

        game.time = 600.0
        await game.scene.set("Mara", detail="full")
        seen = game.play(2)
        assert seen.root[0, 2] > 2 and np.ptp(seen.root, axis=0).max() < 0.1
        assert sum(rendered) < 30 * 30
        if not on_demand:
            playback = Playback()
            for event in game.events:
                playback.add(event)
            assert degrees_apart(playback.clip(600, 630), game.actor.clip(600, 630)) < 1e-3

    asyncio.run(run())


def test_one_who_is_far_has_the_same_outline_and_no_face_until_it_comes_near():
    async def played(detail):
        game = await Game(True).add(detail=detail)
        await game.scene.say("Mara", LINE)
        before = game.play(3)
        await game.scene.set("Mara", detail="full")
        return before, game.play(3)

    (far, near), (full, _) = asyncio.run(played("far")), asyncio.run(played("full"))
    assert np.linalg.norm(far.world.positions - full.world.positions, axis=2).max() < 0.1
    assert (
        not far.poses.curves
        and max(near.poses.curves[v][15:].max() for v in near.poses.curves.keys() & VISEMES) > 0.3
    )
    assert not score(Clip.of("", Poses.join([far.poses, near.poses]))).findings


def test_a_change_keeps_its_seam_though_later_frames_are_asked_for_first():
    async def run():
        game = await Game(True).add()
        await game.scene.say("Mara", "[gesture: cheer] Hooray for us all!")
        before = game.play(1)
        await game.scene.interrupt("Mara")
        game.time += 0.2
        game.actor.clip(2, 4)
        return Clip.of("", Poses.join([before.poses, game.actor.clip(1, 3).poses])), game.actor

    played, actor = asyncio.run(run())
    track = actor.worker.stage.renderer.track
    assert not score(played).findings and track.settled_at(30) > 40
    assert degrees_apart(played.cut(1, 3), track.excerpt(1, 3, played.rig)) < 1e-3


def test_a_replay_outlasts_the_frames_and_the_plan():
    async def run():
        game = await Game(True).add()
        await game.scene.say("Mara", LINE)
        replay, played = game.actor.replay(), game.play(6)
        game.time = 100.0
        await game.scene.say("Mara", "[gesture: sit down] Enough.")
        assert degrees_apart(replay(0, 179 / 30), played) < 0.5

    asyncio.run(run())


@pytest.mark.parametrize("pause", [2.0, 3600.0])
def test_whole_lines_and_streamed_ones_follow_each_other(rendered, pause):
    actor, playback = Actor(clock=lambda: 0.0), Playback()
    frames = actor.perform_line(LINE).clip.frames
    assert sum(rendered) < frames + 5 * 30, "no loop is made, and no frame twice"
    actor.set_time(start := frames / 30 + pause)
    for event in asyncio.run(gather(actor.perform(LINE))):
        playback.add(event)
    streamed = playback.clip(start, start + 30)
    assert degrees_apart(streamed, actor.clip(start, start + 30)) < 1e-3
    assert not score(streamed).findings and sum(rendered) < 2000


def test_an_unknown_detail_is_refused_with_the_nearest():
    with pytest.raises(KinesicError, match='"hidden"'):
        Actor(detail="hiden")
