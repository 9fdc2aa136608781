"""Tools that teach the body and the formats."""

from pydantic import Field

from ...motion.formats.base import AxisRange
from ...motion.formats.registry import DEFAULT_FORMAT, get_format
from ...prompts import render_part
from ...prompts.facts import JointFacts
from ...prompts.render import facts_of
from ..workspace import Workspace
from .arguments import FormatName
from .tool import Result


class BodyStructure(Result):
    format: str
    joints: list[JointFacts] = Field(description="Parents first; positions are T-pose metres.")
    guide: str = Field(description="How to write a clip, and expectations for it.")


class JointRanges(Result):
    format: str
    ranges: list[AxisRange]
    rest_values: dict[str, list[float]] = Field(
        description="Each joint at rest, where that is not 0."
    )


def get_body_structure(_: Workspace, format: FormatName = DEFAULT_FORMAT) -> BodyStructure:
    """Start here. Returns the character's size and joints, how to write a clip in a format (with a
    template), and the phrases for `expect`. Then call get_joint_ranges.

    Use `anatomical` unless you were asked for another format: it is the shortest, and the only one
    with fingers and goals.
    """
    name = get_format(format).name
    guide = "\n\n".join(render_part(part, name) for part in ("guide", "craft", "expectations"))
    text = f"{render_part('hierarchy', name)}\n\n{guide}"
    return BodyStructure(text=text, format=name, joints=facts_of(name).joints, guide=guide)


def get_joint_ranges(_: Workspace, format: FormatName = DEFAULT_FORMAT) -> JointRanges:
    """Returns every value that a clip in a format can set: its name, range and rest value, and what
    each direction does to the body."""
    name = get_format(format).name
    facts = facts_of(name)
    return JointRanges(
        text=render_part("ranges", name), format=name, ranges=facts.ranges, rest_values=facts.rest
    )
