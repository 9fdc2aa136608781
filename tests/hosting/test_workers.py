"""One `kinesic serve` on two workers. An id's last digit says which of them has it."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack, contextmanager

import httpx2
import psutil
import pytest

from kinesic.hosting.limits import MOST_BYTES
from kinesic.hosting.peers import Peers
from kinesic.hosting.tally import Tally
from kinesic.mcp_server.scenes.rooms import MOST_SCENES
from support.characters import character
from support.docs import commands
from support.model_streams import Stream
from support.npc_events import events_in
from support.servers import started
from support.sweeps import thorough
from support.wire_client import FPS, Refused, joined

BEARING = {"Authorization": "Bearer secret"}
UNKNOWN = ["0" * 24, "0" * 23 + "1"]
on_posix = pytest.mark.skipif(os.name == "nt", reason="a signal cannot be sent to one process")


def worker_of(name):
    return int(name[-1], 16) % 2


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return sorted((c for c in children if "spawn_main" in str(c.cmdline())), key=lambda c: c.pid)


def two_workers(folder, *flags):
    (command,) = (words[1:] for words in commands("hosting") if "--workers" in words)
    return started(*command, "--folder", folder, *flags, workers=None, KINESIC_TOKEN="secret")


@contextmanager
def connection(url, worker):
    """Give a client whose one connection is kept by a worker."""
    with httpx2.Client(base_url=url, headers=BEARING, timeout=120, trust_env=False) as http:
        assert http.get(f"/npcs/npc_a_{UNKNOWN[worker]}/save").status_code == 404
        yield http


def socket_on(url, worker):
    return joined(url, query=f"?scene=scene_{UNKNOWN[worker]}", additional_headers=BEARING)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / ".clips").touch()  # No clip can be written, so each stays in one worker's memory.
    with two_workers(folder, "--replica", "a") as server:
        yield server.url
        if os.name != "nt":
            # A terminal sends Ctrl-C to every process.
            for process in [server.process, *workers_of(server)]:
                process.send_signal(signal.SIGINT)
            assert server.process.wait(60) == 130
    assert all("new clip_ids work" in line for line in server.log.splitlines())


def test_characters_are_spread_and_any_connection_reaches_any_of_them(url):
    with connection(url, 0) as first, connection(url, 1) as second:
        names = [first.post("/npcs").json()["id"] for _ in range(8)]
        ones = {worker_of(name): name for name in names}
        assert ones.keys() == {0, 1} and names[0].startswith("npc_a_")
        for http, name in ((first, ones[1]), (second, ones[0]), (second, ones[1])):
            events = events_in(http.post(f"/npcs/{name}/turns", json={"line": name}).text)
            assert "motion" in {event["type"] for event in events}
            assert events[-1]["text"] == name
        assert {second.delete(f"/npcs/{name}").status_code for name in names} == {204}


def test_what_is_relayed_keeps_the_guard_the_limits_and_the_folder(url):
    large = character().to_bytes() + bytes(MOST_BYTES)
    with connection(url, 0) as first, connection(url, 1) as second:
        assert second.post("/tools/score_clip", headers={"Authorization": "no"}).status_code == 401
        clip = second.post("/tools/request_animation", json={"text": "nod"}).json()["clip_id"]
        assert first.get(f"/clips/{clip}.bvh").text == second.get(f"/clips/{clip}.bvh").text
        assert first.get(f"/clips/{clip}.bvh").text.startswith("HIERARCHY")
        name = second.put("/characters", content=large).json()["character"]
        assert second.get(f"/characters/{name}").content == large
        assert second.post("/tools/score_clip", content=iter([large])).status_code == 413


def test_a_socket_reaches_its_scene_from_either_worker(url):
    async def meet():
        async with socket_on(url, 0) as host, socket_on(url, 1) as guest:
            await host.open_paused(1)
            with pytest.raises(Refused) as refusal:
                await guest.open(scene=f"scene_{UNKNOWN[0]}")
            assert refusal.value.answer["gone"] is True
            await guest.open(scene=(scene := host.scene["scene"]))
            await guest.ask("add", actor="Mara")
            await guest.ask("say", actor="Mara", line="Hm.")
            await host.hear("done", text="Hm.")
            await guest.poses("Mara", FPS, 2 * FPS)
            save = (await guest.ask("save"))["save"] | {"actors": {}}
            await guest.ask("close")
            await asyncio.gather(host.reading, guest.reading)
            assert (host.socket.close_code, guest.socket.close_code) == (1000, 1000)
        async with socket_on(url, 1) as one, socket_on(url, 0) as other:
            await one.open(scene=scene, save=save)
            assert (await other.open(scene=scene))["scene"] == scene
            await other.ask("close")

    asyncio.run(meet())


def test_new_scenes_that_come_at_once_are_spread(url):
    async def open_one():
        async with joined(url, additional_headers=BEARING) as client:
            scene = await client.open()
            await everyone.wait()
            await client.ask("close")
            return worker_of(scene["scene"])

    async def crowd():
        return await asyncio.gather(*(open_one() for _ in range(20)))

    everyone = asyncio.Barrier(20)
    assert 5 <= sum(asyncio.run(crowd())) <= 15


def test_a_limit_is_the_whole_servers_and_a_worker_that_ends_frees_its_share():
    async def fill():
        first, second = (Peers(tally, index) for index in range(2))
        assert await first.take("scenes", 2, most=3)
        assert [await second.take("scenes", n, most=3) for n in (2, 1, 1)] == [False, True, False]
        tally.clear(0)
        assert await second.take("scenes", 2, most=3)

    tally = Tally(["sockets", "scenes"], 2)
    asyncio.run(fill())


@thorough
def test_a_deserted_scene_gives_way_to_one_on_another_worker(url):
    async def fill():
        async with socket_on(url, 1) as late, AsyncExitStack() as stack:
            clients = [
                await stack.enter_async_context(socket_on(url, 0)) for _ in range(MOST_SCENES)
            ]
            for client in clients:
                await client.open()
            with pytest.raises(Refused, match=f"at most {MOST_SCENES} scenes"):
                await late.open()
            for client in clients[:-1]:
                await client.socket.close()
            await clients[-1].now()
            assert worker_of((await late.open())["scene"]) == 1

    asyncio.run(fill())


@on_posix
@thorough
def test_a_worker_that_dies_is_replaced_and_none_outlives_the_server(tmp_path):
    async def survive(server):
        async with (
            socket_on(server.url, 0) as host,
            socket_on(server.url, 1) as guest,
            socket_on(server.url, 1) as other,
        ):
            await guest.open(scene=(scene := (await host.open())["scene"]))
            await other.open()
            save = (await host.ask("save"))["save"]
            workers_of(server)[0].kill()
            await asyncio.gather(host.reading, guest.reading)
            assert (host.socket.close_code, guest.socket.close_code) == (1006, 1012)
            await other.now()
        async with socket_on(server.url, 0) as again:
            with pytest.raises(Refused, match="No such scene"):
                await again.open(scene=scene)
            assert (await again.open(scene=scene, save=save))["scene"] == scene
            server.process.kill()
            await again.reading
            assert again.socket.close_code == 1012

    # `started` waits until all that hold the server's output have ended.
    with two_workers(tmp_path) as server:
        asyncio.run(survive(server))
    assert server.log == "A worker ended, with status -9. Another takes its place.\n"


@thorough
@on_posix
def test_sigterm_ends_a_relayed_turn_with_a_last_word(serve, tmp_path):
    serve(lambda _: Stream(["Hello ", 600]))
    with two_workers(tmp_path, "--model", "gpt-6-sol") as server, connection(server.url, 0) as http:
        name = http.post("/npcs").json()["id"]
        with (
            connection(server.url, 1 - worker_of(name)) as other,
            other.stream("POST", f"/npcs/{name}/turns", json={"text": "Hi"}) as response,
        ):
            lines = response.iter_lines()
            next(line for line in lines if line == "event: speech")
            server.process.terminate()
            assert "The server stopped" in events_in("\n".join(lines))[-1]["message"]
        assert server.process.wait(60) == -signal.SIGTERM
    assert server.log == ""


@thorough
def test_what_stops_one_worker_from_starting_stops_the_server(kinesic):
    code, _, error = kinesic("serve", "--workers", "2", "--port", "0", "--folder", __file__)
    assert (code, error.count("is a file"), "http://" in error) == (1, 1, False)
    assert "Give 1 to" in kinesic("serve", "--workers", "0")[2]
