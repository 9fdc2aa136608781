"""`Poses`: everything that has a value at each frame, and all that can be done to frames.

A new kind of per-frame data is added in this file alone. Joins, layers, cuts and retargeting
handle frames only through these methods, so they carry it without knowing of it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, cast

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Indices, Mask, Quats, Vectors, stowed
from ..body.bones import MIRROR_BONES, swap_sides
from .curve_table import CurveTable, aligned


@dataclass(frozen=True, eq=False, repr=False)
class Poses:
    """A run of frames. It knows nothing of seconds or of a rig: `Clip` adds those."""

    rotations: Quats
    """(frames, bones, 4): each bone relative to its parent. All identity is the T-pose."""
    root: Vectors
    """(frames, 3): the hips in the world, in metres."""
    contacts: Mapping[str, Mask] = field(default_factory=dict)
    """(frames,) each: when a part, such as "left_foot", is held still against something."""
    curves: Mapping[str, Floats] = field(default_factory=dict)
    """(frames,) each: any named number, such as a smile. One that is absent counts as 0."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "curves", CurveTable.of(self.curves, frames := len(self.root)))
        for name, values in self.contacts.items():
            if values.shape != (frames,):
                raise ValueError(f"{name} needs one value for each of {frames} frames.")

    @property
    def table(self) -> CurveTable:
        """Its `curves`, for work on all of them at once."""
        return cast(CurveTable, self.curves)

    def __repr__(self) -> str:
        return f"<Poses of {len(self)} frames, with {len(self.curves)} curves>"

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | Indices) -> Self:
        return type(self)(
            self.rotations[frames],
            self.root[frames],
            {name: values[frames] for name, values in self.contacts.items()},
            self.table.during(frames),
        )

    def at(self, positions: Floats) -> Self:
        """Return the poses at frame numbers that need not be whole. The ends hold."""
        positions = np.clip(positions, 0, len(self) - 1)
        before = np.minimum(positions.astype(int), len(self) - 2)
        return self[before].blend(self[before + 1], positions - before)

    def blend(self, other: "Poses", amounts: Floats, bones: Mask | None = None) -> Self:
        """Go toward as many other poses by `amounts` (frames,): 0 is these, and 1 the others.

        With `bones`, the others are a layer: they change only those bones, and the curves that
        they have, and the root and the contacts stay.
        """
        names, (ours, theirs) = aligned([self.table, other.table])
        curves = CurveTable(names, ours * (1 - amounts) + theirs * amounts)
        if bones is not None:
            curves = {**self.curves, **{name: curves[name] for name in other.curves}}
            rotations = self.rotations.copy()
            rotations[:, bones] = rot.slerp(
                self.rotations[:, bones], other.rotations[:, bones], amounts[:, None]
            )
            return replace(self, rotations=rotations, curves=curves)
        return replace(
            self,
            rotations=rot.slerp(self.rotations, other.rotations, amounts[:, None]),
            root=self.root + (other.root - self.root) * amounts[:, None],
            contacts={
                name: np.where(amounts > 0.5, other._contact(name), self._contact(name))
                for name in {**self.contacts, **other.contacts}
            },
            curves=curves,
        )

    def with_body(self, other: "Poses") -> Self:
        """Return these frames with the rotations and the root of others."""
        return type(self)(other.rotations, other.root, self.contacts, self.curves)

    def stowed(self) -> Self:
        """Return a copy to keep, at half the size. The root, which may be far away, stays exact."""
        curves = CurveTable(self.table.names, stowed(self.table.rows, np.float32))
        return type(self)(stowed(self.rotations, np.float32), self.root, self.contacts, curves)

    def unstowed(self) -> Self:
        """Return them in double precision, to work on."""
        if self.rotations.dtype == float:
            return self
        curves = CurveTable(self.table.names, self.table.rows.astype(float))
        return type(self)(self.rotations.astype(float), self.root, self.contacts, curves)

    def mirrored(self) -> Self:
        """Return the mirror image, in which left and right change places in names too."""
        return replace(
            self,
            rotations=self.rotations[:, MIRROR_BONES] * (1, -1, -1, 1),
            root=self.root * (-1, 1, 1),
            contacts={swap_sides(name): values for name, values in self.contacts.items()},
            curves={swap_sides(name): values for name, values in self.curves.items()},
        )

    def _contact(self, name: str) -> Mask:
        return self.contacts[name] if name in self.contacts else np.zeros(len(self), dtype=bool)

    @staticmethod
    def join(pieces: Sequence["Poses"]) -> "Poses":
        """Return the frames of one or more pieces, one after another."""
        if len(pieces) == 1:
            return pieces[0]
        contacts = dict.fromkeys(name for piece in pieces for name in piece.contacts)
        names, rows = aligned([piece.table for piece in pieces])
        return Poses(
            np.concatenate([piece.rotations for piece in pieces]),
            np.concatenate([piece.root for piece in pieces]),
            {name: np.concatenate([p._contact(name) for p in pieces]) for name in contacts},
            CurveTable(names, np.concatenate(rows, axis=1)),
        )
