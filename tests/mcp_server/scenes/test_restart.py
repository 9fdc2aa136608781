"""`kinesic serve` itself: who may open its socket, and what outlives it."""

import asyncio
import os
import signal
from base64 import urlsafe_b64encode

import httpx2
import numpy as np
import pytest
from websockets.exceptions import InvalidStatus

from kinesic.hosting.limits import MOST_BYTES
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from support.characters import character
from support.servers import started
from support.sweeps import thorough
from support.wire_client import FPS, joined, socket_to

TOKEN, GAME = "a token, made up?", "http://game.example:5173"
BEARING = {"Authorization": f"Bearer {TOKEN}"}
SAVED_AT = 3


def server(folder):
    flags = "--folder", folder, "--allow-origin", "HTTP://Game.Example:5173/"
    return started("serve", *flags, KINESIC_TOKEN=TOKEN)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with server(tmp_path_factory.mktemp("served")) as running:
        yield running.url.rstrip("/")
    assert running.log == ""


def handshake(url, **options):
    async def shake():
        try:
            async with socket_to(url, **options) as socket:
                return socket.subprotocol
        except InvalidStatus as refusal:
            return refusal.response.status_code

    return asyncio.run(shake())


def test_only_the_servers_own_pages_and_those_allowed_can_open_the_socket(url):
    def from_(origin):
        return handshake(url, origin=origin, additional_headers=BEARING)

    assert {from_(origin) for origin in (None, url, GAME)} == {"kinesic.1"}
    others = "http://127.0.0.1:5173", "http://game.example", "https://game.example:5173", "null"
    assert {from_(origin) for origin in others} == {403}


def test_the_token_may_come_as_a_subprotocol_and_the_version_must_be_asked_for(url):
    offer = "bearer." + urlsafe_b64encode(TOKEN.encode()).decode().rstrip("=")
    assert handshake(url, subprotocols=[offer, "kinesic.1"]) == "kinesic.1"
    assert handshake(url) == handshake(url, subprotocols=["kinesic.1", offer[:-1]]) == 401
    assert handshake(url, subprotocols=["kinesic.2", offer]) == 400


def test_an_allowed_page_passes_a_preflight_and_can_read_even_a_refusal(url):
    asking = {"Access-Control-Request-Method": "PUT"}
    asking |= {"Access-Control-Request-Headers": "authorization"}
    with httpx2.Client(base_url=url, trust_env=False, timeout=120) as http:

        def answer(method, origin, headers):
            response = http.request(method, "/characters", headers=headers | {"Origin": origin})
            return response.status_code, response.headers.get("access-control-allow-origin")

        assert answer("OPTIONS", GAME, asking) == (200, GAME)
        assert answer("PUT", GAME, {}) == (401, GAME)
        assert answer("OPTIONS", "http://other.example", asking) == (400, None)
        assert answer("PUT", "http://other.example", BEARING) == (403, None)


def test_a_message_past_the_limit_closes_the_socket_but_a_character_may_be_larger(url):
    async def send(text):
        async with joined(url, additional_headers=BEARING) as client:
            await asyncio.gather(client.socket.send(text, text=True), return_exceptions=True)
            await client.reading
            return client.socket.close_code

    # The server may hang up while the rest is still on its way, before its code is read.
    assert asyncio.run(send(b" " * (MOST_BYTES + 1))) in (1009, 1006)
    assert asyncio.run(send(b"\xff")) == 1007
    large = character().to_bytes() + bytes(MOST_BYTES)
    calling = {"headers": BEARING, "trust_env": False, "timeout": 120}
    assert httpx2.put(f"{url}/characters", content=large, **calling).status_code == 201


@thorough
@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_a_server_that_is_killed_goes_on_from_a_save_with_no_jump(tmp_path):
    (tmp_path / "child.glb").write_bytes(character(size=0.7).to_bytes())
    frame = SAVED_AT * FPS

    async def before(running):
        async with joined(running.url, additional_headers=BEARING) as client:
            await client.open_paused(1)
            await client.ask("place", name="door", place=[3, 1, 2])
            await client.ask(
                "add", actor="Mara", character="child.glb", place=[2, 0, 1], facing=70, seed=1
            )
            await client.ask("tell", actor="Mara", text="Hello!")
            await client.hear("done")
            await client.poses("Mara", FPS, 2 * FPS + 1)
            await client.ask("clock", time=SAVED_AT)
            save = (await client.ask("save"))["save"]
            played = await client.poses("Mara", frame - 3, frame + 30)
            running.process.kill()
            await client.reading
            return client.scene["scene"], save, played

    async def after(running, scene, save):
        async with joined(running.url, additional_headers=BEARING) as client:
            await client.open_paused(SAVED_AT, scene=scene, save=save)
            played = await client.poses("Mara", frame, frame + 30)
            running.process.send_signal(signal.SIGINT)
            await client.reading
            return client, played

    with server(tmp_path) as first:
        scene, save, (hips, rotations, _) = asyncio.run(before(first))
    with server(tmp_path) as second:
        client, (new_hips, new_rotations, _) = asyncio.run(after(second, scene, save))
        second.process.wait(60)

    assert (client.socket.close_code, second.log) == (1012, "")
    assert (client.scene["scene"], client.scene["things"][0]["name"]) == (scene, "door")
    assert client.actors["Mara"]["history"][0][0] == "Hello!"
    # Eyes do jump.
    eyes = [BONE["leftEye"], BONE["rightEye"]]
    rotations, new_rotations = (np.delete(each, eyes, 1) for each in (rotations, new_rotations))
    joined_up = np.concatenate([rotations[:3], new_rotations])
    steps, usual = (rot.angle_between(r[1:], r[:-1]).max(axis=1) for r in (joined_up, rotations))
    assert usual[2] > np.radians(1), "It is saved in the middle of a wave."
    assert steps.max() < 1.5 * usual.max()
    assert rot.angle_between(new_rotations[0], rotations[3]).max() < usual[2] / 2
    assert np.abs(new_hips - hips[3]).max() < 0.05
