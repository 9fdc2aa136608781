"""The tools for a LangChain agent, with no server between."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..motion import KinesicError
from .workspace import Workspace

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

    from .tools import Result, Tool


def langchain_tools(
    workspace: Workspace | None = None, *, images: bool = False
) -> "list[BaseTool]":
    """Return every tool. Each gives the model its text, and has its structured output as artifact.

    With `images`, `preview_clip` is included; the model's API must take images from tools.
    """
    from .tools import TOOLS

    workspace = workspace or Workspace()
    return [
        _adapt(tool, workspace) for tool in TOOLS.values() if images or tool.name != "preview_clip"
    ]


def _adapt(tool: "Tool", workspace: Workspace) -> "BaseTool":
    from langchain_core.tools import StructuredTool, ToolException

    @contextmanager
    def errors_to_the_model() -> Iterator[None]:
        try:
            yield
        except KinesicError as error:
            raise ToolException(str(error)) from None

    def call(**arguments: Any) -> tuple[Any, dict[str, Any]]:
        with errors_to_the_model():
            return _content_and_artifact(tool.call(workspace, arguments))

    async def call_async(**arguments: Any) -> tuple[Any, dict[str, Any]]:
        with errors_to_the_model():
            return _content_and_artifact(await tool.call_async(workspace, arguments))

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.input_schema,
        func=call,
        coroutine=call_async,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def _content_and_artifact(result: "Result") -> tuple[Any, dict[str, Any]]:
    artifact = result.model_dump(mode="json")
    if result.png is None:
        return result.text, artifact
    image = {
        "type": "image",
        "base64": base64.b64encode(result.png).decode(),
        "mime_type": "image/png",
    }
    return [{"type": "text", "text": result.text}, image], artifact
