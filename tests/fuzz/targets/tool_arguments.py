import json

from jsonschema import Draft202012Validator

from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS
from kinesic.motion.library import Library
from support.clips import anatomical

EXAMPLES = 80
_LIBRARY = Library([])


def seeds():
    """Each is a tool's name, and on the next line its arguments."""
    clip = anatomical(0.5, head__bend=20)
    change = {"tracks": [{"channel": "head.turn", "keys": [[0, 5]]}]}
    calls = {
        "get_joint_ranges": {"format": "tokens"},
        "validate_clip": {"clip": json.dumps(clip), "format": "anatomical"},
        "score_clip": {"clip": clip, "changes": change, "expect": ["head.bend above 10"]},
        "describe_clip": {"clip": clip, "changes": json.dumps(change)},
        "preview_clip": {"clip": clip, "columns": 2, "times": [0.2]},
        "repair_clip": {"clip": clip, "expect": "head.bend above 10"},
        "list_gestures": {"query": "greeting"},
        "request_animation": {
            "text": "nod",
            "format": "anatomical",
            "expect": ["head.bend above 5"],
        },
        "perform_line": {"line": "Go [nod] on", "word_times": [0, 0.3], "things": {"a": [1, 1, 1]}},
        "blend_clips": {"clips": [clip, clip], "seconds": 0.2, "at": 0.1, "method": "fill"},
        "export_clip": {"clip": clip, "path": "a/b.bvh", "fps": 10, "in_place": True},
    }
    return [f"{name}\n{json.dumps(arguments)}".encode() for name, arguments in calls.items()]


def read(data, folder):
    name, _, text = data.decode(errors="replace").partition("\n")
    try:
        tool, arguments = TOOLS[name], {**json.loads(text)}
    except (KeyError, ValueError, TypeError, RecursionError):
        return  # The protocol refuses these before any tool is called.
    result = tool.call(Workspace(folder, library=_LIBRARY), arguments)
    json.dumps([result.text, result.to_json()], allow_nan=False, ensure_ascii=False).encode()
    Draft202012Validator(tool.output_schema).validate(result.to_json())
