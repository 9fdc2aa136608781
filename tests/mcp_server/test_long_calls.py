"""Calls and turns that go on: their progress, and every way in which they can end early."""

import asyncio
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from kinesic.agents import Workspace
from kinesic.agents.models import Answer
from kinesic.mcp_server import build_server
from kinesic.mcp_server.engine import engine_app
from kinesic.mcp_server.http_server import mcp_app
from support.clips import NOD, many_pops
from support.model_server import Delay
from support.model_streams import Stream
from support.npc_events import events_in
from support.servers import in_this_loop, started
from support.sweeps import sweep, thorough

BOTH = {"Accept": "application/json, text/event-stream"}
on_posix = pytest.mark.skipif(os.name == "nt", reason="a signal cannot be sent to one process")


class Slow:
    """A model that answers once it is `released`."""

    name, ask = "slow", None

    def __init__(self):
        self.asked, self.stopped = asyncio.Queue(), asyncio.Queue()
        self.released = asyncio.Event()

    async def ask_async(self, question):
        self.asked.put_nowait(question.request)
        try:
            await self.released.wait()
        except asyncio.CancelledError:
            self.stopped.put_nowait(question.request)
            raise
        return Answer(json.dumps(NOD))


@asynccontextmanager
async def serving_mcp():
    model = Slow()
    async with (
        in_this_loop(mcp_app(build_server(Workspace(model=model)))) as http,
        asyncio.timeout(60),
    ):
        yield model, http


def connect(http, mode):
    return Client(streamable_http_client(f"{http.base_url}/mcp", http_client=http), mode=mode)


def rpc(name, arguments, **meta):
    parameters = {"name": name, "arguments": arguments, "_meta": meta}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}


async def ignore(*_):
    pass


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["memory", "http"])
def test_a_long_call_reports_progress(mode, transport, monkeypatch):
    monkeypatch.setattr("kinesic.mcp_server.server._PROGRESS_SECONDS", 0.02)
    reports = []

    async def wait():
        async with serving_mcp() as (model, http):

            async def note(progress, *_):
                reports.append(progress)
                if len(reports) == 3:
                    model.released.set()

            direct = Client(build_server(Workspace(model=model)), mode=mode)
            async with connect(http, mode) if transport == "http" else direct as client:
                arguments = {"text": "nod"}
                return await client.call_tool(
                    "request_animation", arguments, progress_callback=note
                )

    assert asyncio.run(wait()).structured_content["plausible"]
    assert len(reports) >= 3 and reports == sorted(set(reports))


@pytest.mark.parametrize(
    ("headers", "meta"), [(BOTH, {}), ({"Accept": "application/json"}, {"progressToken": 1})]
)
def test_a_client_that_takes_no_progress_gets_plain_json(headers, meta):
    async def ask():
        async with serving_mcp() as (_, http):
            return await http.post("/mcp", json=rpc("list_gestures", {}, **meta), headers=headers)

    assert asyncio.run(ask()).json()["result"]["structuredContent"]["gestures"]


@pytest.mark.parametrize("progress", [None, ignore])
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_that_gives_up_stops_its_own_call_to_the_model(mode, progress, caplog):
    async def give_up():
        async with (
            serving_mcp() as (model, http),
            connect(http, mode) as one,
            connect(http, mode) as other,
        ):
            calls = []
            for client, text in [(one, "bow"), (other, "nod")]:
                call = client.call_tool(
                    "request_animation", {"text": text}, progress_callback=progress
                )
                calls.append(asyncio.create_task(call))
                await model.asked.get()
            calls[0].cancel()
            stopped = await model.stopped.get()
            model.released.set()
            return stopped, (await calls[1]).is_error

    assert asyncio.run(give_up()) == ("bow", False)
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/mcp", rpc("request_animation", {"text": "bow"})),
        ("/mcp", rpc("request_animation", {"text": "bow"}, progressToken=1)),
        ("/tools/request_animation", {"text": "bow"}),
        ("/tools/perform_line", {"line": "[gesture: polish a spoon] Hm."}),
    ],
)
def test_hanging_up_stops_the_call_to_the_model(path, body, caplog):
    async def hang_up():
        workspace = Workspace(model=(model := Slow()))
        app = mcp_app(build_server(workspace)) if path == "/mcp" else engine_app(workspace)
        async with in_this_loop(app) as http, asyncio.timeout(60):
            call = asyncio.create_task(http.post(path, json=body, headers=BOTH))
            asked = await model.asked.get()
            call.cancel()
            return asked == await model.stopped.get()

    assert asyncio.run(hang_up())
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [("POST", "/interrupt", {}), ("POST", "/turns", {"line": "Hm."}), ("DELETE", "", {})],
)
def test_a_turn_that_is_cut_says_so_last(serve, method, route, body):
    serve([Stream(["Hello there, my good friend ", 600])])

    async def cut():
        async with in_this_loop(engine_app(Workspace(model="gpt-6-sol"))) as client:
            npc = f"/npcs/{(await client.post('/npcs')).json()['id']}"
            turn = {"text": "Hi", "word_times": [0, 0, 500, 501, 502]}
            async with client.stream("POST", f"{npc}/turns", json=turn) as response:
                lines = response.aiter_lines()
                while await anext(lines) != "event: speech":
                    pass
                await client.request(method, npc + route, json=body)
                return events_in("\n".join([line async for line in lines]))[-1]

    last = asyncio.run(cut())
    assert (last["type"], last["spoken"], last["last"]) == ("interrupted", "Hello there,", True)


