import asyncio
import signal
import subprocess
import sys
import threading

import pytest
from mcp import Client

from kinesic.agents import Workspace
from kinesic.mcp_server.server import counting_server
from kinesic.mcp_server.speeding_up import BUSY_AFTER, speed_up
from kinesic.motion.library import Library
from kinesic.motion.twins import IN_USE


@pytest.fixture(autouse=True)
def as_it_was(monkeypatch):
    monkeypatch.setattr("gc.freeze", lambda: None)
    yield
    IN_USE.clear()


def wait_for_loading():
    for thread in threading.enumerate():
        if thread.name == "kinesic-compile":
            thread.join()


def test_only_a_busy_server_loads_the_twins_and_its_answers_stay_the_same(tmp_path):
    async def converse():
        arguments = {"clip": Library([])["salute"].perform().data}
        async with Client(counting_server(Workspace(tmp_path), speed_up)) as client:
            for _ in range(BUSY_AFTER):
                wait_for_loading()
                assert not IN_USE
                before = await client.call_tool("score_clip", arguments)
            wait_for_loading()
            assert "reach" in IN_USE
            return before, await client.call_tool("score_clip", arguments)

    before, after = asyncio.run(converse())
    assert after.structured_content == before.structured_content
    assert after.structured_content["plausible"]


def test_without_the_extra_nothing_is_loaded_or_said(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "numba", None)
    speed_up(BUSY_AFTER)
    wait_for_loading()
    assert not IN_USE and not caplog.text


def test_an_extra_that_does_not_load_is_reported_and_passed_over(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "kinesic.motion.compiled", None)
    speed_up(BUSY_AFTER)
    wait_for_loading()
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
