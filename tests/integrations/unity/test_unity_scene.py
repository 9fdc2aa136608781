"""The Unity package's scenes, under mono against `kinesic serve`.

The game is paused, and a second client sets the clock, so that nothing depends on real time.
"""

import asyncio
import json
import socket
import subprocess
from functools import wraps
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE, BONES
from kinesic.motion.body.kinematics import forward_kinematics
from kinesic.motion.body.rig import STANDARD_RIG
from support.characters import character
from support.faces import avatar
from support.model_server import ModelServer, ToolCall
from support.model_streams import Stream
from support.mono import MIRROR, PACKAGE, compile_to
from support.servers import running, started
from support.speech import hum, voice_server
from support.sweeps import thorough
from support.unity_game import AXES, TOKEN, Game, degrees_apart, in_order, joints_in_unity

VOICE = "openai:tts-1/alloy"
MUG = {"name": "Mug", "size": [0.08, 0.1, 0.08], "use": "Hold"}


def turned_right(degrees):
    """Return Unity's `Quaternion.Euler(0, degrees, 0)`."""
    return rot.from_rotvec(np.radians([0, degrees, 0])).tolist()


def in_a_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    sources = [Path(__file__).with_name("Game.cs"), *PACKAGE.glob("Core/*.cs")]
    program = compile_to(tmp_path_factory.mktemp("mono") / "Game.exe", *sources)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["mono", program], **pipes) as process:
        yield Game(process)


def shopkeeper(request):
    last = request.body["messages"][-1]
    if last["role"] == "tool":
        return f"It is {last['content']}."
    return Stream(["Let me see. "], calls=(ToolCall("sell", {"item": "Schwert ⚔", "n": 2**60}),))


