import asyncio

from kinesic.mcp_server.scenes.encoder import Encoder


def test_the_earliest_deadline_goes_next_and_one_who_leaves_holds_up_no_one():
    encoder, deadlines, served = Encoder(), {"idle": 5, "gone": 0, "listens": 3, "speaks": 9}, []

    async def wait(name):
        async with encoder.turn(lambda: deadlines[name]):
            served.append(name)

    async def queue():
        async with encoder.turn(lambda: 0):
            tasks = {name: asyncio.create_task(wait(name)) for name in deadlines}
            await asyncio.sleep(0)
            deadlines["speaks"] = 1
        tasks["gone"].cancel()
        await asyncio.wait(tasks.values())

    asyncio.run(queue())
    assert served == ["speaks", "listens", "idle"]
