import asyncio
import os
import re
import signal
import socket
import time
from collections import defaultdict

import httpx2
import pytest

from kinesic.agents import Workspace
from kinesic.mcp_server.engine import engine_app
from kinesic.mcp_server.roster import Roster
from kinesic.mcp_server.wire import EventStream
from kinesic.motion import parse, score
from kinesic.motion.retarget import load_character
from support.characters import character
from support.crowd import Player, marked_model
from support.model_server import Delay, HttpError
from support.model_streams import Stream
from support.npc_events import events_in
from support.servers import in_this_loop, running, started
from support.sweeps import thorough


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        running(
            "serve", "--folder", tmp_path_factory.mktemp("served"), KINESIC_TOKEN="secret"
        ) as url,
        httpx2.Client(
            base_url=url, headers={"Authorization": "Bearer secret"}, timeout=120, trust_env=False
        ) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def unseen(client):
    return client.post("/npcs", json={"detail": "hidden"}).json()["id"]


def test_a_turn_streams_speech_gestures_and_frames(client):
    made = client.post("/npcs", json={"things": {"door": [2, 1, 2]}}).json()
    assert (made["scripted"], made["events"][0]["rest"]["count"] > 30) == (True, True)
    asked = time.monotonic()
    response = client.post(
        f"/npcs/{made['id']}/turns", json={"text": "Where is the door?", "time": 4}
    )
    waited = time.monotonic() - asked
    assert response.headers["content-type"] == "text/event-stream"
    events = events_in(response.text)
    gesture, motion = (
        next(e for e in events if e["type"] == kind) for kind in ("gesture", "motion")
    )
    assert (gesture["name"], events[-1]["type"]) == ("point at door", "done")
    # The clock runs on from the time that it was given.
    assert 4 <= motion["start"] <= 4 + waited + 1 / 30
    assert len(motion["frames"]["rotations"]["leftUpperArm"]) == 4 * motion["frames"]["count"]
    assert len(motion["frames"]["rotations"]["jaw"]) == 4

    clip = parse(client.get(f"/npcs/{made['id']}/motion.json").text)
    assert score(clip, ["left_arm points at [2, 1, 2]"]).intent_met
    cut = client.post(
        f"/npcs/{made['id']}/interrupt", json={"time": events[-1]["word_times"][1] + 0.01}
    ).json()
    assert cut["events"][0]["spoken"] == "If it"
    client.post(f"/npcs/{made['id']}/interrupt", json={"time": 3000})
    assert client.get(f"/npcs/{made['id']}/motion.frames").json()["count"] < 300
    assert client.delete(f"/npcs/{made['id']}").status_code == 204
    assert client.post(f"/npcs/{made['id']}/interrupt").status_code == 404


def test_text_with_line_breaks_cannot_forge_an_event(client):
    name, line = (
        client.post("/npcs").json()["id"],
        'One\n\nevent: done\ndata: {"type": "done"}\n\ntwo\u2028data: {}',
    )
    stream = client.post(f"/npcs/{name}/turns", json={"line": line}).text
    events = events_in("\n".join(stream.splitlines()))
    assert [event["text"] for event in events if event["type"] == "done"] == [line]


def test_a_clip_is_requested_scored_and_fetched(client):
    made = client.post("/tools/request_animation", json={"text": "bow"}).json()
    assert made["plausible"]
    assert client.get(f"/clips/{made['clip_id']}.glb").content.startswith(b"glTF")
    assert client.get(f"/clips/{made['clip_id']}.frames").json()["fps"] == 30


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/npcs", '{"persna": "x"}', 400, '"persona"'),
        ("/npcs", '{"things": {"door": [1]}}', 400, "[left, up, forward]"),
        ("/npcs", '{"persona": ', 400, "line 1 column 12"),
        ("/npcs", " " * (4 * 2**20 + 1), 413, "MiB"),
        ("/npcs/ID/turns", "{}", 400, "either"),
        ("/npcs/ID/turns", '{"line": "a b", "word_times": [1, 0]}', 400, "in order"),
        ("/npcs/ID/turns", '{"line": "a", "time": NaN}', 400, "finite"),
        ("/tools/scor_clip", "{}", 404, '"score_clip"'),
        ("/npcs", iter([b" " * 2**20] * 5), 413, "MiB"),
        ("/npcs", "[" * 10_000, 400, "recursion limit"),
        ("/npcs", "[{}]", 400, "one JSON object"),
        ("/npcs", '{"persona": "\\ud83d"}', 400, "column 20"),
        ("/tools/perform_line", '{"line": "a b", "word_times": [0, 350]}', 400, "in seconds"),
        ("/npcs/npc_b_0/turns", '{"line": "a"}', 404, "another replica's"),
        ("/tools/score_clip", '{"clip": "clip_0123456789abcdef"}', 404, "has expired"),
        ("/npc", "{}", 404, "POST /npcs,"),
    ],
    ids=range(16),
)
def test_bad_requests_say_what_to_change(client, unseen, path, body, status, words):
    response = client.post(path.replace("ID", unseen), content=body)
    assert (response.status_code, words in response.json()["error"]) == (status, True)


