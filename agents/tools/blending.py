"""The tool that makes one clip of several."""

from typing import Annotated, Any

from pydantic import Field

from ...motion import KinesicError, score
from ...motion.blending import blend
from ...motion.blending.arranging import MOST_CLIPS, require_blendable
from ...motion.document import Imported
from ...motion.formats.registry import DEFAULT_FORMAT
from ..workspace import Workspace
from .arguments import StatedFormat
from .checking import Scoring, scored


class Blended(Scoring):
    duration: float


def blend_clips(
    workspace: Workspace,
    clips: Annotated[
        list[dict[str, Any] | str],
        Field(
            description="In order: clip_ids, clips, or files in the server's folder.",
            min_length=2,
            max_length=MOST_CLIPS,
        ),
    ],
    method: Annotated[
        str | None, Field(description="fill (the default), inertialize or crossfade.")
    ] = None,
    seconds: Annotated[
        float | None, Field(description="Each transition's length. Left out, it suits the poses.")
    ] = None,
    at: Annotated[
        float | None,
        Field(description="When the second clip breaks into the first, or its layer starts."),
    ] = None,
    layer: Annotated[bool, Field(description="Play the others over the first.")] = False,
    parts: Annotated[
        list[str] | None,
        Field(description="What a layer takes, of trunk, head, left_arm and right_arm."),
    ] = None,
    format: StatedFormat = None,
) -> Blended:
    """Joins clips into one, each carrying on from where the last ends, with the feet planted. With
    `layer` they play at once instead: the first keeps its legs, so that a seated or walking
    character can wave. Returns the new clip_id and its score."""
    played = []
    for number, clip in enumerate(clips, 1):
        try:
            played.append(workspace.document(clip, format).clip())
        except KinesicError as error:
            raise KinesicError(f"Clip {number}: {error}") from None
        require_blendable(played)
    result = blend(played, method, seconds, at=at, layered=layer, parts=parts)
    document = Imported.of(DEFAULT_FORMAT, result)
    judged = score(document)
    lines = [*judged.details(), f"The blend lasts {result.duration:.2f} s."]
    return Blended(**scored(workspace, document, judged, lines), duration=result.duration)
