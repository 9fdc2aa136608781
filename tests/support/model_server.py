"""A scripted stand-in for OpenAI's and Anthropic's servers, on loopback.

with ModelServer([HttpError(429), "Hello"]) as server:
    model = open_provider_model("llama3", Settings(base_url=server.openai_url))
"""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .model_batches import Batches
from .model_streams import Stream, stream_events
from .model_wire import APIS, Request, Text, ToolCall, Turn, error_body, reply_body

__all__ = [
    "Delay",
    "Drop",
    "HttpError",
    "ModelServer",
    "Raw",
    "Request",
    "Text",
    "ToolCall",
    "Turn",
]


@dataclass(frozen=True)
class HttpError:
    """An error in the shape of the API that was called."""

    status: int
    message: str = "Scripted failure."
    code: str | None = None
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """A body that is sent as it is."""

    body: str
    status: int = 200
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Drop:
    """Close the connection without a word."""


@dataclass(frozen=True)
class Delay:
    seconds: float
    then: Any


class ModelServer:
    """Answers from `script`: a list of replies, or a function from a `Request` to a reply.

    A reply is a string, `Text`, a `ToolCall` or a list of them, `HttpError`, `Raw`, `Drop`,
    `Stream` or `Delay`. An exception in the script, or a request past its end, is raised on
    leaving the block. Connections close after each reply unless `keep_alive`, so that clients hold
    no open sockets. `batches` has the batch routes, whose requests the same script answers.
    `hung_up` is set when the first connection has ended.
    """

    def __init__(self, script, *, keep_alive=False):
        self.requests: list[Request] = []
        self._script = script if callable(script) else list(script)
        self.batches = Batches(self._respond, lambda: self.url)
        self._faults = []
        self._connections = []
        self.hung_up = threading.Event()
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self, keep_alive), False)
        self._http.request_queue_size = 128
        self._http.daemon_threads = False
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.005,))

    @property
    def url(self):
        """The base URL for Anthropic's SDK, and for OLLAMA_HOST."""
        return f"http://127.0.0.1:{self._http.server_address[1]}"

    @property
    def openai_url(self):
        return f"{self.url}/v1"

    @property
    def environment(self):
        """The variables that point every provider here, with made-up keys."""
        return {
            "OPENAI_BASE_URL": self.openai_url,
            "OPENAI_API_BASE": self.openai_url,
            "OPENAI_API_KEY": "made-up-openai-key",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_URL": self.url,
            "ANTHROPIC_API_KEY": "made-up-anthropic-key",
            "OLLAMA_HOST": self.url,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def __enter__(self):
        self._http.server_bind()
        self._http.server_activate()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._http.shutdown()
        self._thread.join()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._http.server_close()
        if self._faults:
            raise self._faults[0]

    def _respond(self, request):
        """Return the status, headers and body for a request, or None to drop it."""
        try:
            reply = self._next_reply(request)
            while isinstance(reply, Delay):
                reply = Drop() if self._stopping.wait(reply.seconds) else reply.then
            return _encode(request, reply)
        except Exception as fault:
            self._faults.append(fault)
            return _encode(request, HttpError(418, f"The script failed: {fault!r}"))

    def _next_reply(self, request):
        with self._lock:
            self.requests.append(request)
            count = len(self.requests)
        if callable(self._script):
            return self._script(request)
        assert count <= len(self._script), f"the script has no reply for request {count}"
        return self._script[count - 1]


def _encode(request, reply):
    json_type = {"Content-Type": "application/json"}
    match reply:
        case Stream() | str() | Text(calls=()) if request.body.get("stream"):
            if isinstance(reply, Text):
                reply = Stream([reply.text], reply.ending, reply.tokens)
            stream = reply if isinstance(reply, Stream) else Stream([reply])
            return 200, {"Content-Type": "text/event-stream"}, stream_events(request, stream)
        case Drop():
            return None
        case Raw():
            return reply.status, {"Content-Type": reply.content_type} | reply.headers, reply.body
        case HttpError():
            body = error_body(request, reply.message, reply.code)
            return reply.status, json_type | reply.headers, json.dumps(body)
        case str():
            reply = Text(reply)
        case ToolCall():
            reply = Text("", calls=(reply,))
        case list() | tuple():
            reply = Text("", calls=tuple(reply))
    return 200, json_type, json.dumps(reply_body(request, reply))


def _handler(server, keep_alive):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1" if keep_alive else "HTTP/1.0"
        disable_nagle_algorithm = True

        def handle(self):
            server._connections.append(self.connection)
            # A client that timed out or was cancelled has hung up.
            with suppress(ConnectionError):
                if not server._stopping.is_set():
                    super().handle()
            server.hung_up.set()

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, _, query = self.path.partition("?")
            headers = {name.lower(): value for name, value in self.headers.items()}
            if self.command == "POST" and path in APIS:
                response = server._respond(Request(APIS[path], headers, json.loads(body), query))
            else:
                response = server.batches.respond(self.command, path, query, headers, body)
            if response:
                self._send(*response)
            else:
                self.close_connection = True

        do_GET = do_POST

        def _send(self, status, headers, text):
            whole = isinstance(text, str)
            chunked = keep_alive and not whole
            framing = {"Transfer-Encoding": "chunked"} if chunked else {"Connection": "close"}
            framing = {"Content-Length": len(text.encode())} if whole else framing
            self.send_response(status)
            for name, value in (headers | framing).items():
                self.send_header(name, str(value))
            self.end_headers()
            for piece in [text] if whole else text:
                if isinstance(piece, str):
                    data = piece.encode()
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data) if chunked else data)
                elif server._stopping.wait(piece):
                    return
            if chunked:
                self.wfile.write(b"0\r\n\r\n")

        def log_message(self, format, *args):
            """Keep the tests' output clean."""

    return Handler
