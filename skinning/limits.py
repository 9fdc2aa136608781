"""How large a mesh may be, in a file of any kind."""

from ..motion.errors import KinesicError

MOST = {
    "vertices": 1_000_000,
    "triangles": 2_000_000,
    "normals": 6_000_000,
    "UVs": 6_000_000,
    "morph_offsets": 20_000_000,
    "parts": 5_000,
    "materials": 1_000,
    "MTL_files": 20,
}


def require_few(**counts: int) -> None:
    """Refuse a mesh that has too many of anything in `MOST`."""
    for name, count in counts.items():
        if count > MOST[name]:
            raise KinesicError(
                f"The mesh is over the limit of {MOST[name]:,} {name.replace('_', ' ')}. "
                "Simplify it, and export the character alone."
            )
