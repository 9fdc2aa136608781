import asyncio

from kinesic.mcp_server.scenes.encoder import Encoder, Need


def test_the_earliest_deadline_goes_next_and_one_who_leaves_holds_up_no_one():
    encoder, deadlines, served = Encoder(), {"idle": 5, "gone": 0, "listens": 3, "speaks": 9}, []

    async def wait(name):
        async with encoder.turn(lambda: Need(True, deadlines[name])):
            served.append(name)

    async def queue():
        async with encoder.turn(lambda: Need(True, 0)):
            tasks = {name: asyncio.create_task(wait(name)) for name in deadlines}
            await asyncio.sleep(0)
            deadlines["speaks"] = 1
        tasks["gone"].cancel()
        await asyncio.wait(tasks.values())

    asyncio.run(queue())
    assert served == ["speaks", "listens", "idle"]


def test_frames_that_cannot_wait_are_made_beside_those_that_can():
    async def both():
        encoder = Encoder()
        async with (
            asyncio.timeout(60),
            encoder.turn(lambda: Need(True, 0)) as patient,
            encoder.turn(lambda: Need(False, 9)) as urgent,
        ):
            return patient, urgent

    patient, urgent = asyncio.run(both())
    assert patient is not urgent
