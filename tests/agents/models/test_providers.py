import math
import os
import subprocess
import sys

import pytest

from kinesic.agents.models.base import Message, ModelError, Question
from kinesic.agents.models.endpoints import find_endpoint
from kinesic.agents.models.providers import open_provider_model
from kinesic.agents.models.settings import Settings
from support.sweeps import thorough

QUESTION = Question((Message("user", "Wave."),))


def request_from(server, name, **settings):
    model = open_provider_model(name, Settings(**settings))
    assert (model.name, model.ask(QUESTION).text) == (name, "{}")
    return server.requests[-1]


@pytest.mark.parametrize(
    ("given", "api", "sent", "key"),
    [
        ("gpt-4", "chat", "gpt-4", "made-up-openai-key"),
        ("o3-mini", "chat", "o3-mini", "made-up-openai-key"),
        ("gpt-5.6-sol", "responses", "gpt-5.6-sol", "made-up-openai-key"),
        ("openai:ft:Mine:1", "chat", "ft:Mine:1", "made-up-openai-key"),
        ("claude-sonnet-5-6", "anthropic", "claude-sonnet-5-6", "made-up-anthropic-key"),
        ("anthropic:next", "anthropic", "next", "made-up-anthropic-key"),
        ("ollama:codex:8b", "chat", "codex:8b", "no-key-was-set"),
    ],
)
def test_a_name_leads_to_its_provider(serve, given, api, sent, key):
    request = request_from(serve(["{}"]), given)
    assert (request.api, request.model, request.key) == (api, sent, key)


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ("llama3:8b", "no-key-was-set"),
        ("meta/llama-3", "no-key-was-set"),
        ("gpt-oss:20b", "no-key-was-set"),
        ("claude-sonnet-5-6", "no-key-was-set"),
        ("gpt-4", "made-up-openai-key"),
        ("gpt-5.6-sol", "made-up-openai-key"),
    ],
)
def test_a_base_url_gets_any_bare_name_and_openais_key_only_for_its_models(serve, given, key):
    server = serve(["{}"])
    serve([])  # The environment now points elsewhere, and must lose.
    request = request_from(server, given, base_url=server.openai_url)
    assert (request.api, request.model, request.key) == ("chat", given, key)


def test_the_servers_own_key_wins_and_goes_nowhere_else(serve, monkeypatch):
    server = serve(["{}"] * 3)
    monkeypatch.setenv("KINESIC_API_KEY", " gateway-key\n")
    assert request_from(server, "gpt-4", base_url=server.openai_url).key == "gateway-key"
    assert request_from(server, "anthropic:next", base_url=server.url).key == "gateway-key"
    assert request_from(server, "gpt-4").key == "made-up-openai-key"


@pytest.mark.parametrize(
    ("given", "variable", "path"),
    [("gpt-4", "OPENAI_API_KEY", "/v1"), ("anthropic:next", "ANTHROPIC_API_KEY", "")],
)
def test_a_key_is_required_unless_there_is_a_base_url(serve, monkeypatch, given, variable, path):
    server = serve(["{}"])
    monkeypatch.setenv(variable, "")
    with pytest.raises(ModelError, match=f"Set {variable}"):
        open_provider_model(given)
    assert request_from(server, given, base_url=server.url + path).key == "no-key-was-set"


def test_anthropics_auth_token_will_do_for_a_key(serve, monkeypatch):
    server = serve(["{}"])
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "made-up-token")
    assert request_from(server, "claude-sonnet-5-6").key == "made-up-token"


def test_the_sdks_url_variable_wins_over_langchains(serve, monkeypatch, name):
    server = serve(["{}"])
    serve([])
    monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    assert request_from(server, name).model == name


def test_a_key_that_cannot_be_a_header_is_named_but_not_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“hush”")
    with pytest.raises(ModelError, match="OPENAI_API_KEY holds") as caught:
        find_endpoint("gpt-4")
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize("given", ["llama3:8b", "", "openai:", "ollama", "o3x"])
def test_an_unknown_name_lists_the_forms(given):
    with pytest.raises(ModelError, match=r"offline, recorded:DIR, openai:NAME.*--base-url"):
        find_endpoint(given)


