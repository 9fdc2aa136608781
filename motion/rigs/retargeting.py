"""Playing a clip, or a document, on a rig of other proportions."""

from ..body.rig import Rig
from ..body.support import ON_FLOOR
from ..clip import Clip
from ..document import Document
from ..solver import clear_arms, transfer
from ..solver import polish as add_polish


def on_rig(
    source: Document | Clip, rig: Rig, *, polish: bool = False, original: Clip | None = None
) -> Clip:
    """Return the motion as it plays on a rig.

    `original` is a document's own clip with the same `polish`, if the caller has solved it already.
    """
    if isinstance(source, Clip):
        source = add_polish(source) if polish else source
        return source if source.rig.matches(rig) else transfer(source, rig)
    draft, original = source.draft, original or source.clip(polish=polish)
    if original.rig is rig:
        return original
    # A path that is written out suits only the legs for which it was written.
    if all(axis is None for axis in draft.path):
        clip = source.clip(rig, polish=polish)
        if not _hovers(clip, original):
            return clear_arms(clip, original)
    return on_rig(original, rig)


def _hovers(clip: Clip, original: Clip) -> bool:
    """Say whether the same angles lift a planted foot, as when a big shoe props up a kneel."""
    heights = clip.underside.foot_heights
    lifted = heights > 2 * ON_FLOOR * clip.rig.scale
    return original.contacts is not None and bool((lifted & original.contacts).any())
