import os
from contextlib import ExitStack

import pytest

from support.model_server import ModelServer

PROVIDER_VARIABLES = ("OPENAI_", "ANTHROPIC_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_", "KINESIC_API")


@pytest.fixture(autouse=True)
def no_provider_variables(monkeypatch):
    for name in list(os.environ):
        if name.startswith(PROVIDER_VARIABLES):
            monkeypatch.delenv(name)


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


@pytest.fixture(
    params=["gpt-6-sol", "gpt-5.6-sol", "claude-sonnet-5-6"], ids=["chat", "responses", "anthropic"]
)
def name(request):
    """A model on each of the three APIs."""
    return request.param
