"""A script for `ModelServer`: send a backward knee, read the finding, correct it, export it."""

import re

from .clips import BACKWARD_KNEE
from .model_server import ToolCall


def correct_and_export(request):
    """Each reply is made from nothing but the text of the last tool result."""
    if not request.tool_results:
        return ToolCall("score_clip", {"clip": BACKWARD_KNEE})
    said = request.tool_results[-1]
    clip_id = re.search(r"clip_[0-9a-f]+", said)[0]
    if fault := re.search(
        r"(\w+\.flexion) is -\d+° at ([\d.]+) s: the knee bends backward.*\.\.(\d+)", said
    ):
        track = {
            "channel": fault[1],
            "keys": [[0, 0], [float(fault[2]), int(fault[3]) / 2], [2, 0]],
        }
        return ToolCall("score_clip", {"clip": clip_id, "changes": {"tracks": [track]}})
    if "plausible, no findings" in said:
        return ToolCall("export_clip", {"clip": clip_id, "path": "knee.glb"})
    return said
