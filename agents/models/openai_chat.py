"""LangChain's `ChatOpenAI`, fitted to the servers that speak OpenAI's API in their own ways."""

import os
import re
from itertools import groupby
from typing import Any, Self, get_args

from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import _construct_lc_result_from_responses_api
from openai import AsyncOpenAI, AsyncStream
from openai.types import ChatModel, ResponsesModel
from openai.types.responses import Response
from pydantic import model_validator

from .complaints import Complaint
from .connections import http_clients
from .whole_replies import Event

_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNKNOWN = re.compile(r"(?i)unsupported|not supported|not permitted|unknown|unrecognized")
_OTHER_ROUTE = re.compile(
    r"(?i)v1/responses|responses api|not a chat model|unsupported_api_for_model"
    r"|chatCompletion operation does not work"
)
_STREAM_OPTIONS, _STREAM = re.compile(r"stream_options"), re.compile(r"(?i)\bstream(ing)?\b")
_IMAGES = re.compile(r"(?i)image|\bvision|multi-?modal")


def needs_responses_route(model: str) -> bool:
    """Whether the SDK lists a model for that route alone."""
    listed = {name for part in get_args(ResponsesModel) for name in get_args(part)}
    return model in listed - set(get_args(ChatModel))


class _PlainCompletions:
    """The SDK's chat route, but that a stream's request and its chunks stay plain JSON.

    LangChain writes and reads JSON, and the SDK would only convert each message and chunk to its
    own types and back.
    """

    def __init__(self, client: AsyncOpenAI) -> None:
        self._client = client
        self.with_raw_response = client.chat.completions.with_raw_response

    async def create(
        self, *, extra_query: Any = None, extra_body: Any = None, **body: Any
    ) -> AsyncStream[object]:
        return await self._client.post(
            "/chat/completions",
            body=body | (extra_body or {}),
            # By default the SDK might send an administrator's key from the environment.
            options={"params": extra_query or {}, "security": {"bearer_auth": True}},
            cast_to=object,
            stream=True,
            stream_cls=AsyncStream[object],
        )


class OpenAIChat(ChatOpenAI):
    limit_name: str = "max_completion_tokens"
    """The name under which `max_tokens` is sent."""
    takes_images: bool = True

    @model_validator(mode="after")
    def _stream_plainly(self) -> Self:
        self.async_client = _PlainCompletions(self.root_async_client)
        return self

    @staticmethod
    def connection() -> dict[str, Any]:
        clients = http_clients("openai", _events, os.environ.get("OPENAI_PROXY"))
        # With its own socket options set, LangChain warns that they hide a proxy, used or not.
        return clients | {"openai_proxy": None, "http_socket_options": ()}

    def remedy(self, complaint: Complaint) -> dict[str, Any]:
        """Return the fields to change, if the server refused only the manner of asking."""
        if complaint.status in (400, 404, 422, 500) and complaint.says(_IMAGES):
            return {"takes_images": False}
        if complaint.status not in (400, 404, 422):
            return {}
        if complaint.says(_OTHER_ROUTE):
            return {"use_responses_api": True}
        if complaint.says(_STREAM_OPTIONS):
            return {"stream_usage": False}
        if complaint.says(re.compile(self.limit_name)) and complaint.says(_UNKNOWN):
            return {"limit_name": _OTHER_LIMIT[self.limit_name]}
        return {"disable_streaming": True} if complaint.says(_STREAM) else {}

    def read_body(self, body: dict[str, Any]) -> ChatResult:
        """Return what asking would have, had the server replied with this."""
        if "choices" in body:
            return self._create_chat_result(body)
        return _construct_lc_result_from_responses_api(Response.construct(**body))

    def _get_request_payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(*args, **kwargs)
        if limit := payload.pop("max_completion_tokens", None):
            payload[self.limit_name] = limit
        # If the SDK sees a schema, it raises on a cut-off answer before its counts have come.
        if schema := payload.pop("response_format", None):
            payload["extra_body"] = {"response_format": schema}
        if "messages" in payload:
            payload["messages"] = _with_images_apart(payload["messages"], self.takes_images)
        for item in () if self.takes_images else payload.get("input", ()):
            if isinstance(item.get("output"), list):
                item["output"] = item["output"][0]["text"]
        if "input" in payload:
            # The SDK would try each message against every type of input, to change nothing.
            payload["extra_body"] = {"input": payload.pop("input")}
        return payload

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict | None
    ) -> ChatGenerationChunk | None:
        choice = (chunk.get("choices") or [{}])[0]
        if choice.get("error"):
            raise ValueError(choice["error"])
        # LangChain skips a chunk with no delta, and Gemini's filter ends a stream with one.
        delta = choice.get("delta") or {}
        chunk = chunk | {"choices": [choice | {"delta": delta}]}
        converted = super()._convert_chunk_to_generation_chunk(
            chunk, default_chunk_class, base_generation_info
        )
        if converted and delta.get("refusal"):
            converted.message.additional_kwargs["refusal"] = delta["refusal"]
        return converted


def _with_images_apart(messages: list[Any], takes_images: bool) -> list[Any]:
    """On the chat route a tool's result is only text, so its picture follows as the user's."""
    arranged = []
    for role, group in groupby(messages, lambda message: message["role"]):
        turn = list(group)
        if role != "tool":
            arranged += turn
            continue
        arranged += [result | {"content": result["content"][0]["text"]} for result in turn]
        if takes_images and (images := [i for result in turn for i in result["content"][1:]]):
            caption = {"type": "text", "text": "The pictures from those calls:"}
            arranged.append({"role": "user", "content": [caption, *images]})
    return arranged


def _events(reply: dict[str, Any]) -> list[Event]:
    if "output" not in reply:
        choice = reply["choices"][0]
        message = choice.get("message") or {}
        calls = [call | {"index": n} for n, call in enumerate(message.get("tool_calls") or ())]
        whole = {"delta": message | {"tool_calls": calls}, "finish_reason": "stop"}
        return [reply | {"choices": [whole | {k: v for k, v in choice.items() if v}]}]
    messages = [item for item in reply["output"] if item["type"] == "message"]
    parts = (part for m in messages if m.get("phase") != "commentary" for part in m["content"])
    text = "".join(part.get("text", "") for part in parts)
    place = {"output_index": 0, "content_index": 0}
    return [
        {"type": "response.output_text.delta", "delta": text, **place},
        *(
            {"type": "response.output_item.added", "item": item, "output_index": n}
            for n, item in enumerate(reply["output"], start=1)
            if item["type"] in ("reasoning", "function_call")
        ),
        {"type": "response.completed", "response": reply},
    ]
