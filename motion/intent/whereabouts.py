"""Words for where a hand or a prop is, and which way it points."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Mask, Vectors, dot, length, unit
from ..body.bones import OTHER_SIDE, SIDES
from ..body.flesh import PLACES
from .hand_shapes import nearest_shapes
from .measures import DIRECTIONS, Measures

BEHIND_THE_BACK, BEFORE_THE_CHEST = "behind the back", "in front of the chest"
_TOUCH = 0.06
_NEAR = 2.5 * _TOUCH
_POINTING, _FINGERTIP = 0.02, 0.04
"""The metres by which a fingertip counts as farther than a palm: if it points, and if not."""
_MEANT = 0.03
"""Of places that are within these metres of being the nearest, the one that was meant is named."""
_BENT = 0.6
"""A trunk whose line rises by less than this is too far over to measure heights by."""
_FACE = ("forehead", "eyes", "nose", "mouth", "chin")


def whereabouts(body: Measures, side: str, *, touches: bool = True) -> np.ndarray:
    """Return a phrase for where a hand is in each frame, and "" while it hangs."""
    hand = f"{side}_hand"
    left, up, forward = body.between(hand, f"{side}_shoulder").T
    out = left if side == "left" else -left
    # A hand that hangs from a bent trunk is behind its shoulder, but not behind the body.
    behind = np.maximum(forward, body.between(hand, "hips")[:, 2]) < -0.12
    over_head = body.between(hand, "top_of_head")[:, 1] > 0
    height = np.select(
        [body.point(hand)[:, 1] < 0.3, over_head, up > 0.06, up > -0.11, up > -0.25, up > -0.5],
        [
            "near the floor",
            "above the head",
            "above the shoulder",
            "at shoulder height",
            "at chest height",
            "at waist height",
        ],
        "low",
    )
    way = np.select(
        [out > 0.33, out < -0.22, forward > 0.42, forward > 0.14, behind],
        [
            ", out to the side",
            ", across the body",
            ", reaching forward",
            ", in front",
            ", behind the body",
        ],
        "",
    )
    phrases = np.char.add(height, way).astype(object)
    bent = body.line("trunk")[:, 1] < _BENT
    phrases = np.where(bent, _reach(body, side), phrases)
    if touches:
        gaps, places = _nearest_places(body, side)
        by_face = (gaps < _NEAR) & (up > 0) & (body.distance(hand, "head") < _NEAR)
        by_face |= (gaps < 2 * _TOUCH) & np.isin(places, _FACE)
        by_foot = (gaps < 1.5 * _NEAR) & np.isin(places, ("left foot", "right foot"))
        phrases = np.where(by_face | by_foot, "near the " + places, phrases)
        # Hands that are together may be anywhere.
        together = (places == f"{OTHER_SIDE[side]} hand") & ~bent & (up > 0.06)
        on = "on the " + places + np.where(together, np.char.add(", ", height), "").astype(object)
        phrases = np.where(gaps < _TOUCH, on, phrases)
    phrases = np.where(_behind_the_back(body, hand), BEHIND_THE_BACK, phrases)
    return np.where(phrases == "low", "", phrases)


def _reach(body: Measures, side: str) -> np.ndarray:
    """Return where a hand is in each frame, in words that hold of a bent or lying body."""
    hand, shoulder = body.point(f"{side}_hand"), body.point(f"{side}_shoulder")
    arm, out = hand - shoulder, unit(shoulder - body.point(f"{OTHER_SIDE[side]}_shoulder"))
    hangs = arm[:, 1] < -0.4
    phrases = {
        "reaching up": arm[:, 1] > 0.35,
        "near the floor": (hand[:, 1] < 0.3) & (body.point("hips")[:, 1] > 0.6),
        "out to the side": dot(arm, out) > 0.33,
        "reaching past the head": (dot(arm, body.line("trunk")) > 0.35) & ~hangs,
        BEFORE_THE_CHEST: (dot(arm, body.line("chest")) > 0.14) & ~hangs & (hand[:, 1] > 0.2),
    }
    return np.select(list(phrases.values()), list(phrases), "")


def place_at(
    body: Measures, parts: list[str], frames: slice, within: float, among: Sequence[str]
) -> str:
    """Return the place that one of some parts is nearest to over some frames, if within reach."""
    gaps = np.min([gaps_to(body, part, among, frames).mean(axis=0) for part in parts], axis=0)
    return among[int(gaps.argmin())].replace("_", " ") if gaps.min() < within else ""


def gaps_to(
    body: Measures, part: str, places: Sequence[str], frames: slice = slice(None)
) -> Floats:
    """Return the metres from a part to each of some places on the skin: (frames, places)."""
    points = np.stack([body.surface(place)[frames] for place in places], axis=1)
    return length(points - body.point(part)[frames, None])


def _places_off_arm(side: str) -> list[str]:
    """Return the places that a hand, or what it holds, can be brought to."""
    own = [f"{side}_{part}" for part in ("hand", "wrist", "elbow", "upper_arm")]
    return [name for name in PLACES if name not in own]


def _nearest_places(body: Measures, side: str) -> tuple[Floats, np.ndarray]:
    """Return the gap to the nearest place and its name, favouring the palm over a fingertip."""
    places = _places_off_arm(side)
    palm, tip = (gaps_to(body, f"{side}_{part}", places) for part in ("hand", "index"))
    tip += np.where(nearest_shapes(body.fingers(side)) == "point", _POINTING, _FINGERTIP)[:, None]
    gaps, favour = np.minimum(palm, tip), np.zeros_like(palm)
    favour[:, places.index(f"{OTHER_SIDE[side]}_hand")] = -_MEANT / 2
    for goal in body.clip.goals:
        if goal.chain == f"{side}_arm" and goal.target in places:
            during = body.clip.frames_between(goal.start, goal.end)
            favour[during, places.index(goal.target)] = _MEANT
    # A place that is touched comes before one that is only near.
    nearest = (gaps - favour - (gaps < _TOUCH)).argmin(axis=1)
    names = np.array([place.replace("_", " ") for place in places], dtype=object)
    return gaps[np.arange(len(gaps)), nearest], names[nearest]


def how_near(body: Measures, side: str, where: str, frames: slice) -> str:
    """Return how far a hand is from the place that it is `where`, if it is only near to one."""
    place = where.removeprefix("near the ").replace(" ", "_")
    if place not in PLACES:
        return ""
    palm, tip = (
        np.median(gaps_to(body, f"{side}_{part}", [place], frames)) for part in ("hand", "index")
    )
    return f", {'its fingertip ' * bool(tip < palm)}{100 * min(palm, tip):.0f} cm from it"


def _behind_the_back(body: Measures, hand: str) -> Mask:
    from_back, facing = body.point(hand) - body.point("lower_back"), body.line("chest")
    ahead, along = (np.sum(from_back * way, axis=1) for way in (facing, body.line("trunk")))
    aside = np.abs(body.between(hand, "lower_back")[:, 0])
    return (ahead < 0.02) & (ahead > -0.25) & (aside < 0.15) & (np.abs(along) < 0.3)


def arms_folded(body: Measures) -> Mask:
    """Return when the forearms lie across each other in front of the trunk."""
    return np.all(
        [
            (body.between(f"{side}_hand", f"{other}_hand")[:, 0] * sign < -0.12)
            & (body.distance(f"{side}_hand", f"{other}_elbow") < 0.22)
            & (body.between(f"{side}_wrist", "belly")[:, 2] > -0.05)
            for side, other, sign in zip(SIDES, SIDES[::-1], (1, -1), strict=True)
        ],
        axis=0,
    )


def knees_hugged(body: Measures) -> Mask:
    """Return when the knees are at the chest, and the hands together on their far side."""
    hugged = body.distance("left_hand", "right_hand") < 2 * _NEAR
    for side in SIDES:
        knee = body.point(f"{side}_knee")
        beyond, outward = body.point(f"{side}_hand") - knee, knee - body.point("belly")
        hugged &= (length(beyond) < 2 * _NEAR) & (dot(beyond, unit(outward)) > -0.03)
        hugged &= dot(beyond, body.line(f"{side}_shin")) > 0
        hugged &= dot(body.line(f"{side}_palm"), unit(outward)) < -0.3
        hugged &= body.distance(f"{side}_knee", "chest") < 2 * _NEAR
    return hugged


def roughly(body: Measures, part: str, frames: slice) -> str:
    """Return at which place, or on which side of the body, a part is in some frames."""
    # Hands that work together are near each other wherever they are.
    places = [
        p for p in _places_off_arm(part.partition("_")[0]) if not p.endswith(("hand", "wrist"))
    ]
    if place := place_at(body, [part], frames, 2 * _TOUCH, places):
        return f"at the {place}"
    left, up, forward = body.between(part, "neck")[frames].mean(axis=0)
    if body.point(part)[frames, 1].mean() < 0.2:
        return "near the floor"
    if body.line("trunk")[frames, 1].mean() < _BENT and abs(up) > abs(left):
        return "above the body" if up > 0 else "below the chest"
    if up > 0.3 and forward < 0.4:
        return "above the head"
    # What is under a leaning chest is behind the neck, but still in front of the body.
    forward = max(forward, body.between(part, "hips")[frames, 2].mean())
    if abs(left) > 1.3 * abs(forward):
        return "beside the body"
    return "in front of the body" if forward > 0 else "behind the body"


def nearest_way(vector: Vectors) -> str:
    """Return a direction (3,), as the hips face, in words such as "up and forward"."""
    amounts = {name: float(way @ unit(vector)) for name, way in DIRECTIONS.items()}
    return " and ".join(n for n in sorted(amounts, key=lambda n: -amounts[n]) if amounts[n] > 0.4)
