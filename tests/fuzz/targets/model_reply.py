"""A server's reply, as the real SDKs hand it on. The first line picks the model and the status."""

import json

from kinesic.agents.models import Message, ModelError, Question, Settings, load_model
from support.model_server import ModelServer, Raw, Request, Text
from support.model_wire import error_body, reply_body

EXAMPLES = 40
MODELS = {"chat": "openai:gpt-6-sol", "responses": "openai:gpt-5.6-sol", "anthropic": "anthropic:a"}
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}


def seeds():
    found = []
    for api in MODELS:
        request = Request(api, {}, {"model": "a"})
        for ending in ("complete", "cut_off", "refused"):
            found.append(f"{api} ok\n{json.dumps(reply_body(request, Text('{}', ending)))}")
        found.append(f"{api} bad\n{json.dumps(error_body(request, 'No such schema.', 'x'))}")
    return [seed.encode() for seed in found]


def read(data, folder):
    first, _, body = data.decode(errors="replace").partition("\n")
    api, _, status = first.partition(" ")
    with ModelServer(lambda _: Raw(body, 400 if status == "bad" else 200)) as server:
        url = server.url if api == "anthropic" else server.openai_url
        model = load_model(MODELS.get(api, MODELS["chat"]), Settings(base_url=url, retries=0))
        try:
            answer = model.ask(Question((Message("user", "Wave."),), SCHEMA))
        except ModelError:
            return
    assert isinstance(answer.text, str)
    json.dumps(vars(answer), allow_nan=False)
