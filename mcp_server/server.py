"""The MCP server: the tools, the schemas and guides as resources, and the prompt variants."""

import asyncio
import base64
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Annotated, Any, get_args

from mcp import MCPError, types
from mcp.server.caching import CacheableMethod, CacheHint
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.resources import FunctionResource
from pydantic import Field

from .. import __version__
from ..agents import Workspace
from ..agents.tools import TOOLS, Result, Tool
from ..agents.tools.computing import compute
from ..agents.tools.instructions import INSTRUCTIONS
from ..motion.errors import KinesicError, unknown
from ..motion.formats.registry import DEFAULT_FORMAT, FORMATS
from ..prompts import VARIANTS, render_part, render_prompt
from ..schemas import load_schema
from . import app
from .faults import public_message

# The lists and the resources change only with kinesic's version.
_UNCHANGING = CacheHint(ttl_ms=600_000)
_PROGRESS_SECONDS = 1.0


def build_server(workspace: Workspace | None = None) -> MCPServer:
    """Return the server, ready for `run()` on stdio or for an in-memory client."""
    return counting_server(workspace or Workspace(), lambda _: None)


def counting_server(workspace: Workspace, on_call: Callable[[int], None]) -> MCPServer:
    """As `build_server`. After each call of a tool, `on_call` hears how many there have been."""
    server = _Server(workspace, on_call)
    for name in FORMATS:
        about = f"The JSON Schema of the {name} format."
        _add_resource(
            server, f"schemas/{name}", about, "application/schema+json", partial(_schema, name)
        )
        about = f"How to write a clip in the {name} format."
        _add_resource(server, f"guides/{name}", about, "text/markdown", partial(_guide, name))
    about = "How to say what a clip must be seen to do."
    _add_resource(
        server, "guides/expectations", about, "text/markdown", partial(render_part, "expectations")
    )
    for variant, description in VARIANTS.items():
        server.prompt(variant, description=description)(_prompt(variant))
    return server


class _Server(MCPServer):
    """Serves `TOOLS` as they are. The SDK's own registry would ignore a misspelt argument."""

    def __init__(self, workspace: Workspace, on_call: Callable[[int], None]) -> None:
        super().__init__(
            "kinesic",
            instructions=INSTRUCTIONS,
            version=__version__,
            log_level=None,
            subscriptions=False,
            cache_hints=dict.fromkeys(get_args(CacheableMethod), _UNCHANGING),
            extensions=[app.player_extension()],
        )
        self._workspace, self._is_alone = workspace, False
        self._on_call, self._calls = on_call, count(1)

    async def run_stdio_async(self) -> None:
        self._is_alone = True
        await super().run_stdio_async()

    async def list_tools(self) -> list[types.Tool]:
        return [_listing(tool) for tool in TOOLS.values()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> types.CallToolResult:
        if name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is {unknown('tool', name, TOOLS)}")
        try:
            with _reporting_progress(name, context):
                result = await TOOLS[name].answer(
                    self._workspace, arguments, is_alone=self._is_alone
                )
                reply = _reply(result)
                if name in app.SHOWN_FOR and (clip_id := getattr(result, "clip_id", None)):
                    reply.meta = await compute(app.result_meta, self._workspace, clip_id)
            return reply
        except Exception as error:
            return types.CallToolResult(
                content=[types.TextContent(text=public_message(error))], is_error=True
            )
        finally:
            self._on_call(next(self._calls))


@contextmanager
def _reporting_progress(name: str, context: Context[Any, Any] | None) -> Iterator[None]:
    """Count the seconds of a call to a client that asked for progress, so that it goes on waiting.

    There is no total: how long a model takes, or how many rounds it needs, is not known.
    """

    async def report() -> None:
        seconds = _PROGRESS_SECONDS
        while context:
            await context.report_progress(seconds, message=f"{name} has run for {seconds:g} s.")
            await asyncio.sleep(_PROGRESS_SECONDS)
            seconds += _PROGRESS_SECONDS

    # Most calls are over before the first report, and then no task is made.
    loop, pending = asyncio.get_running_loop(), list[asyncio.Task[None] | asyncio.TimerHandle]()
    pending.append(
        loop.call_later(_PROGRESS_SECONDS, lambda: pending.append(loop.create_task(report())))
    )
    try:
        yield
    finally:
        for each in pending:
            each.cancel()


def _listing(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        output_schema=tool.output_schema,
        _meta=app.tool_meta(tool.name),
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes_files,
            destructive_hint=tool.writes_files,
            open_world_hint=tool.waiting is not None,
        ),
    )


def _reply(result: Result) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=result.text)]
    if result.png:
        content.append(
            types.ImageContent(data=base64.b64encode(result.png).decode(), mime_type="image/png")
        )
    return types.CallToolResult(content=content, structured_content=result.to_json())


def _add_resource(
    server: MCPServer, name: str, about: str, mime_type: str, read: Callable[[], str]
) -> None:
    server.add_resource(
        FunctionResource(
            uri=f"kinesic://{name}", name=name, description=about, mime_type=mime_type, fn=read
        )
    )


def _schema(format: str) -> str:
    return json.dumps(load_schema(format))


def _guide(format: str) -> str:
    return "\n\n".join(render_part(part, format) for part in ("hierarchy", "guide", "ranges"))


def _prompt(variant: str) -> Callable[..., str]:
    def prompt(
        request: Annotated[str, Field(description="The motion to animate.")],
        format: Annotated[str, Field(description=f"One of {', '.join(FORMATS)}.")] = DEFAULT_FORMAT,
    ) -> str:
        try:
            rendered = render_prompt(request, format, variant)
        except KinesicError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        return f"{rendered.system}\n\nRequest: {rendered.user}"

    return prompt