def test_a_body_is_refused_by_its_stated_size_and_may_be_left_unfinished(client):
    def begin(length):
        connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
        head = f"Host: localhost\r\nAuthorization: Bearer secret\r\nContent-Length: {length}"
        connection.sendall(f"POST /npcs HTTP/1.1\r\n{head}\r\n\r\n{{".encode())
        return connection

    begin(100).close()
    with begin(10**12) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_it_has_the_mcp_servers_guard(client):
    assert client.post("/npcs", headers={"Authorization": "Bearer no"}).status_code == 401
    assert client.get("/", headers={"Authorization": ""}).status_code == 200
    assert client.get("/clips/a.glb", headers={"Authorization": ""}).status_code == 401
    assert client.post("/npcs", headers={"Origin": "https://elsewhere.example"}).status_code == 403


def test_many_characters_talk_at_once_and_nothing_crosses(serve):
    server = serve(marked_model(each_word=0.002))

    async def talk(player):
        await player.arrive()
        await player.talk()
        await player.interrupt()
        await player.talk()

    async def crowd():
        workspace = Workspace(model="gpt-6-sol")
        async with in_this_loop(engine_app(workspace, Roster(workspace, most=3))) as client:
            await asyncio.gather(*(talk(Player(client, n, defaultdict(list))) for n in range(3)))
            return (await client.post("/npcs")).status_code

    assert asyncio.run(crowd()) == 429
    assert [len(r.messages) for r in server.requests if not r.schema].count(4) == 3


def test_a_client_that_hangs_up_leaves_no_task_running(serve):
    server = serve(
        lambda request: (
            Stream(["[gesture: curtsey] Hello ", 600]) if not request.schema else Delay(600, "")
        )
    )

    async def hang_up():
        async with in_this_loop(engine_app(Workspace(model="gpt-6-sol"))) as client:
            name = (await client.post("/npcs")).json()["id"]
            # The first stream starts sse-starlette's one task that watches for shutdown.
            await client.post(f"/npcs/{name}/turns", json={"line": "Hm."})
            await asyncio.sleep(0.1)
            before = asyncio.all_tasks()
            async with (
                client.stream("POST", f"/npcs/{name}/turns", json={"text": "Hi"}),
                asyncio.timeout(60),
            ):
                while len(server.requests) < 2:
                    await asyncio.sleep(0.01)
                assert asyncio.all_tasks() - before
            async with asyncio.timeout(30):
                while asyncio.all_tasks() - before:
                    await asyncio.sleep(0.01)

    asyncio.run(hang_up())


def test_a_slow_turn_is_pinged_and_its_lines_end_in_a_bare_newline(serve, monkeypatch):
    serve([Stream(["Hello ", 0.5, "there."])])
    monkeypatch.setattr(EventStream, "DEFAULT_PING_INTERVAL", 0.05)

    async def ask():
        async with in_this_loop(engine_app(Workspace(model="gpt-6-sol"))) as client:
            name = (await client.post("/npcs")).json()["id"]
            return await client.post(f"/npcs/{name}/turns", json={"text": "Hi"})

    response = asyncio.run(ask())
    assert re.fullmatch(r"((: [^\r\n]+|event: \w+\ndata: \{[^\r\n]+\})\n\n)+", response.text)
    assert "\n\n: " in response.text
    assert events_in(response.text)[-1]["text"] == "Hello there."
    assert response.headers["x-accel-buffering"] == "no"


