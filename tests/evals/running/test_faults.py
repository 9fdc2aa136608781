"""A disk that fills or refuses, Ctrl-C while writing, and keys that a server echoes."""

import base64
import errno
import logging
import os
import sqlite3
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from kinesic.evals.report import exports
from kinesic.evals.store import read_run
from support.harness import GOOD, stored_answers
from support.model_server import HttpError, Raw

pytestmark = pytest.mark.usefixtures("scored_once")

OUT = Path("out")


def contents():
    return {path.name: path.read_bytes() for path in OUT.iterdir()}


@contextmanager
def room_for(size):
    """No file can grow beyond `size` bytes. Python ignores the signal, so the write fails."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    # An import would not notice that its bytecode was cut short.
    with mock.patch.object(sys, "dont_write_bytecode", True):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
@pytest.mark.parametrize("size", [0, 40_000, 200_000], ids=["at once", "planning", "halfway"])
def test_a_run_that_fills_the_disk_resumes_and_buys_one_answer_twice_at_most(run, serve, size):
    server = serve(lambda _: GOOD + " " * 10_000)
    flags = "--model ollama:tiny --repeats 2 --concurrency 1"
    with room_for(size):
        status, _, err = run(flags)
    assert status == 1 and "writable folder with room" in err
    assert bool(server.requests) == (size == 200_000)
    assert run(flags)[0] == 0
    assert len(stored_answers(OUT)) == 6 >= len(server.requests) - 1


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "No space left"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_report_that_fails_halfway_leaves_the_last_one(run, evals, monkeypatch, fault, status):
    def fail(*_):
        raise fault

    run("--limit 1")
    evals("report", "out")
    before = contents()
    monkeypatch.setattr(exports, "_cell", fail)
    assert evals("report", "out")[0] == status
    assert contents() == before


def test_a_read_only_run_can_be_reported_elsewhere_and_nothing_is_asked(
    run, evals, serve, monkeypatch
):
    server = serve([GOOD])
    run("--model ollama:tiny --limit 1")
    before, connect, access = contents(), sqlite3.connect, os.access

    def read_only(address, uri=False, **options):
        address = address if uri else f"{Path(address).absolute().as_uri()}?mode=ro&immutable=1"
        return connect(address, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    monkeypatch.setattr(
        os, "access", lambda path, mode: Path(path).name != "out" and access(path, mode)
    )
    for status, _, err in (run("--model ollama:tiny"), evals("report", "out")):
        assert status == 1 and "writable folder" in err
    assert evals("report", "out", "-o", "elsewhere")[0] == 0
    assert (contents(), len(server.requests)) == (before, 1)


@pytest.mark.parametrize(
    ("model", "path"),
    [("gpt-4o", "/v1"), ("anthropic:claude-sonnet-4-5", "")],
    ids=["openai", "anthropic"],
)
def test_no_secret_is_in_any_byte_that_a_run_writes(evals, serve, monkeypatch, caplog, model, path):
    def echo(request):
        said = f"ECHO {request.headers} {request.query} {' '.join(secrets)}"
        replies = [HttpError(500, said), Raw(said, 502), Raw(said), f"{GOOD} {said}", said, said]
        return [*replies, HttpError(401, said)][min(len(server.requests) - 1, len(replies))]

    pair = base64.b64encode(b"team-token:pass/word1").decode()
    secrets = ["server-key-1", "team-token", "pass/word1", "pass%2Fword1", "query+key1", pair]
    server = serve(echo)
    monkeypatch.setenv("KINESIC_API_KEY", secrets[0])
    caplog.set_level(logging.INFO)
    url = f"{server.url.replace('//', '//team-token:pass%2Fword1@')}{path}?key=query%2Bkey1"
    command = f"run --suite tiny.toml --out out --model {model} --base-url {url} --no-schema"
    command += " --repeats 2 --retries 0 --concurrency 1"
    runs = [evals(*command.split(), *more) for more in ([], ["--json"], ["--dry-run", "--json"])]

    assert len(read_run(OUT).samples) == len(read_run(OUT).missing) == 3
    assert "valid key" in runs[1][2] and "HTTP Request" in caplog.text
    files = [file.read_bytes() for file in Path().rglob("*") if file.is_file()]
    everything = b"".join([*files, repr(runs).encode(), caplog.text.encode()])
    assert b"ECHO" in contents()["report.html"]
    assert [s for s in [*secrets, "query%2Bkey1"] if s.encode() in everything] == []