@thorough
@on_posix
def test_signals_end_what_is_open_with_a_last_word_and_no_traceback(serve, tmp_path):
    model = serve(lambda r: Stream(["Hello ", 600]) if r.body.get("stream") else Delay(600, ""))
    options = "--model", "gpt-6-sol", "--folder", tmp_path
    with (
        started("serve", *options) as engine,
        started("mcp", "--http", *options) as mcp,
        httpx2.Client(timeout=120, trust_env=False, headers=BOTH) as http,
        ThreadPoolExecutor(4) as threads,
    ):
        npc = http.post(f"{engine.url}npcs").json()["id"]
        requests = [
            (f"{engine.url}npcs/{npc}/turns", {"text": "Hi"}),
            (mcp.url, rpc("request_animation", {"text": "bow"}, progressToken=1)),
            (f"{engine.url}tools/request_animation", {"text": "bow"}),
            (mcp.url, rpc("request_animation", {"text": "bow"})),
        ]
        answers = [threads.submit(http.post, url, json=body) for url, body in requests]
        while len(model.requests) < len(requests) and not any(a.done() for a in answers):
            time.sleep(0.01)
        for number in (signal.SIGTERM, signal.SIGINT):
            engine.process.send_signal(signal.SIGINT)
            mcp.process.send_signal(number)
            time.sleep(0.2)
        streams, plain = [a.result() for a in answers[:2]], [a.result() for a in answers[2:]]
        engine.process.wait(60)
        mcp.process.wait(60)
    assert [events_in(stream.text)[-1]["type"] for stream in streams] == ["error", "error"]
    assert [answer.status_code for answer in plain] == [503, 503]
    assert (engine.log, mcp.log) == ("", "")


@thorough
@on_posix
def test_a_heavy_call_does_not_outlive_a_server_that_is_killed(tmp_path):
    arguments = {"clip": many_pops(600), "path": "a.bvh", "fps": 120}
    with started("serve", "--folder", tmp_path) as server, ThreadPoolExecutor(1) as thread:
        url = f"{server.url}tools/export_clip"
        call = thread.submit(httpx2.post, url, json=arguments, timeout=120, trust_env=False)
        while not any(tmp_path.glob(".clips/clip_*")) and not call.done():
            time.sleep(0.01)
        assert len(psutil.Process(server.process.pid).children()) == 1
        server.process.kill()
    # The server's output stays open until its worker has gone too, and `started` waits for that.
    assert [path.name for path in tmp_path.iterdir()] == [".clips"]


@pytest.mark.parametrize("kind", sweep(["frames", "glb", "bvh"], 1))
def test_a_long_download_is_the_same_from_a_process_of_its_own(kind, monkeypatch):
    async def fetch():
        async with in_this_loop(engine_app(Workspace())) as client:
            npc = f"/npcs/{(await client.post('/npcs')).json()['id']}"
            await client.post(f"{npc}/turns", json={"line": "So [gesture: facepalm] it goes."})
            near = await client.get(f"{npc}/motion.{kind}")
            monkeypatch.setattr("kinesic.agents.allowance.MOST_SECONDS", 0.1)
            return near, await client.get(f"{npc}/motion.{kind}")

    near, apart = asyncio.run(fetch())
    assert (apart.status_code, apart.content) == (200, near.content)
