"""`Goal`: something that a part of the body must reach, look at or point at for a while."""

from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Goal:
    """A goal has either a `target` on the body or a `point` in the world."""

    part: str
    """`SIDE_hand`, `SIDE_index` or `SIDE_foot` reaches; `head` looks; `SIDE_arm` points."""
    start: float
    end: float
    target: str | None = None
    """A name in `flesh.PLACES`."""
    point: Point | None = None
    """Metres: left, up and forward from the floor under the character's first frame."""
    offset: Point = (0.0, 0.0, 0.0)
    """Metres: left, up and forward as the character faces at that moment."""
    palm: str | None = None

    @property
    def side(self) -> str:
        """Either "left" or "right", and "" for the head."""
        return self.part.rpartition("_")[0]

    @property
    def kind(self) -> str:
        """The part without its side."""
        return self.part.rpartition("_")[2]

    @property
    def chain(self) -> str:
        """What moves to meet the goal: "head", `SIDE_arm` or `SIDE_leg`."""
        if self.kind == "head":
            return "head"
        return f"{self.side}_{'leg' if self.kind == 'foot' else 'arm'}"
