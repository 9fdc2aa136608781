import asyncio
import threading
from contextlib import suppress

import psutil
import pytest

from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS, computing
from kinesic.motion import KinesicError, parse, save
from support.characters import character
from support.clips import NOD, many_pops
from support.sweeps import IS_THOROUGH, sweep

LONG = NOD | {"duration": 25}
GOALS = [
    {"part": "right_hand", "target": "chin", "start": n / 25, "end": (n + 1) / 25}
    for n in range(45)
]


def workers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * ("tools.worker" in "".join(child.cmdline()))
    return found


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def started(monkeypatch):
    """The processes that calls have started."""
    processes, start = [], computing.subprocess.Popen

    def record(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(computing.subprocess, "Popen", record)
    return processes


LIGHT = [
    ("score_clip", {"clip": NOD}, False),
    ("request_animation", {"text": "wave, then bow"}, False),
    ("perform_line", {"line": "Hello there."}, False),
]
HEAVY = [
    ("score_clip", {"clip": LONG, "character": "hero.glb"}, True),
    ("score_clip", {"clip": NOD | {"goals": GOALS}}, True),
    ("validate_clip", {"clip": NOD | {"notes": [0.5] * 200_000}}, True),
    ("describe_clip", {"clip": "nod.bvh"}, True),
    ("blend_clips", {"clips": [NOD] * 12}, True),
    ("export_clip", {"clip": NOD | {"duration": 4}, "path": "a.glb", "fps": 240}, True),
    ("request_animation", {"text": "wave 50 times slowly"}, True),
    ("perform_line", {"line": "Well, so it goes. " * 18}, True),
]


@pytest.mark.parametrize(
    ("name", "arguments", "heavy"),
    [*LIGHT, *sweep(HEAVY, 1)],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_heavy_call_runs_apart_and_gives_the_same(workspace, started, name, arguments, heavy):
    (workspace.folder / "hero.glb").write_bytes(character().to_bytes())
    save(parse(NOD), workspace.folder / "nod.bvh")
    result = asyncio.run(TOOLS[name].call_async(workspace, arguments))
    assert len(started) == heavy
    assert result.to_json() == TOOLS[name].call(workspace, arguments).to_json()


def test_a_heavy_calls_refusal_reaches_its_caller(workspace):
    arguments = {"clip": NOD | {"duration": 600}, "path": "a.anim", "fps": 240}
    with pytest.raises(KinesicError, match="144,001 frames"):
        asyncio.run(TOOLS["export_clip"].call_async(workspace, arguments))


def test_a_line_that_no_clip_can_hold_says_so(workspace, monkeypatch):
    monkeypatch.setattr("kinesic.agents.tools.performing._LONGEST_CLIP", 1.0)
    with pytest.raises(KinesicError, match="a clip lasts at most 1 s"):
        TOOLS["perform_line"].call(workspace, {"line": "This takes a little while to say."})


def test_a_heavy_calls_clip_is_kept_although_the_folder_cannot_be_written(workspace, caplog):
    (workspace.folder / ".clips").write_text("A file is in the store's way.")

    async def twice():
        first = await TOOLS["validate_clip"].call_async(workspace, {"clip": LONG})
        return await TOOLS["describe_clip"].call_async(workspace, {"clip": first.clip_id})

    assert asyncio.run(twice()).duration == 25
    assert len(caplog.records) == 1


def test_a_process_that_dies_fails_only_its_call(workspace):
    async def lose_one():
        call = asyncio.create_task(TOOLS["repair_clip"].call_async(workspace, {"clip": LONG}))
        await until(workers)
        workers()[0].kill()
        with pytest.raises(KinesicError, match="was ended"):
            await call
        return await TOOLS["score_clip"].call_async(workspace, {"clip": LONG})

    assert asyncio.run(lose_one()).plausible


def test_cancelled_heavy_exports_stop_and_write_nothing(workspace, started):
    (workspace.folder / "a.bvh").write_text("mine")
    arguments = {"clip": many_pops(600), "path": "a.bvh", "overwrite": True, "fps": 120}

    async def give_up():
        calls = [
            asyncio.create_task(TOOLS["export_clip"].call_async(workspace, arguments))
            for _ in range(computing.MOST_PROCESSES + 1 if IS_THOROUGH else 1)
        ]
        # A process stores its clip just before it begins on the file.
        await until(lambda: any(workspace.folder.glob(".clips/clip_*")))
        assert (await TOOLS["score_clip"].call_async(workspace, {"clip": NOD})).plausible
        for call in calls[::-1]:
            call.cancel()
        await until(lambda: all(process.returncode is not None for process in started))

    asyncio.run(give_up())
    assert {path.name for path in workspace.folder.iterdir()} == {".clips", "a.bvh"}
    assert (workspace.folder / "a.bvh").read_text() == "mine"


def test_a_cancelled_light_export_writes_nothing(workspace, monkeypatch):
    begun, cancelled = threading.Event(), threading.Event()

    def encode(*_, **__):
        begun.set()
        cancelled.wait(60)
        return b"new"

    monkeypatch.setattr("kinesic.motion.files.export.encode", encode)
    (workspace.folder / "a.glb").write_text("mine")
    arguments = {"clip": NOD, "path": "a.glb", "overwrite": True}

    async def give_up():
        call = asyncio.create_task(TOOLS["export_clip"].call_async(workspace, arguments))
        await until(begun.is_set)
        call.cancel()
        await asyncio.wait([call])
        cancelled.set()

    with computing.ThreadPoolExecutor(1) as threads:
        monkeypatch.setattr(computing, "_THREADS", threads)
        asyncio.run(give_up())
    assert (workspace.folder / "a.glb").read_text() == "mine"