@pytest.mark.parametrize(("slip", "meant"), [("ofline", "offline"), ("antropic:x", "anthropic:x")])
def test_a_slip_gets_the_nearest_name(slip, meant):
    with pytest.raises(ModelError, match=f'Did you mean "{meant}"'):
        find_endpoint(slip)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":9000", "http://127.0.0.1:9000/v1"),
        ("[::1]", "http://[::1]:11434/v1"),
        ("localhost:9000/", "http://localhost:9000/v1"),
        ("https://localhost/llm/v1/", "https://localhost/llm/v1"),
    ],
)
def test_ollama_host(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert find_endpoint("ollama:llama3").url == url


@pytest.mark.parametrize("url", ["localhost:8080", "http://", "http://localhost:port", "http://["])
def test_a_malformed_base_url(url):
    with pytest.raises(ModelError, match="base URL is not a web address"):
        find_endpoint("llama3", url)


def test_nothing_is_sent_that_was_not_set(serve):
    server = serve(["{}"] * 2)
    always = {"model", "messages", "stream"}
    assert request_from(server, "o1").body.keys() == always | {"stream_options"}
    body = request_from(server, "claude-sonnet-5-6").body
    assert (body.keys(), body["max_tokens"]) == (always | {"max_tokens"}, 32_000)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("gpt-6-sol", {"max_completion_tokens": 99, "reasoning_effort": "low"}),
        ("ollama:llama3", {"max_tokens": 99, "reasoning_effort": "low"}),
        ("claude-sonnet-4-6", {"max_tokens": 99, "output_config": {"effort": "low"}}),
    ],
)
def test_settings_arrive_in_each_providers_words(serve, given, expected):
    settings = {"temperature": 0, "max_tokens": 99, "reasoning_effort": "low"}
    body = request_from(serve(["{}"]), given, **settings).body
    assert {key: body[key] for key in [*expected, "temperature"]} == {**expected, "temperature": 0}


def test_a_temperature_is_never_dropped_in_silence(serve):
    serve([])
    with pytest.raises(ModelError, match="takes no temperature"):
        open_provider_model("gpt-5.5", Settings(temperature=0.2))


def test_an_effort_that_anthropic_lacks_lists_those_it_has(serve):
    serve([])
    with pytest.raises(ModelError, match=r'"huge".*medium'):
        open_provider_model("claude-sonnet-5-6", Settings(reasoning_effort="huge"))


@pytest.mark.parametrize(
    ("setting", "value"),
    [("temperature", math.nan), ("max_tokens", 0), ("timeout", 0), ("retries", -1)],
)
def test_an_impossible_setting(setting, value):
    with pytest.raises(ModelError, match=f"{setting} is {value}"):
        Settings(**{setting: value})


def test_no_providers_package_loads_with_ours():
    program = """
import sys, kinesic.agents.models.providers
assert not {"langchain_core", "openai", "anthropic"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@thorough
def test_packages_load_only_when_their_model_is_opened_and_a_proxy_draws_no_warning(serve):
    environment = os.environ | {"HTTPS_PROXY": serve([]).url} | serve([]).environment
    program = """
import sys
from kinesic.agents.models.providers import open_provider_model
def loaded(): print(sorted({"langchain_core", "openai", "anthropic"} & sys.modules.keys()))
loaded()
open_provider_model("gpt-4")
loaded()
"""
    ran = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.splitlines() == ["[]", "['langchain_core', 'openai']"]


def test_a_query_in_the_base_url_is_sent_as_one(serve, name):
    server = serve(["{}"])
    url = server.url if name.startswith("claude") else server.openai_url
    given = f"anthropic:{name}" if name.startswith("claude") else f"openai:{name}"
    request = request_from(server, given, base_url=f"{url}?api-version=2026-01-01")
    assert request.query == "api-version=2026-01-01"


@pytest.mark.parametrize(
    ("given", "own"), [("gpt-4", "OPENAI_BASE_URL"), ("anthropic:next", "ANTHROPIC_BASE_URL")]
)
def test_a_server_named_in_langchains_variable_is_known_to_us(serve, monkeypatch, given, own):
    server = serve([])
    monkeypatch.delenv(own)
    assert find_endpoint(given).url.startswith(server.url)
