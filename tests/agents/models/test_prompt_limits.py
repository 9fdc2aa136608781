"""Prompts that Anthropic is to cache, and prompts that Ollama has cut."""

import json

import pytest

from kinesic.agents import Animator
from kinesic.agents.models import Message, ModelError, Question, Settings, load_model
from kinesic.agents.npc import Npc
from kinesic.prompts import render_prompt
from support.clips import NOD
from support.model_server import Text
from support.provider_replies import chunk, events, usage

CLIP = json.dumps(NOD)


def marked(request):
    contents = [request.body.get("system"), *(m["content"] for m in request.body["messages"])]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return [block["text"] for block in blocks if block.get("cache_control")]


def test_the_animators_instructions_are_marked_in_every_round(serve):
    server = serve(["{", CLIP])
    Animator("claude-sonnet-5-6").animate("nod")
    assert [marked(request) for request in server.requests] == [[render_prompt("").system]] * 2


def test_a_template_is_marked_up_to_its_request(serve, tmp_path):
    (template := tmp_path / "own.jinja").write_text("Animate this: {{ request }}. Be brief.")
    server = serve([CLIP])
    Animator("claude-sonnet-5-6", prompt=str(template)).animate("nod")
    assert marked(server.requests[0]) == ["Animate this: "]
    assert server.requests[0].messages[0].text == "Animate this: nod. Be brief."


def test_an_npcs_persona_is_marked(serve):
    server = serve(["Aye."])
    Npc("A gruff smith.", "claude-sonnet-5-6").reply_whole("Hello.")
    assert "A gruff smith." in marked(server.requests[0])[0]


@pytest.mark.parametrize(("model", "marks"), [("anthropic/claude-x", ["Rules."]), ("mistral", [])])
def test_a_gateway_gets_the_mark_only_for_anthropics_models(serve, model, marks):
    server = serve(["Aye."])
    messages = Message("system", "Rules. You are seated."), Message("user", "Hello.")
    load_model(model, Settings(server.openai_url)).ask(Question(messages, unchanging="Rules."))
    assert marked(server.requests[0]) == marks
    assert server.requests[0].messages[0].text == "Rules. You are seated."


@pytest.mark.parametrize("kept", [4096, 4095, 2050, 2048])
def test_a_prompt_that_ollama_cut_is_an_error_with_the_cure(serve, kept):
    serve([Text(CLIP, tokens=(kept, 50))])
    with pytest.raises(
        ModelError, match=f"cut the prompt to {kept:,}.*OLLAMA_CONTEXT_LENGTH=16384"
    ):
        Animator("ollama:llama3", format="full").animate("nod")


def test_ollama_is_known_by_its_fingerprint_at_any_address(serve):
    def reply(fingerprint):
        return events(
            chunk(CLIP, "stop", usage=usage(1026, 9, 1035), system_fingerprint=fingerprint)
        )

    server = serve([reply("fp_other"), reply("fp_ollama")])
    animator = Animator(load_model("llama3", Settings(server.openai_url)))
    assert animator.animate("nod").score.plausible
    with pytest.raises(ModelError, match="Ollama cut"):
        animator.animate("nod")


@pytest.mark.parametrize(("kept", "warned"), [(1900, False), (2050, False), (2048, True)])
def test_a_count_that_could_be_the_whole_prompt_is_no_error(serve, caplog, kept, warned):
    serve([Text(CLIP, tokens=(kept, 50))])
    assert Animator("ollama:llama3").animate("nod").score.plausible
    assert ("seems to have cut" in caplog.text) == warned


def test_speech_goes_on_with_a_warning(serve, caplog):
    serve([Text("Aye.", tokens=(2050, 2))])
    assert Npc("A smith. " * 1500, "ollama:llama3").reply_whole("Hello.").text == "Aye."
    assert "OLLAMA_CONTEXT_LENGTH" in caplog.text
