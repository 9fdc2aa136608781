import os
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from support.browser import chromium, visit  # noqa: F401
from support.model_server import ModelServer

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

OUTSIDE_VARIABLES = (
    *("OPENAI_", "ANTHROPIC_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_"),
    *("KINESIC_API", "KINESIC_TOKEN", "KINESIC_GESTURES"),
)


def pytest_configure(config):
    """Where Python is told to leave no bytecode beside its source, keep it in pytest's cache.

    Many tests start a process, and most of its time would go to compiling the SDKs once more.
    """
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        folder = str(config.rootpath / ".pytest_cache" / "bytecode")
        os.environ["PYTHONPYCACHEPREFIX"] = sys.pycache_prefix = folder
        sys.dont_write_bytecode = False


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the user's keys, gestures or data folder."""
    for name in list(os.environ):
        if name.startswith(OUTSIDE_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("KINESIC_FOLDER", str(tmp_path / "workspace"))


@pytest.fixture
def serve(monkeypatch):
    """Start a scripted server, and point every provider at it."""
    with ExitStack() as stack:

        def start(script, **options):
            server = stack.enter_context(ModelServer(script, **options))
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def kinesic(capsys, monkeypatch, tmp_path):
    """Run the `kinesic` command in an empty folder. Returns its status, stdout and stderr."""
    from kinesic.cli import main

    monkeypatch.chdir(tmp_path)
    return _runner(main, capsys)


@pytest.fixture
def evals(capsys, monkeypatch, tmp_path):
    """The same for the `evals` command."""
    from kinesic.evals.cli import main

    monkeypatch.chdir(tmp_path)
    return _runner(main, capsys)


def _runner(main, capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
