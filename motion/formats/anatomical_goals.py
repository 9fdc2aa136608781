"""The `goals` of the `anatomical` format."""

from collections.abc import Iterator
from typing import Any

from ..body.bones import OTHER_SIDE
from ..body.flesh import PLACES
from ..body.joints import JOINT_OF
from ..clip.goal import Effector, Goal
from .problems import Json, Problem, is_number, objects


def read_goal(data: Json) -> Goal:
    part = data["part"]
    return Goal(
        Effector(part),
        tuple(data["point"]) if "point" in data else _place_name(part, data["target"]),
        float(data["start"]),
        float(data["end"]),
        offset=tuple(data.get("offset", (0.0, 0.0, 0.0))),
        palm=data.get("palm"),
    )


def write_goal(goal: Goal, duration: float) -> Json:
    data: Json = {"part": goal.effector.value}
    if goal.place:
        data["target"] = goal.place
    else:
        data["point"] = [round(float(metres), 3) + 0.0 for metres in goal.target]
    if any(goal.offset):
        data["offset"] = [round(float(metres), 3) + 0.0 for metres in goal.offset]
    if goal.palm:
        data["palm"] = goal.palm
    start, end = (min(max(round(time, 3), 0.0), duration) for time in (goal.start, goal.end))
    return data | {"start": start, "end": end}


def _place_name(part: str, target: str) -> str:
    if target == "other_hand":
        return f"{OTHER_SIDE.get(part.partition('_')[0], 'right')}_hand"
    return target


def check_goals(goals: Any, duration: Any) -> Iterator[Problem]:
    earlier: list[tuple[int, Goal]] = []
    for index, data in objects(goals)[:1000]:
        at, start, end = f"goals[{index}]", data.get("start"), data.get("end")
        if ("target" in data) == ("point" in data):
            yield Problem(at, 'a goal needs either a "target" or a "point". Give exactly one.')
        if not (is_number(start) and is_number(end)):
            continue
        if data["end"] < data["start"]:
            yield Problem(
                f"{at}.end", f"the goal ends at {end:g} s, before it starts. End it later."
            )
        elif is_number(duration) and data["end"] > duration + 1e-6:
            message = f"the goal ends at {end:g} s, after the clip. End it by {duration:g} s."
            yield Problem(f"{at}.end", message)
        if data.get("part") not in list(Effector):
            continue  # The schema has said so.
        part = Effector(data["part"])
        goal = Goal(part, _place_name(part, str(data.get("target"))), data["start"], data["end"])
        place = PLACES.get(goal.place or "")
        joint = place and JOINT_OF[place.bone]
        if joint and joint.chain == goal.effector.chain and joint.kind != "clavicle":
            message = (
                f"{goal.effector} carries that place with it. Choose one elsewhere on the body."
            )
            yield Problem(f"{at}.target", message)
        if "palm" in data and not goal.effector.chain.endswith("arm"):
            yield Problem(f"{at}.palm", f"{part} has no palm; this is ignored.", "warning")
        for other_index, other in earlier:
            if other.effector.chain == goal.effector.chain and max(other.start, goal.start) < min(
                other.end, goal.end
            ):
                limb = goal.effector.chain.replace("_", " ")
                message = (
                    f"the {limb} still holds goals[{other_index}] then. End one before the other."
                )
                yield Problem(f"{at}.start", message)
                break
        earlier.append((index, goal))
