"""The tools, each written once as a plain typed function. MCP and LangChain only register them."""

from . import blending, body, checking, making, performing
from .tool import Result, Tool

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for tool in [
        Tool(body.get_body_structure),
        Tool(body.get_joint_ranges),
        Tool(checking.validate_clip),
        Tool(checking.score_clip),
        Tool(checking.describe_clip),
        Tool(checking.preview_clip),
        Tool(checking.repair_clip),
        Tool(making.list_gestures),
        Tool(making.request_animation, waiting=making.request_animation_async),
        Tool(performing.perform_line, waiting=performing.perform_line_async),
        Tool(blending.blend_clips),
        Tool(making.export_clip, writes_files=True),
    ]
}

__all__ = ["TOOLS", "Result", "Tool"]
