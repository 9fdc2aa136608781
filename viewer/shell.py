"""`Shell`: painted triangles at one moment, which is all that a picture is drawn from."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..motion.arrays import Floats, Indices, Mask, Vectors


@dataclass(frozen=True, eq=False)
class Shell:
    """A body or a piece of scenery, along the world's axes."""

    vertices: Vectors
    normals: Vectors
    triangles: Indices
    """(triangles, 3), anticlockwise as seen from outside."""
    paints: Indices
    """(triangles,): each one's row of `colours`."""
    colours: Floats
    """(paints, 3): sRGB within 0..255, and at most 255 of them."""
    bones: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    """(vertices,): the bone that each follows most, if this is a body."""
    veil: float = 1.0
    """How much it hides what is behind it, within 0..1."""
    two_sided: bool = False
    """Whether its triangles show from behind as well, as those of a cape or of hair must."""

    def only(self, vertices: Mask) -> "Shell":
        """Return it with only the triangles that touch some of its vertices."""
        kept = vertices[self.triangles].any(axis=1)
        return replace(self, triangles=self.triangles[kept], paints=self.paints[kept])
