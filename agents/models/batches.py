"""OpenAI's and Anthropic's batch routes: many questions at once, answered within a day."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, ClassVar

from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatResult

from .base import Answer, ModelError, Outage, Question
from .batch_errors import Cancelled, NoSuchBatch, NotSent, Remedied, TooLarge
from .chat import ChatModel
from .complaints import read_complaint
from .failures import GARBLED, explain
from .replies import Reply

_SDK_OPTIONS = ("stream", "extra_query", "extra_headers", "betas")


@dataclass(frozen=True)
class Search:
    """What looking for a batch has shown. With neither field, the provider does not have it."""

    id: str | None = None
    unsure: bool = False
    """Whether a batch that is still running may prove to be it."""


class _Failed(Exception):
    """One request's error, in the shape of the SDKs' own."""

    def __init__(self, body: Any, status: int | None = None) -> None:
        super().__init__(body)
        self.body, self.status_code = body, status


_Result = ChatResult | _Failed | ModelError


class BatchRoute(ABC):
    """A model's batch route. Every method raises only `ModelError`.

    A batch has a `tag` of the caller's, with which each of its requests' ids starts.
    """

    most_requests: ClassVar[int]
    most_bytes: ClassVar[int]

    def __init__(self, model: ChatModel) -> None:
        self._model = model
        self._query = {"extra_query": self._chat.model_kwargs.get("extra_query")}

    @property
    def _chat(self) -> Any:
        return self._model.chat

    @property
    def max_tokens(self) -> int | None:
        return self._chat.max_tokens

    def constrains(self, question: Question) -> bool:
        return bool(self._model.tries(question).constraint)

    def line(self, id: str, question: Question) -> str:
        """Return a request in JSON. It holds what asking the model directly would send."""
        messages, options = self._model.request(question, self._model.tries(question))
        with self._explained():
            payload = self._chat._get_request_payload(messages, **options)
        payload |= payload.pop("extra_body", None) or {}
        body = {name: value for name, value in payload.items() if name not in _SDK_OPTIONS}
        return json.dumps({"custom_id": id, **self._envelope(body)})

    def latest(self) -> float:
        """Return when the newest batch was made, by the provider's clock, or 0 if there is none."""
        with self._explained():
            try:
                newest = self._batches.list(limit=1, **self._query).data
            except Exception as error:
                if read_complaint(error).status in (404, 405, 501):
                    raise ModelError("its server has no batch route. Leave --batch out.") from None
                raise
            return self._made(newest[0]) if newest else 0.0

    def send(self, tag: str, lines: list[str]) -> str:
        """Start a batch, and return its id. After any error but `NotSent` it may have started."""
        try:
            arguments = self._prepare(tag, lines)
        except Exception as error:
            raise self._not_sent(error) from None
        try:
            return self._batches.create(**arguments, **self._query).id
        except Exception as error:
            status = read_complaint(error).status or 0
            if 400 <= status < 500 and status not in (408, 409):
                raise self._not_sent(error) from None
            raise explain(error, self._model.source) from None

    def find(self, tag: str, size: int, since: float) -> Search:
        """Look for a batch of `size` requests that may have been sent when `latest` was `since`."""
        unsure = False
        with self._explained():
            for batch in self._batches.list(limit=100, **self._query):
                if self._made(batch) < since:
                    break
                if (tagged := self._has_tag(batch, tag, size)) is None:
                    unsure = True
                elif tagged:
                    return Search(batch.id)
        return Search(unsure=unsure)

    def ended(self, id: str) -> datetime | None:
        """Return when a batch ended, in whatever way, or None while it runs."""
        with self._explained(id):
            return self._ended(self._batches.retrieve(id, **self._query))

    def results(
        self, id: str, names: Collection[str], constrained: bool, like: Question
    ) -> Iterator[tuple[str, Answer | ModelError]]:
        """Yield an ended batch's answer or failure for each request's id in `names`.

        `like` is one of its questions. If a refusal can be got round, the model learns how.
        """
        left, untried = dict.fromkeys(names), self._model.tries(like)

        def read(result: _Result) -> Answer | ModelError:
            if isinstance(result, ModelError):
                return explain(result, self._model.source)
            tries = copy(untried)
            tries.changes = {}
            if isinstance(result, _Failed) and constrained and not tries.constraint:
                return Remedied(str(explain(result, self._model.source)))  # Another batch told.
            try:
                if isinstance(result, _Failed):
                    tries.wait_after(result)
                    self._model.learn(tries)
                    return Remedied(str(explain(result, self._model.source)))
                reply = Reply()
                reply.add(_message(result))
                return replace(self._model.read(reply, constrained=constrained), batched=True)
            except ModelError as error:
                return error

        with self._explained(id):
            batch = self._batches.retrieve(id, **self._query)
            for name, result in self._results(batch):
                if name in left:
                    del left[name]
                    yield name, read(result)
            for name in left:
                yield name, read(self._unanswered(batch))

    def _not_sent(self, error: Exception) -> NotSent:
        if read_complaint(error).status == 413:
            return NotSent(TooLarge(f"{self._model.name}: the batch is too large for the server."))
        return NotSent(explain(error, self._model.source))

    @contextmanager
    def _explained(self, id: str | None = None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if id and read_complaint(error).status in (404, 410):
                raise NoSuchBatch(self._model.name, id) from None
            raise explain(error, self._model.source) from None

    def _unanswered(self, batch: Any) -> _Result:
        """Return why an ended batch has no result for a request."""
        return Outage("the batch ended without this answer. Try again later.")

    @property
    @abstractmethod
    def _batches(self) -> Any: ...

    @abstractmethod
    def _envelope(self, body: dict[str, Any]) -> dict[str, Any]: ...

    @abstractmethod
    def _prepare(self, tag: str, lines: list[str]) -> dict[str, Any]:
        """Return the arguments that create a batch. Nothing is spent yet."""

    @abstractmethod
    def _made(self, batch: Any) -> float: ...

    @abstractmethod
    def _has_tag(self, batch: Any, tag: str, size: int) -> bool | None:
        """Return None if that cannot be told yet."""

    @abstractmethod
    def _ended(self, batch: Any) -> datetime | None: ...

    @abstractmethod
    def _results(self, batch: Any) -> Iterator[tuple[str, _Result]]: ...


class OpenAIBatches(BatchRoute):
    most_requests, most_bytes = 50_000, 200 * 10**6

    @property
    def _batches(self) -> Any:
        return self._chat.root_client.batches

    def _envelope(self, body: dict[str, Any]) -> dict[str, Any]:
        url = "/v1/chat/completions" if "messages" in body else "/v1/responses"
        return {"method": "POST", "url": url, "body": body}

    def _prepare(self, tag: str, lines: list[str]) -> dict[str, Any]:
        content = f"kinesic-{tag}.jsonl", "".join(f"{line}\n" for line in lines).encode()
        file = self._chat.root_client.files.create(file=content, purpose="batch", **self._query)
        return {
            "input_file_id": file.id,
            "endpoint": json.loads(lines[0])["url"],
            "completion_window": "24h",
            "metadata": {"kinesic": tag},
        }

    def _made(self, batch: Any) -> float:
        return float(batch.created_at)

    def _has_tag(self, batch: Any, tag: str, size: int) -> bool:
        return (batch.metadata or {}).get("kinesic") == tag

    def _ended(self, batch: Any) -> datetime | None:
        if batch.status not in ("completed", "failed", "expired", "cancelled"):
            return None
        when = getattr(batch, f"{batch.status}_at")
        return datetime.fromtimestamp(when, UTC) if when else datetime.now(UTC)

    def _results(self, batch: Any) -> Iterator[tuple[str, _Result]]:
        files = self._chat.root_client.files.with_streaming_response
        for file in filter(None, (batch.output_file_id, batch.error_file_id)):
            with files.content(file, **self._query) as content:
                for line in _lines(content.iter_bytes()):
                    result = json.loads(line)
                    yield result["custom_id"], self._result(batch, result)

    def _result(self, batch: Any, result: dict[str, Any]) -> _Result:
        if not (response := result.get("response")):
            stopped = batch.status in ("expired", "cancelled")
            return self._unanswered(batch) if stopped else _Failed(result.get("error"))
        body = response.get("body") or {}
        if response.get("status_code") != 200 or body.get("error"):
            return _Failed(body, response.get("status_code"))
        try:
            return self._chat.read_body(body)
        except GARBLED:
            return Outage("the server's reply could not be read. Try again later.")

    def _unanswered(self, batch: Any) -> _Result:
        errors = (batch.errors and batch.errors.data) or []
        if any(error.code == "token_limit_exceeded" for error in errors):
            return TooLarge("the account's queue for batches is full. Try again later.")
        if batch.status == "failed" and errors:
            return _Failed(errors[0].model_dump(), 400)
        return Cancelled() if batch.status == "cancelled" else super()._unanswered(batch)


class AnthropicBatches(BatchRoute):
    most_requests, most_bytes = 100_000, 256 * 10**6

    @property
    def _batches(self) -> Any:
        return self._chat._client.messages.batches

    def _envelope(self, body: dict[str, Any]) -> dict[str, Any]:
        return {"params": body}

    def _prepare(self, tag: str, lines: list[str]) -> dict[str, Any]:
        return {"requests": [json.loads(line) for line in lines]}

    def _made(self, batch: Any) -> float:
        return batch.created_at.timestamp()

    def _has_tag(self, batch: Any, tag: str, size: int) -> bool | None:
        # A batch has no metadata, and shows its requests' ids only once it has ended.
        if sum(batch.request_counts.model_dump().values()) != size or batch.archived_at:
            return False
        if not self._ended(batch):
            return None
        results = self._batches.results(batch.id, **self._query)
        try:
            return next(iter(results)).custom_id.startswith(tag)
        finally:
            results.close()

    def _ended(self, batch: Any) -> datetime | None:
        return (batch.ended_at or datetime.now(UTC)) if batch.processing_status == "ended" else None

    def _results(self, batch: Any) -> Iterator[tuple[str, _Result]]:
        if batch.archived_at:
            raise _Failed(None, 410)
        for line in self._batches.results(batch.id, **self._query):
            match (result := line.result).type:
                case "succeeded":
                    yield line.custom_id, self._chat._format_output(result.message)
                case "errored":
                    yield line.custom_id, _Failed(result.error.model_dump())
                case "canceled":
                    yield line.custom_id, Cancelled()


def _message(result: ChatResult) -> AIMessage:
    """Return a result's message with all its metadata, as `invoke` would."""
    generation: Any = result.generations[0]
    metadata = (result.llm_output or {}) | (generation.generation_info or {})
    generation.message.response_metadata = metadata | generation.message.response_metadata
    return generation.message


def _lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the lines that are not blank. The client's own reader also splits at U+2028."""
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from filter(bytes.strip, whole)
    if rest.strip():
        yield rest
