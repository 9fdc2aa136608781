"""What a client is sent first, and what a crowd spares. The clock is set by hand."""

import asyncio
import struct
from types import SimpleNamespace

import pytest

from kinesic.agents.npc import Actor, Gesture
from kinesic.mcp_server.scenes import feed as feeds
from kinesic.mcp_server.scenes.feed import Feed
from kinesic.mcp_server.scenes.puppet import puppet_of
from kinesic.motion.clip import FPS


async def fed(*, crowded):
    actor = Actor(clock=lambda: 0.0)
    actor.render_on_demand()
    actor.worker.is_crowded = lambda: crowded
    await actor.begin()
    feed = Feed(0, actor, puppet_of(actor.character))
    actor.worker.on_change = feed.note_change
    return actor, feed


@pytest.mark.parametrize("crowded", [False, True])
def test_an_answers_first_frames_cannot_wait_and_in_a_crowd_its_next_ones_gather(
    crowded, monkeypatch
):
    monkeypatch.setattr(feeds, "monotonic", lambda: 100.0)

    async def line():
        yield "[gesture: nod] Well "
        await asyncio.Event().wait()

    async def answer():
        actor, feed = await fed(crowded=crowded)
        feed.reader(0, 1)()
        feed.note_change()
        assert feed.need(0, 1).can_wait
        async for event in (events := actor.perform(line())):
            if isinstance(event, Gesture):
                break
        await actor.begin()
        assert not feed.need(0, 1).can_wait and feed.due_in(0, 1) == 0
        assert feed.reader(0, 1)()
        feed.note_change()
        assert feed.need(0, 1).can_wait and (feed.due_in(0, 1) > 0) == crowded
        await events.aclose()

    asyncio.run(answer())


def test_an_answer_is_still_awaited_after_frames_that_show_nothing_of_it(monkeypatch):
    async def answer():
        _, feed = await fed(crowded=True)
        feed.reader(0, 1)()
        # Its first word has come, but is not staged yet.
        turn = SimpleNamespace(transcript=SimpleNamespace(words=["Well"]), cues=[])
        monkeypatch.setattr(Actor, "turn", turn)
        assert feed.reader(0, 1)()
        feed.note_change()
        assert not feed.need(0, 1).can_wait
        assert feed.reader(0, 1)() is None
        feed.note_change()
        assert not feed.need(0, 1).can_wait

    asyncio.run(answer())


def test_a_client_that_is_about_to_run_out_cannot_wait():
    _, feed = asyncio.run(fed(crowded=True))
    first, count = struct.unpack_from("<IH", feed.reader(0, 1)(), 3)
    end = (first + count) / FPS
    assert feed.need(end - 2, 1).can_wait and not feed.need(end - 0.2, 1).can_wait


@pytest.mark.parametrize(("late", "seconds"), [(0.1, 12), (5, 4)])
def test_a_crowded_worker_that_is_late_makes_only_what_is_needed_now(late, seconds, monkeypatch):
    monkeypatch.setattr(feeds, "monotonic", lambda: 100.0)
    actor, feed = asyncio.run(fed(crowded=True))
    feed.reader(0, 1)()
    feed.note_change()
    monkeypatch.setattr(feeds, "monotonic", lambda: 100.0 + late)
    clip, made = actor.clip, []
    monkeypatch.setattr(actor, "clip", lambda a, b: made.append(b - a) or clip(a, b))
    feed.reader(0, 1)()
    assert made == [pytest.approx(seconds, abs=1.5)]
