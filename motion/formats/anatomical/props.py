"""The `props` of the `anatomical` format."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...body.bones import SIDES, Side
from ...clip.prop import POLE, Prop
from ...clip.span import Point
from ..problems import Json, Problem, as_list, is_number, objects
from .goals import MOST_GOALS
from .spans import check_times, overlap, rounded, sides_of, write_times

_STICK_WIDTH, _CUP_WIDTH = 0.03, 0.075
_HILT, _HAND_WIDTH = 0.07, 0.1
_TILTS = {"stick": 30.0, "cup": 5.0, "ball": 20.0, "box": 30.0}


def with_listed_sizes(prop: Any) -> Any:
    """Return a prop in which a lone number for `size` or `grip` is a list of one."""
    fields = prop if isinstance(prop, dict) else {}
    lone = {name: [fields[name]] for name in ("size", "grip") if is_number(fields.get(name))}
    return prop | lone if lone else prop


def read_props(data: Json) -> tuple[Prop, ...]:
    return tuple(_read_prop(prop, data) for prop in data.get("props", ()))


def _read_prop(data: Json, clip: Json) -> Prop:
    both, shape, duration = data["hand"] == "both", data["shape"], float(clip["duration"])
    size = _size(shape, data["size"], both)
    return Prop(
        name=data["name"],
        shape=shape,
        size=size,
        side=_leader(data, clip),
        both=both,
        start=0.0,
        end=duration,
        taken=float(data.get("start", 0.0)),
        released=float(data.get("end", duration)),
        grips=_grips(shape, size[1], data.get("grip", []), both),
        tilt=_TILTS[shape],
    )


def _size(shape: str, given: list[float], both: bool) -> Point:
    if shape == "box":
        across, up, forward = (*given, given[-1], given[-1])[:3]
        thinnest, middling, longest = sorted((across, up, forward))
        # In one hand it lies flat on the palm.
        return (across, up, forward) if both else (thinnest, longest, middling)
    if shape == "ball":
        return given[0], given[0], given[0]
    if len(given) == 1:
        width = _STICK_WIDTH if shape == "stick" else _CUP_WIDTH
        return width, given[0], width
    if shape == "stick":
        width, length = min(given), max(given)
    elif len(given) == 3:
        width, length = given[:2]
    else:
        length, width = given[:2]
    return width, length, width


def _grips(shape: str, length: float, given: list[float], both: bool) -> tuple[float, float]:
    usual = (
        length / 2
        if shape != "stick"
        else min(_HILT + _HAND_WIDTH * (both and length < POLE), length / 2)
    )
    if shape == "stick" and length >= POLE:
        usual = 0.15 * length if both else 0.6 * length
    first = given[0] if given else usual
    if length >= POLE:
        second = first + 0.4 if first + 0.4 < 0.8 * length else first - 0.4
    else:
        second = first - _HAND_WIDTH if first > _HAND_WIDTH else first + _HAND_WIDTH
    return first, given[1] if len(given) > 1 else second


def _leader(prop: Json, clip: Json) -> Side:
    """Return the hand that holds a prop. Of two, it is the one that goals or tracks move."""
    parts = [
        str(goal.get("part"))
        for _, goal in objects(clip.get("goals"))
        if overlap(goal | {"end": 1e9}, prop)
    ]
    named = [*(part for part in parts if "prop" in part), *(p for p in parts if "foot" not in p)]
    named += [
        str(track.get("channel"))
        for _, track in objects(clip.get("tracks"))
        if "shoulder" in str(track.get("channel"))
    ]
    holders = sides_of(prop["hand"])
    moved: list[Side] = [side for name in named for side in holders if name.startswith(side)]
    return moved[0] if moved else holders[-1]


def write_prop(prop: Prop, duration: float) -> Json:
    width, length, _ = prop.size
    size = {"box": prop.size, "ball": [width]}.get(prop.shape, [length, width])
    data = {"name": prop.name, "shape": prop.shape, "size": rounded(size)}
    data |= {
        "hand": "both" if prop.both else prop.side,
        "grip": rounded(prop.grips[: 1 + prop.both]),
    }
    return data | write_times(replace(prop, start=prop.taken, end=prop.released), duration)


def check_props(data: Json) -> Iterator[Problem]:
    props = [
        (i, prop) for i, prop in objects(data.get("props"))[:100] if sides_of(prop.get("hand", ""))
    ]
    for place, (index, prop) in enumerate(props):
        at, hands = f"props[{index}]", set(sides_of(prop["hand"]))
        yield from check_times(prop, "prop's hold", at, data.get("duration"))
        for other_index, other in props[:place]:
            if hands & set(sides_of(other["hand"])) and overlap(prop, other):
                message = (
                    f"that hand still holds props[{other_index}] then. End one before the other."
                )
                yield Problem(f"{at}.hand", message)
                break
        size, grip = (list(filter(is_number, as_list(prop.get(n)))) for n in ("size", "grip"))
        if size and grip and max(grip) > max(size):
            message = (
                f"{max(grip):g} m from the base is past the tip. Keep it within {max(size):g}."
            )
            yield Problem(f"{at}.grip", message)

    leading = {_leader(prop, data) for _, prop in props}
    for index, goal in objects(data.get("goals"))[:MOST_GOALS]:
        hand = str(goal.get("part")).partition("_")[0]
        holds = any(prop.get("hand") in (hand, "both") for _, prop in props)
        aimed = [f"{hand}_prop"] if "aim" in goal and holds else []
        for name in (str(goal.get("part")), str(goal.get("target")), *aimed):
            side, _, point = name.partition("_")
            if point.startswith("prop") and side in SIDES and side not in leading:
                fix = (
                    f"Name it as {next(iter(leading))}_{point}" if leading else 'Add it to "props"'
                )
                yield Problem(f"goals[{index}]", f"the {side} hand leads no prop. {fix}.")
                break