@pytest.fixture(scope="module")
def url(game, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    (folder / "short.glb").write_bytes(character(size=0.6).to_bytes())
    (folder / "avatar.vrm").write_bytes(avatar({"blink": {}, "happy": {}}).to_bytes())
    wav = hum((0.1, 1.9), seconds=2).wav()
    with ModelServer(shopkeeper) as model, voice_server(lambda _: (200, wav)) as (voices, _):
        options = ["--model", "openai:shopkeeper", "--voice", VOICE, "--voice-url", voices]
        variables = model.environment | {"KINESIC_TOKEN": TOKEN}
        with running("serve", "--folder", folder, *options, **variables) as address:
            yield address


@in_a_loop
async def test_frames_play_on_a_rig_of_any_axes_and_a_face_on_shapes_of_any_spelling(game, url):
    game.connect(url)
    game("add", "Märta", place=[2, 0, -1], turn=turned_right(90))
    async with game.watched(url, "Märta") as watcher:
        assert game.actor("Märta")["facing"] == pytest.approx(-90, abs=15)
        assert await game.ask("perform", "Märta", "[mood: happy] Ah, [gesture: wave] father.")
        await game.until(lambda: game.seen("done", "Märta"))
        [(_, start, end)], [(_, over)] = game.seen("gesture", "Märta"), game.seen("done", "Märta")
        root, rotations, curves = await game.settled("Märta", (start + end) / 2)
        assert (game.seen("started", "Märta"), game.seen("finished", "Märta")) == ([["wave"]], [])

        wanted = forward_kinematics(STANDARD_RIG, rotations[None], root[None]).positions[0]
        solved = game.solve("Märta", unit=100, size=0.01)
        assert np.allclose(joints_in_unity(solved), wanted @ MIRROR, atol=0.003)
        # A shorter character stands on the same spot, and on the floor.
        assert game.solve("Märta", unit=0.5)["hips"] == pytest.approx(
            root @ MIRROR * [1, 0.5, 1], abs=0.01
        )

        levels = dict(zip(watcher.actors["Märta"]["curves"], curves, strict=True))
        meshes = [
            {"name": "Head", "shapes": ["Fat", "blendShape1.mouthSmile_L", "JawOpen"]},
            {"name": "Teeth", "shapes": ["jawOpen"]},
        ]
        assert levels["mouthSmileLeft"] > 0.1
        assert game("face", "Märta", meshes=meshes) == pytest.approx(
            {"Head/blendShape1.mouthSmile_L": levels["mouthSmileLeft"]}
            | dict.fromkeys(["Head/JawOpen", "Teeth/jawOpen"], levels["jawOpen"]),
            abs=0.003,
        )
        await game.go_to(over + 0.01)
        assert game.seen("finished", "Märta") == [["Ah, father."]]


@in_a_loop
async def test_a_characters_own_face_plays_on_its_own_mesh_by_name_or_else_by_number(game, url):
    game.connect(url)
    game("add", "Aki", character="avatar.vrm", mood="happy")
    async with game.watched(url, "Aki"):
        await game.settled("Aki", game.state["time"] + 2)
    hat = {"name": "hat", "shapes": ["key1"]}
    for shapes, smile in [(["key1", "key0"], "key1"), (["0", "1"], "1")]:
        weights = game("face", "Aki", meshes=[hat, {"name": "mesh0", "shapes": shapes}])
        assert set(weights) == {f"mesh0/{shape}" for shape in shapes}
        assert weights[f"mesh0/{smile}"] > 0.2


@in_a_loop
async def test_a_far_actor_has_no_face_and_a_hidden_one_catches_up_when_it_is_shown(game, url):
    game.connect(url)
    game("add", "Bram", mood="happy")
    async with game.watched(url, "Bram") as watcher:
        await game.settled("Bram", later := game.state["time"] + 2)
        assert any(game.actor("Bram")["curves"])
        game("detail", "Bram", "Far")
        await game.until(lambda: max(game.actor("Bram")["curves"]) < 1e-3, seconds=1)

        game("detail", "Bram", "Hidden")
        await game.ask("do", "Bram", "walk 3 steps")
        # The clock is told as a hair short of this frame, which is the first after the gap.
        number = 30 * round(later + 10) + 1
        await game.go_to(number / 30)
        await watcher.poses("Bram", number, number + 1)
        assert game.frame(2)["actors"]["Bram"]["root"][2] < 0.3
        game("detail", "Bram", "Full")
        assert (await game.settled("Bram", number / 30))[0][2] > 1


@in_a_loop
async def test_a_jump_of_the_frames_is_eased(game, url):
    game.connect(url)
    game("add", "Bram")
    async with game.watched(url, "Bram") as watcher:
        assert await game.ask("do", "Bram", "bow")
        await game.until(lambda: game.seen("gesture", "Bram"))
        [(_, start, end)] = game.seen("gesture", "Bram")
        _, upright, _ = await game.settled("Bram", start)
        middle = round((start + end) * 15) / 30
        await watcher.ask("clock", time=middle)
        await game.until(lambda: game.state["time"] > start + 0.1, seconds=0)
        assert degrees_apart(in_order(game.actor("Bram")), upright) < 0.1
        _, bowed, _ = await game.settled("Bram", middle)
        assert degrees_apart(upright, bowed) > 15


@in_a_loop
async def test_a_sound_plays_from_its_time_and_stops_at_an_interruption(game, url):
    game.connect(url)
    game("add", "Bram")
    async with game.watched(url, "Bram"):
        await game.ask("perform", "Bram", "The pass is shut. Stay for some soup.")
        await game.until(lambda: game.seen("done", "Bram"))
        (start, end, rate, loudest), (later, *_) = game.seen("sound", "Bram")
        assert (rate, loudest) == (16_000, pytest.approx(0.5, abs=0.01))
        assert end - start == pytest.approx(2, abs=0.25)
        assert game.actor("Bram")["sample"] is None
        await game.go_to(start + 0.5)
        assert game.actor("Bram")["sample"] == pytest.approx(rate / 2, abs=3)
        await game.ask("interrupt", "Bram")
        for time in (start + 0.51, later + 0.5, later + 30):
            await game.go_to(time)
            assert game.actor("Bram")["sample"] is None
        assert (game.seen("interrupted", "Bram"), game.seen("finished", "Bram")) == ([[]], [])


@in_a_loop
async def test_a_thing_changes_hands_on_its_frames(game, url):
    game.connect(url)
    game("add", "Mara")
    game("add", "Bram", place=[-1, 0, 0.5], character="short.glb")
    # Only its last place counts.
    for x in (3, 2, 0.2):
        game("place", place=[x, 0.9, 0.5], **MUG)
    async with game.watched(url, "Mara", "Bram") as watcher:
        assert await game.ask("do", "Mara", "pick up Mug")
        [(_, grabs)] = await game.until(lambda: game.seen("grab", "Mara"))
        await game.go_to(grabs - 0.01)
        assert not game.actor("Mara")["holding"]
        await game.go_to(grabs + 0.001)
        assert game.actor("Mara")["holding"] == ["Mug"]
        await game.settled("Mara", grabs)
        solved = game.solve("Mara")
        hand = joints_in_unity(solved)[BONE[solved["Mug"]["bone"]]]
        assert hand + solved["Mug"]["offset"] == pytest.approx([-0.2, 0.9, 0.5], abs=0.03)
        assert rot.rotate(np.array(solved["Mug"]["rotation"]), np.array([0, 1.0, 0]))[1] > 0.95

        # The game's object goes with the hand, which is no news to the server.
        game("place", place=[9, 9, 9], **MUG)
        assert await game.ask("do", "Mara", "give Mug to Bram")
        assert not watcher.all("thing")
        [(_, passes)] = await game.until(lambda: game.seen("grab", "Bram"))
        await game.go_to(passes + 0.001)
        assert game.order("grabbed", "released") == [
            *[("grabbed", "Mara"), ("released", "Mara"), ("grabbed", "Bram")]
        ]
        assert game.seen("released", "Mara")[0][:2] == ["Mug", "Bram"]

        await game.ask("do", "Bram", "put down Mug")
        [(_, drops)] = await game.until(lambda: game.seen("release", "Bram"))
        await game.go_to(drops + 0.001)
        [(_, to, place)] = game.seen("released", "Bram")
        assert (to, place) == (None, pytest.approx(watcher.last("release")["place"]))
        assert game.state["placed"]["Mug"] == place


@in_a_loop
async def test_with_the_games_legs_the_upper_body_plays_over_the_animators_hips(game, url):
    game.connect(url)
    game("add", "Bram", game_legs=True)
    game("place", "Bram", place=[4, 0, 1], turn=turned_right(-60))
    game("place", "player", place=[5, 1.6, 3])
    async with game.watched(url, "Bram") as watcher:
        assert [thing["name"] for thing in watcher.scene["things"]] == ["player"]
        await game.ask("do", "Bram", "wave")
        root, rotations, _ = await game.settled("Bram", game.state["time"] + 1.2)
        assert root[[0, 2]] == pytest.approx([4, 1], abs=0.1)
        assert game.actor("Bram")["facing"] == pytest.approx(60, abs=10)

    lean = rot.from_rotvec(np.array([0.3, -1.0, 0.1]))
    solved = game.solve("Bram", animated=rot.multiply(lean, AXES[0]).tolist())
    assert set(BONES) - set(solved["upper"]) == {"hips"} | {
        side + part
        for side in ("left", "right")
        for part in ("UpperLeg", "LowerLeg", "Foot", "Toes")
    }
    rotations[0] = lean * [1, -1, -1, 1]
    wanted = forward_kinematics(STANDARD_RIG, rotations[None], np.zeros((1, 3))).positions[0]
    assert np.allclose(joints_in_unity(solved), wanted @ MIRROR, atol=0.003)


@in_a_loop
async def test_the_game_answers_its_tools(game, url):
    game.connect(url)
    game("add", "Bram", tool='{"properties": {"item": {"type": "string"}}}')
    game("tell", "Bram", "A sword, please.")
    [(name, arguments)] = await game.until(lambda: game.seen("call", "Bram"))
    assert (name, json.loads(arguments)) == ("sell", {"item": "Schwert ⚔", "n": 2**60})
    assert await game.ask("answer", text="sold")
    [(line, _)] = await game.until(lambda: game.seen("done", "Bram"))
    assert line.endswith("It is sold.")


@in_a_loop
async def test_a_save_is_loaded_and_a_bad_one_costs_nothing(game, url):
    game.connect(url)
    game("add", "Bram", place=[1, 0, 0])
    game("place", place=[0, 1, 2], **MUG)
    assert await game.ask("set", "Bram", "sad")
    scene, alone = await game.ask("save"), await game.ask("save", "Bram")
    game("place", place=[5, 1, 2], **MUG)
    game("add", "Twin", save=alone)
    async with game.watched(url, "Twin") as watcher:
        assert watcher.actors["Twin"]["mood"] == "sad"
        for broken in (scene[:-9], '{"version": 99}'):
            assert await game.ask("load", text=broken) is False
        assert len(game.seen("failed")) == 2
        assert await game.ask("set", "Bram", "happy")
        assert (game.state["id"], game.state["placed"]["Mug"]) == (
            watcher.scene["scene"],
            [5, 1, 2],
        )

        game("remove", "Twin")
        assert await game.ask("load", text=scene)
        assert (game.seen("loaded"), game.state["placed"]["Mug"]) == ([[]], [0, 1, 2])
        await watcher.reading
        assert watcher.socket.close_reason == "The scene was closed."
    async with game.watched(url, "Bram") as watcher:
        assert {name: actor["mood"] for name, actor in watcher.actors.items()} == {"Bram": "sad"}
        # A scene that a client has ended does not come back.
        await watcher.ask("close")
        await game.until(lambda: not game.state["open"])
        assert await game.ask("relax", "Bram") is False
        assert "closed" in game.seen("failed", "Bram")[0][0]


@in_a_loop
async def test_what_the_server_refuses_is_told_and_the_rest_goes_on(game, url):
    game.connect(url)
    game("add", "Bram")
    game("add", "Moody", mood="qwzx")
    game("add", "Smith", tool="{")
    for call, fields in [("look", {"place": [1, 1, 1]}), ("look", {}), ("relax", {})]:
        assert await game.ask(call, "Bram", **fields)
    assert await game.ask("do", "Bram", "qwzx") is False
    assert all("qwzx" in game.seen("failed", name)[0][0] for name in ("Bram", "Moody"))
    assert '"sell"' in game.seen("failed", "Smith")[0][0]

    game.connect(url, token="no")
    assert "KINESIC_TOKEN" in (await game.until(lambda: game.seen("failed")))[0][0]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        game.connect(f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert await game.ask("save") is None
        assert "kinesic serve" in game.seen("failed")[0][0]


@thorough
@in_a_loop
async def test_a_server_that_is_killed_goes_on_from_the_games_own_save(game, tmp_path):
    serve = ["serve", "--model", "offline", "--folder", tmp_path]
    with started(*serve) as server:
        game.connect(server.url)
        for name, x in [("Mara", 0), ("Gone", 2)]:
            game("add", name, place=[x, 0, 0])
        async with game.watched(server.url, "Mara", "Gone") as watcher:
            await game.ask("tell", "Mara", "Please sit down.")
            [(_, over)] = await game.until(lambda: game.seen("done", "Mara"))
            root, seated, _ = await game.settled("Mara", over + 3)
            game.frame(11)
            # No time passes, so none of this is in a save.
            game("remove", "Gone")
            game("add", "Late", place=[-2, 0, 0])
            game("place", place=[0, 1, 2], **MUG)
            game("relax", "Late")
            await game.until(lambda: "answer" in game.state, seconds=0)
            server.process.kill()
            await watcher.reading
    await game.until(lambda: game.seen("failed"))
    assert await game.ask("tell", "Mara", "Hello") is False

    with started(*serve, "--port", urlsplit(server.url).port) as server:
        await game.until(lambda: game.state["open"], seconds=0.1)
        async with game.watched(server.url, "Mara", "Late") as watcher:
            assert (set(watcher.actors), set(game.state["actors"])) == ({"Mara", "Late"},) * 2
            assert watcher.actors["Mara"]["history"][0][0] == "Please sit down."
            assert [thing["place"] for thing in watcher.scene["things"] if thing["use"]] == [
                [0, 1, 2]
            ]
            again, still, _ = await game.settled("Mara", game.state["time"])
            assert again == pytest.approx(root, abs=0.03)
            assert degrees_apart(still[:1], seated[:1]) < 5
