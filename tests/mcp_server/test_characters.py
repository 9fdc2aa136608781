"""Putting a character in the server's folder, and getting it back."""

import asyncio
import json

import httpx2
import pytest

from kinesic.agents import Workspace
from kinesic.mcp_server import characters
from kinesic.mcp_server.engine import engine_app
from kinesic.mcp_server.roster import Roster
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.container import unwrap
from kinesic.motion.files.gltf.document import parse_gltf
from support.characters import as_vrm, character

HERO = character(size=0.8).to_bytes()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "served").mkdir()
    return tmp_path / "served"


@pytest.fixture
def call(folder):
    transport = httpx2.ASGITransport(engine_app(Workspace(folder)))

    async def call(method, path, **body):
        async with httpx2.AsyncClient(transport=transport, base_url="http://app") as http:
            return await http.request(method, path, **body)

    return lambda method, path, **body: asyncio.run(call(method, path, **body))


def test_a_character_is_named_by_its_content_and_can_be_played_and_fetched(call, folder):
    vrm = as_vrm(character(), 1).to_bytes()
    names = [call("PUT", "/characters", content=f).json()["character"] for f in (HERO, HERO, vrm)]
    assert [name[-4:] for name in names] == [".glb", ".glb", ".vrm"]
    assert sorted(path.name for path in folder.iterdir()) == sorted(names[1:])
    assert call("GET", f"/characters/{names[0]}").content == HERO
    assert call("POST", "/npcs", json={"character": names[0]}).status_code == 201


def crate():
    (builder := GlbBuilder()).add("nodes", {"name": "crate"})
    return builder.to_bytes()


def needing(uri):
    builder = character()
    builder.add("images", {"uri": uri})
    return builder.to_bytes()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "no GLB or VRM"),
        (b"--form\r\n" + HERO, "not a form"),
        (HERO[:5000], "cut short"),
        (GlbBuilder().to_bytes(), "is empty"),
        (crate(), "Cannot use the character"),
        (needing("notes.txt"), 'needs another, "notes.txt"'),
    ],
    ids=["empty", "a form", "cut short", "no node", "no skeleton", "in pieces"],
)
def test_what_is_no_usable_character_is_refused_with_the_reason(call, folder, content, reason):
    response = call("PUT", "/characters", content=content)
    assert (response.status_code, list(folder.iterdir())) == (400, [])
    assert reason in response.json()["error"]


def test_a_file_and_the_folder_each_have_a_limit(call, monkeypatch):
    async def unannounced():
        yield HERO
        yield b" "

    monkeypatch.setattr(characters, "LARGEST_CHARACTER", len(HERO))
    monkeypatch.setattr(characters, "QUOTA", len(HERO))
    other = character(without=["jaw", "leftEye", "rightEye"]).to_bytes()
    sent = HERO + b" ", unannounced(), HERO, other, HERO
    statuses = [call("PUT", "/characters", content=each).status_code for each in sent]
    assert statuses == [413, 413, 201, 429, 201]


def test_only_characters_inside_the_folder_are_given_out(call, folder):
    (outside := folder.parent / "outside.glb").write_bytes(HERO)
    (folder / "link.glb").symlink_to(outside)
    (folder / ".hidden.glb").write_bytes(HERO)
    for name in ("notes.txt", "notes.glb"):
        (folder / name).write_text("Not for clients.")
    asked = "notes.txt", "absent.glb", "notes.glb", "link.glb", ".hidden.glb", "..%2Foutside.glb"
    statuses = [call("GET", f"/characters/{name}").status_code for name in asked]
    assert statuses == [404, 404, 400, 400, 400, 400]


def test_the_mannequin_and_a_gltf_in_pieces_each_come_as_one_glb(call, folder):
    document, binary = unwrap(HERO)
    document["buffers"][0]["uri"] = "hero.bin"
    (folder / "cast").mkdir()
    (folder / "cast" / "hero.bin").write_bytes(binary)
    (folder / "cast" / "hero.gltf").write_text(json.dumps(document))
    hero = parse_gltf(call("GET", "/characters/cast/hero.gltf").content)
    assert (hero.format, hero.document["nodes"]) == ("glb", document["nodes"])
    assert "hips" in parse_gltf(call("GET", "/characters/mannequin.glb").content).skeleton.names


def test_npcs_that_arrive_together_share_one_reading_of_their_character(folder):
    (folder / "hero.glb").write_bytes(HERO)
    roster = Roster(Workspace(folder))

    async def together():
        return await asyncio.gather(*(roster.character("hero.glb") for _ in range(3)))

    first, second, third = asyncio.run(together())
    assert first is second is third
