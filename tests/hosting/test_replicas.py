"""The replicas, the proxy and the calls that docs/hosting.md shows, on free ports."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import time
from collections import defaultdict
from contextlib import AsyncExitStack, ExitStack
from itertools import cycle

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from kinesic.agents.store import MOST_CLIPS
from support.crowd import Author
from support.docs import blocks, commands
from support.npc_events import events_in
from support.servers import started
from support.sweeps import thorough
from support.wire_client import joined

TOKEN = "a-made-up-token"
CALLING = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "timeout": 120, "trust_env": False}
OLDEST = "clip_0000000000000000"
pytestmark = thorough


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    """Start the page's servers on a full store, and give the real port for each of the page's."""
    folder = tmp_path_factory.mktemp("shared")
    (folder / ".clips").mkdir()
    for number in range(MOST_CLIPS):
        (path := folder / ".clips" / f"clip_{number:016x}.json").touch()
        os.utime(path, (number, number))
    (oldest := folder / ".clips" / f"{OLDEST}.json").write_text(
        '{"version":1,"format":"full","clip":{}}'
    )
    os.utime(oldest, (0, 0))
    with ExitStack() as stack:
        servers = {
            words[words.index("--port") + 1]: stack.enter_context(
                # A secret that was read from a file often has its newline.
                started(*words[1:], "--folder", folder, KINESIC_TOKEN=f"{TOKEN}\n")
            )
            for words in commands("hosting")
            if words[0] == "kinesic" and "--port" in words
        }
        yield {port: str(httpx2.URL(server.url).port) for port, server in servers.items()}
    assert [server.log for server in servers.values()] == [""] * 4
    assert not list(folder.rglob("*.part"))


class ByTurns:
    """A client whose every call goes to another replica than the last."""

    def __init__(self, clients):
        self._clients = cycle(clients)

    def call_tool(self, *call):
        return next(self._clients).call_tool(*call)


def with_clients(ports, use):
    async def connect():
        async with httpx2.AsyncClient(**CALLING) as http, AsyncExitStack() as stack:
            urls = [f"http://127.0.0.1:{port}/mcp" for port in ports]
            transports = [streamable_http_client(url, http_client=http) for url in urls]
            return await use([await stack.enter_async_context(Client(t)) for t in transports])

    return asyncio.run(connect())


async def write(clients, number):
    return [_ async for _ in Author(ByTurns(clients), number, defaultdict(list)).work()]


def test_replicas_serve_each_others_ids_while_both_write_and_prune(ports):
    async def use(clients):
        await asyncio.gather(*(write(clients[:: (-1) ** n], n) for n in range(6)))
        return [await client.call_tool("score_clip", {"clip": OLDEST}) for client in clients]

    for expired in with_clients([ports["8771"], ports["8772"]], use):
        assert expired.is_error
        assert re.search("has expired.*Send the clip itself again", expired.content[0].text)


def test_with_a_token_every_call_must_bear_it_under_any_host_name(ports):
    def status(**headers):
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        url, headers = f"http://127.0.0.1:{ports['8771']}/mcp", headers | {"Accept": "*/*"}
        return httpx2.post(url, json=body, headers=headers, trust_env=False).status_code

    assert status() == status(Authorization="Bearer a guéss".encode()) == 401
    assert status(Host="game.example", **CALLING["headers"]) == 200


def on_ports(text, ports):
    return re.sub(r"\b87\d\d\b", lambda port: ports[port[0]], text)


@pytest.fixture
def proxy(ports, tmp_path):
    if not (nginx := shutil.which("nginx")):
        pytest.skip("nginx is not on PATH. On Debian, run `apt-get install nginx-light`.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    given = on_ports(blocks("hosting", "nginx")[0], ports | {"8780": str(port)})
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; {scratch} {given} }}"
    )
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (tmp_path / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.01)
            yield str(port)
        finally:
            process.terminate()


def test_the_proxy_keeps_each_conversation_on_its_replica(proxy):
    url = f"http://127.0.0.1:{proxy}"
    with httpx2.Client(base_url=url, **CALLING) as http:
        names = [http.post("/npcs").json()["id"] for _ in range(2)]
        assert sorted(name[:6] for name in names) == ["npc_a_", "npc_b_"]
        for name in sorted(names * 2):
            turn = http.post(f"/npcs/{name}/turns", json={"line": "Apples."})
            assert events_in(turn.text)[-1]["text"] == "Apples."
    with_clients([proxy], lambda clients: write(clients, 0))


def test_the_proxy_brings_a_socket_to_its_scene_and_a_save_moves_it(proxy, ports):
    async def enter(port, query="", **fields):
        url, bearing = f"http://127.0.0.1:{port}", CALLING["headers"]
        async with joined(url, query=query, additional_headers=bearing) as client:
            return (await client.open(**fields))["scene"], (await client.ask("save"))["save"]

    async def use():
        scene, save = await enter(ports["8781"])
        for _ in "12":
            assert (await enter(proxy, f"?scene={scene}", scene=scene))[0] == scene
        moved, _ = await enter(ports["8782"], scene=scene, save=save)
        assert moved == scene.replace("scene_a_", "scene_b_") != scene

    asyncio.run(use())


@pytest.mark.skipif(not (shutil.which("sh") and shutil.which("curl")), reason="needs sh and curl")
def test_the_calls_with_curl(ports):
    (script,) = (block for block in blocks("hosting", "sh") if "curl" in block)
    variables = os.environ | {"KINESIC_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
    script = on_ports(script, {"8780": ports["8781"]})
    printed = subprocess.check_output(["sh", "-ec", script], env=variables, text=True, timeout=120)
    assert {"speech", "gesture", "motion", "done"} <= {e["type"] for e in events_in(printed)}
