"""An NPC in a game loop, which never waits for it.

python examples/npc_game_loop.py [MODEL]
"""

import asyncio
import sys

from kinesic.agents.npc import Done, Npc, Playback, Speech


async def main(model: str = "offline") -> None:
    npc, playback = Npc("Mara, a tired innkeeper.", model), Playback()
    npc.actor.things = {"door": (3.0, 1.2, 2.0)}
    subtitles: list[Speech] = []

    async def converse(message: str) -> float:
        end = 0.0
        async for event in npc.reply(message):
            playback.add(event)
            if isinstance(event, Speech):
                subtitles.append(event)
            elif isinstance(event, Done):
                end = event.end
        return end

    turn = asyncio.create_task(converse("Where is the door?"))
    while not (turn.done() and npc.actor.now() > turn.result()):
        now = npc.actor.now()
        rotations, hips = playback.pose(now)  # Your engine poses its skeleton with these.
        while subtitles and subtitles[0].time <= now:
            print(subtitles.pop(0).text, end="", flush=True)
        await asyncio.sleep(1 / 60)
    print(f"\nPosed {len(rotations)} bones each frame, with the hips at {hips[1]:.2f} m.")
    await npc.actor.aclose()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
