import asyncio
import gc
import signal
import subprocess
import sys
import weakref
from unittest.mock import Mock

import pytest
from mcp import Client

from kinesic.agents import Workspace
from kinesic.agents.scene import Scene
from kinesic.mcp_server.roster import CROWD, Roster
from kinesic.mcp_server.server import counting_server
from kinesic.mcp_server.speeding_up import BUSY_AFTER, speed_up, speed_up_if_busy
from kinesic.motion.library import Library
from kinesic.motion.twins import IN_USE


@pytest.fixture(autouse=True)
def as_it_was():
    speed_up.cache_clear()
    yield
    speed_up.cache_clear()
    IN_USE.clear()


def test_only_a_busy_server_loads_the_twins_and_its_answers_stay_the_same(tmp_path):
    async def converse():
        arguments = {"clip": Library([])["salute"].perform().data}
        async with Client(counting_server(Workspace(tmp_path), speed_up_if_busy)) as client:
            for _ in range(BUSY_AFTER):
                assert not speed_up.cache_info().currsize
                before = await client.call_tool("score_clip", arguments)
            assert speed_up.cache_info().currsize
            speed_up().result()
            assert "reach" in IN_USE
            return before, await client.call_tool("score_clip", arguments)

    before, after = asyncio.run(converse())
    assert after.structured_content == before.structured_content
    assert after.structured_content["plausible"]


def test_only_a_crowd_asks_for_them(tmp_path, monkeypatch):
    monkeypatch.setattr("kinesic.mcp_server.roster.Solver", lambda *_: Mock())

    async def gather():
        roster = Roster(Workspace(tmp_path, model="offline"), on_crowd=(asked := Mock()))
        for _ in range(CROWD + 1):
            asked.assert_not_called()
            await roster.add("A guard.", {}, 1.0)
        asked.assert_called_once()

    asyncio.run(gather())


def test_a_scene_that_was_open_during_the_loading_is_freed_like_any_other():
    scene = Scene("offline")
    speed_up().result()
    scene = weakref.ref(scene)
    gc.collect()
    assert scene() is None


def test_without_the_extra_nothing_is_loaded_or_said(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert speed_up() is None
    assert not IN_USE and not caplog.text


def test_an_extra_that_does_not_load_is_reported_and_passed_over(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "kinesic.motion.compiled", None)
    speed_up().result()
    assert not IN_USE and "The fast extra did not load" in caplog.text


def test_a_signal_ends_a_server_quietly_while_its_exit_waits_for_the_loading():
    program = """if True:
        import os, signal, threading, time
        from mcp.server.mcpserver import MCPServer
        from kinesic.mcp_server.stdio_server import run_on_stdio
        run_on_stdio(MCPServer("idle"))
        threading.Thread(target=time.sleep, args=[60]).start()
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGTERM]).start()
    """
    ended = subprocess.run([sys.executable, "-c", program], input=b"", capture_output=True)
    assert (ended.returncode, ended.stderr) == (128 + signal.SIGTERM, b"")
