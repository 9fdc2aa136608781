import asyncio

import pytest
from starlette.responses import StreamingResponse

from kinesic.hosting.ending import Curfew
from support.npc_events import events_in
from support.servers import in_this_loop


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_request_that_is_open_at_curfew_gets_a_last_word(has_begun):
    async def stay_out():
        curfew.begin_in(0)
        await asyncio.Event().wait()

    async def events():
        yield b'event: speech\ndata: {"type": "speech"}\n\n'
        await stay_out()

    async def app(scope, receive, send):
        if scope["type"] == "http":
            stream = StreamingResponse(events(), media_type="text/event-stream")
            await (stream(scope, receive, send) if has_begun else stay_out())

    async def ask():
        async with in_this_loop(curfew) as http:
            return await http.get("/")

    curfew = Curfew(app)
    answer = asyncio.run(ask())
    assert answer.status_code == (200 if has_begun else 503)
    last = events_in(answer.text)[-1]["message"] if has_begun else answer.json()["error"]
    assert last.startswith("The server stopped")
