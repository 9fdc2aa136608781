"""What an actor does to spare the others in its process."""

import asyncio
import threading

from kinesic.agents.npc import Actor, Done, turn
from kinesic.agents.npc.threads import promptly

LINE = "The bridge went down in the flood, and nobody has built it again."


def test_long_work_goes_on_beside_the_loop():
    async def work():
        gate = threading.Event()
        job = asyncio.create_task(promptly(lambda: gate.wait(60)))
        await asyncio.sleep(0.01)
        gate.set()
        return await job, await promptly(lambda: "short")

    assert asyncio.run(work()) == (True, "short")


def test_in_a_crowd_only_words_that_are_well_ahead_of_their_time_are_left_to_gather(monkeypatch):
    monkeypatch.setattr(turn, "_RESTS", 0.3)
    monkeypatch.setattr(turn, "_CATCHES_UP", 60)
    monkeypatch.setattr(turn, "monotonic", lambda: 100.0)

    async def perform(crowded):
        actor, rests, sleep = Actor(clock=lambda: 0.0), [], asyncio.sleep
        actor.render_on_demand()
        actor.worker.is_crowded = lambda: crowded

        async def watched(seconds):
            rests.extend([len(actor.turn.transcript.words)] * (seconds == 0.3))
            await sleep(0)

        async def words():
            for word in LINE.split():
                yield f"{word} "

        with monkeypatch.context() as patched:
            patched.setattr(asyncio, "sleep", watched)
            events = [event async for event in actor.perform(words())]
        return rests, next(event for event in events if isinstance(event, Done))

    (alone, done), (rests, same) = (asyncio.run(perform(crowded)) for crowded in (False, True))
    assert (alone, rests, same) == ([], [2], done)