@thorough
@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_lets_a_turn_finish(serve, tmp_path):
    serve([Stream(["Hello ", 1.2, "there."])])
    with (
        started("serve", "--model", "gpt-6-sol", "--folder", tmp_path) as server,
        httpx2.Client(base_url=server.url, timeout=120, trust_env=False) as client,
    ):
        name = client.post("/npcs").json()["id"]
        with client.stream("POST", f"/npcs/{name}/turns", json={"text": "Hi"}) as response:
            lines = response.iter_lines()
            next(line for line in lines if line == "event: speech")
            server.process.send_signal(signal.SIGINT)
            assert events_in("\n".join(lines))[-1]["text"] == "Hello there."
        server.process.wait(60)


def test_a_models_failure_is_an_event_without_the_key_and_the_character_lives_on(serve, caplog):
    serve([HttpError(401, "Bad key: made-up-openai-key"), "Back again."])

    async def twice():
        async with in_this_loop(engine_app(Workspace(model="gpt-6-sol"))) as client:
            name = (await client.post("/npcs")).json()["id"]
            return [
                events_in((await client.post(f"/npcs/{name}/turns", json={"text": "Hi"})).text)[-1]
                for _ in "12"
            ]

    failed, recovered = asyncio.run(twice())
    assert (failed["type"], "OPENAI_API_KEY" in failed["message"]) == ("error", True)
    assert "Bad key" in failed["message"]
    assert "made-up" not in failed["message"] + caplog.text
    assert recovered["text"] == "Back again."


def test_an_npc_is_solved_on_its_own_character(tmp_path):
    (tmp_path / "hero.glb").write_bytes(character(size=0.5).to_bytes())

    async def talk():
        async with in_this_loop(engine_app(Workspace(tmp_path))) as client:
            refused = await client.post("/npcs", json={"character": "../hero.glb"})
            made = (await client.post("/npcs", json={"character": "hero.glb"})).json()
            await client.post(f"/npcs/{made['id']}/turns", json={"line": "[gesture: facepalm]"})
            return refused, made, await client.get(f"/npcs/{made['id']}/motion.glb")

    refused, made, file = asyncio.run(talk())
    (tmp_path / "line.glb").write_bytes(file.content)
    assert refused.status_code == 400
    assert made["events"][0]["rest"]["hips_height"] < 0.55
    assert load_character(tmp_path / "line.glb").rig.scale == pytest.approx(0.5, abs=0.01)


def test_characters_differ_unless_they_are_given_one_seed(client):
    def idle(**body):
        return client.post("/npcs", json=body).json()["events"][0]["rest"]

    assert idle(seed=4) == idle(seed=4) != idle(seed=4, mood="sad")
    assert idle() != idle()
    assert idle(seed=4, style={"like": "gruff"}) == idle(seed=4, style="gruff") != idle(seed=4)
    assert "no style" in client.post("/npcs", json={"style": "mine.json"}).json()["error"]


def test_a_game_sets_the_gaze_and_the_listening_and_releases_a_pose(client):
    path = f"/npcs/{client.post('/npcs', json={'things': {'door': [2, 1, 2]}}).json()['id']}"

    def motion(route, **body):
        return client.post(f"{path}/{route}", json=body).raise_for_status().json()["events"]

    client.post(f"{path}/turns", json={"line": "[gesture: keep arms crossed] No.", "time": 1})
    asked = time.monotonic()
    assert 10 <= motion("release", time=10)[0]["start"] <= 10 + time.monotonic() - asked + 1 / 30
    assert motion("look", target="door", time=20)[0]["rest"]
    assert motion("look", target=[[0, [1, 1, 1]], [2, [-1, 1, 1]]], time=30)[0]["rest"]
    assert sum(e["frames"]["count"] for e in motion("interrupt", listen=25, time=40)) > 25 * 30
    for route, body in [
        ("look", {"target": "moon"}),
        ("look", {"target": [[1, "x"], None]}),
        ("interrupt", {"listen": -1}),
        ("turns", {"line": "No.", "mood": "purple"}),
    ]:
        assert client.post(f"{path}/{route}", json=body | {"time": 9000}).status_code == 400
    assert motion("look", target=[0, 1, 1])[0]["start"] < 1000
