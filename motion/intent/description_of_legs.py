"""How the body gets about: crouching, stepping, jumping, turning and rising on its toes."""

from collections.abc import Iterator

import numpy as np

from ..arrays import FLAT, Floats, Mask, Vectors, length, runs
from ..body.bones import OTHER_SIDE, SIDES
from .contact import TIPTOE, heel_rise
from .description_of_supports import Supports
from .measures import Measures
from .remark import COMMON, MARKED, RARE, Remark, bouts, stretches, times_in_words
from .whereabouts import nearest_way

_OFF_THE_FLOOR = 0.04
_PLANTED = 0.1
"""A foot that is slower than these metres a second stands on something."""
_GOES_SOMEWHERE, _CLIMBS = 0.2, 0.1
_MOST_LANDINGS = 5
_LUNGE, _AT_THE_KNEE = 0.45, 0.15
_SLIGHT_SHARE = 0.04
"""A signal that is within this share of its range of a value is still at it."""


def describe_legs(body: Measures, supports: Supports) -> Iterator[Remark]:
    feet = np.array([body.point(f"{side}_foot") for side in SIDES])
    speeds = length(np.gradient(feet, axis=1)) * body.clip.fps
    lower, tiptoe = feet[..., 1].min(axis=0), heel_rise(body) > TIPTOE
    planted = speeds.min(axis=0) < _PLANTED
    aloft = (lower > _OFF_THE_FLOOR) & ~supports.borne & (body.point("hips")[:, 1] - lower > 0.3)
    # Feet on a stair, or on the way to hanging from a bar, are off the floor but make no jump.
    flights = [
        (start, stop)
        for start, stop in runs(aloft)
        if planted[start:stop].mean() < 0.5
        and not supports.borne[max(start - 1, 0) : stop + 1].any()
    ]
    lifts = [lift for lift in body.steps() if _on_its_feet(body, supports, *lift)]
    walks = len(lifts) > 1 and len({side for _, _, side in lifts}) == 2
    # A hopper keeps one foot up from flight to flight, and a jumper lands on both.
    hops = any(sum(up < a and b < down for a, b in flights) > 1 for up, down, _ in lifts)
    jumps = hops or all(_footing(feet, stop) == "both feet" for _, stop in flights)
    running = walks and not jumps
    if walks:
        yield _gait(body, lifts, tiptoe, running)
    if not walks or len(lifts) == 2:
        yield from _lifts(body, lifts)
    if not running:
        yield from _jumps(feet, flights)
    # Heels also rise on the way into a stride, a jump or a kneel.
    if not (lifts and tiptoe.mean() < 0.4) and not (walks or flights or supports.borne.any()):
        yield from _on_tiptoe(body, tiptoe)
    yield from _crouches(body, supports)
    yield from _travel(body, supports.borne)


def _on_its_feet(body: Measures, supports: Supports, start: int, stop: int, side: str) -> bool:
    """Say whether a foot is lifted by a body that stands, or is moved by one that leans."""
    moves = length(np.ptp(body.point(f"{side}_foot")[[start, stop - 1]], axis=0)) > _GOES_SOMEWHERE
    return bool((supports.borne & ~(supports.leaning & moves))[start:stop].mean() < 0.5)


def _gait(body: Measures, lifts: list[tuple[int, int, str]], tiptoe: Mask, running: bool) -> Remark:
    first, last = lifts[0][0], max(stop for _, stop, _ in lifts) - 1
    left, right = (body.point(f"{side}_foot")[:, 1] for side in SIDES)
    hips, lower = body.point("hips"), np.minimum(left, right)
    gone, climbed = body.as_hips_face((hips[-1] - hips[0]) * FLAT)[first], lower[-1] - lower[0]
    turn = body.angle("pelvis.turn")[-1] - body.angle("pelvis.turn")[0]
    steps, far = f"{len(lifts)} steps", length(gone) > _GOES_SOMEWHERE
    turns = f"turns {abs(turn):.0f}° {'left' if turn > 0 else 'right'}"
    if abs(climbed) > _CLIMBS and not running:
        levels = [lower[0], *(body.point(f"{side}_foot")[stop - 1, 1] for _, stop, side in lifts)]
        stairs = int((np.diff(np.sort(np.array(levels, dtype=float))) > _CLIMBS / 2).sum())
        does = f"steps {'up' if climbed > 0 else 'down'} {100 * abs(climbed):.0f} cm"
        does += f" by {stairs} stairs" * (stairs > 1) + f", and {turns}" * bool(abs(turn) > 45)
    elif far:
        does = f"{'runs' if running else 'walks'} {steps} {nearest_way(gone)}"
    elif abs(turn) > 45:
        does = f"{turns} in {steps}"
    elif running:
        does = f"runs {steps} on the spot"
    else:
        returns = np.ptp(hips * FLAT, axis=0).max() > _GOES_SOMEWHERE
        does = f"takes {steps} {'and ends where it began' if returns else 'on the spot'}"
    how = " on tiptoe" if tiptoe[first : last + 1].mean() > 0.7 and not running else ""
    text = f"the feet take {steps}{how}, lifting up to {100 * np.abs(left - right).max():.0f} cm"
    # A few steps that go nowhere much only serve some other action.
    size = min(
        max(length(gone) / 0.6, abs(turn) / 60, abs(climbed) / 0.2, len(lifts) / 6, running), 1.3
    )
    return Remark(first, last, text, RARE, float(size), len(lifts), f"the body {does}{how}")


def _lifts(body: Measures, lifts: list[tuple[int, int, str]]) -> Iterator[Remark]:
    if not lifts:
        return
    first, *later = (_lift(body, *lift) for lift in lifts)
    # Later lifts repeat the first, or only bring the foot back.
    if later and not first.gist and len({side for _, _, side in lifts}) == 1:
        text = first.text.replace("lifts", f"lifts {times_in_words(len(lifts))}, by")
        yield first._replace(last=later[-1].last, text=text, rarity=RARE, repeats=len(lifts))
    else:
        yield from (first._replace(rarity=1.5 * MARKED), *later)


def _lift(body: Measures, start: int, stop: int, side: str) -> Remark:
    foot = body.point(f"{side}_foot")
    other = OTHER_SIDE[side]
    if np.median(body.distance(f"{side}_heel", f"{other}_knee")[start:stop]) < _AT_THE_KNEE:
        text = f"the body stands on its {other} leg, its {side} foot at the {other} knee"
        return Remark(start, stop - 1, text, size=2, gist=text, setting=True)
    top = start + int(foot[start:stop, 1].argmax())
    left, _, forward = 100 * body.between(f"{side}_foot", "hips")[top]
    out = (left if side == "left" else -left) - 9
    where = [
        f", {abs(cm):.0f} cm {positive if cm > 0 else negative}"
        for cm, positive, negative in ((forward, "forward", "back"), (out, "out", "across"))
        if abs(cm) > 15
    ]
    stride = (foot[min(stop, len(foot) - 1)] - foot[start]) * FLAT
    far = float(length(stride))
    lands = f", and ends {100 * far:.0f} cm from where it was" if far > 0.1 else ""
    text = f"the {side} foot lifts {100 * foot[top, 1]:.0f} cm{''.join(where)}{lands}"
    size = max(foot[top, 1] / 0.25, far / 0.5, 0.5)
    way = nearest_way(body.as_hips_face(stride)[start])
    gist = f"the {side} foot steps {100 * far:.0f} cm {way}" if far > _GOES_SOMEWHERE else ""
    return Remark(start, stop - 1, text, size=size, gist=gist)


def _footing(feet: Vectors, frame: int) -> str:
    """Return which of the feet (sides, frames, 3) the body is on in a frame."""
    left, right = feet[:, np.clip(frame, 0, feet.shape[1] - 1)]
    if abs(left[1] - right[1]) > 2 * _OFF_THE_FLOOR:
        return f"the {'left' if left[1] < right[1] else 'right'} foot"
    return "both feet apart" if length(left - right) > 0.45 else "both feet"


def _jumps(feet: Vectors, flights: list[tuple[int, int]]) -> Iterator[Remark]:
    if not flights:
        return
    first, last, count = flights[0][0], flights[-1][1] - 1, len(flights)
    height, times = feet[:, first : last + 1, 1].min(axis=0).max(), times_in_words(count)
    text = f"both feet are off the floor {times}, by up to {100 * height:.0f} cm"
    gist = f"the body jumps {times}, {100 * height:.0f} cm high"
    landings = list(stretches(np.array([_footing(feet, stop) for _, stop in flights])))
    said = [
        f"{on} {times_in_words(end - start + 1)}" if 0 < end - start < count - 1 else on
        for start, end, on in landings[:_MOST_LANDINGS]
    ]
    if said != ["both feet"]:
        lands = f", landing on {', then '.join(said)}{' and so on' * (len(landings) > len(said))}"
        if len(landings) == count > 3 and len({on for _, _, on in landings}) == 2:
            lands = f", landing in turn on {said[0]} and on {said[1]}"
        text, gist = text + lands, gist + lands
    yield Remark(first, last, text, 2 * RARE, height / 0.15, count, gist)


def _on_tiptoe(body: Measures, tiptoe: Mask) -> Iterator[Remark]:
    if rises := list(stretches(tiptoe, 0.2 * body.clip.fps)):
        first, last = rises[0][0], rises[-1][1]
        height = heel_rise(body)[first : last + 1].max()
        times = f" {times_in_words(len(rises))}" if len(rises) > 1 else ""
        text = f"the body rises on tiptoe{times}, its heels {100 * height:.0f} cm up"
        yield Remark(first, last, text, 1.5 * MARKED, height / 0.08, len(rises))


def _crouches(body: Measures, supports: Supports) -> Iterator[Remark]:
    borne = supports.borne & ~supports.leaning
    rig, hips = body.clip.rig, body.point("hips")
    lowered = rig.positions[0, 1] / rig.scale - hips[:, 1]
    dips = [(start, stop) for start, stop in runs(lowered > 0.1) if not borne[start:stop].any()]
    if dips:
        first, last, depth = dips[0][0], dips[-1][1] - 1, lowered[dips[0][0] : dips[-1][1]].max()
        ahead = np.min([body.between(f"{side}_foot", "head")[:, 2] for side in SIDES], axis=0)
        seated = ahead[lowered > depth - 0.03].max() > 0.2
        times = f" {times_in_words(len(dips))}" if len(dips) > 1 else ""
        text = f"the hips are lowered{times}, by up to {100 * depth:.0f} cm"
        gist = f"crouches{times}, by {100 * depth:.0f} cm"
        deepest, leans = first + lowered[first:].argmax(), supports.leaning[first : last + 1].any()
        stride = body.between("left_foot", "right_foot")[deepest, 2]
        if abs(stride) > _LUNGE and not seated:
            back = f", its {'left' if stride < 0 else 'right'} leg {100 * abs(stride):.0f} cm back"
            gist = f"lunges{times or back}"
        elif leans:
            gist = f"squats{times}, by {100 * depth:.0f} cm"
        elif seated:
            text, gist = f"{text}, as if seated", f"sits{times}, as if on a seat"
        if first == 0 and lowered[-1] < 0.1:
            gist = f"stands up from {'sitting' if seated else 'a crouch'}"
        # A crouch in which something is picked up or put down only serves that.
        handled = [body.clip.frame_at(t) for p in body.clip.props for t in (p.taken, p.released)]
        serves = any(first < frame < last for frame in handled)
        rarity = RARE if leans else COMMON if serves else MARKED
        yield Remark(first, last, text, rarity, depth / 0.22, len(dips), f"the body {gist}")
    if not body.steps():
        for turns, ends, width in bouts(hips, hips[:, 0], 0.04, body.clip.fps):
            if len(turns) > 1:
                text = f"the hips sway sideways {times_in_words(len(ends))}, {100 * width:.0f} cm"
                yield Remark(turns[0], turns[-1], text, MARKED, width / 0.2, len(ends))


def _moving(values: Floats) -> tuple[int, int]:
    """Return the frames at which a signal leaves its first value, and settles at its last."""
    slight = _SLIGHT_SHARE * np.ptp(values)
    left, unsettled = (np.flatnonzero(np.abs(values - values[end]) > slight) for end in (0, -1))
    return int(left[0]) - 1, int(unsettled[-1]) + 1


def _travel(body: Measures, borne: Mask) -> Iterator[Remark]:
    hips = body.point("hips")
    travel = (hips - hips[0]) * FLAT
    frame = length(travel).argmax()
    farthest = travel[frame]
    if length(farthest) > _GOES_SOMEWHERE:
        ways = [
            f"{abs(metres):.2f} m {ahead if metres > 0 else behind}"
            for metres, ahead, behind in (
                (farthest[2], "forward", "back"),
                (farthest[0], "left", "right"),
            )
            if abs(metres) > 0.1
        ]
        again = ", and come back" if length(travel[-1]) < length(farthest) / 2 else ""
        text = f"the hips travel {' and '.join(ways)}{again}"
        size = 0 if borne[frame] else float(length(farthest))
        yield Remark(*_moving(length(travel)), text, COMMON, size)

    turn = body.angle("pelvis.turn") - body.angle("pelvis.turn")[0]
    most = turn[np.abs(turn).argmax()]
    if abs(most) > 25:
        again = ", and back" if abs(turn[-1]) < abs(most) / 2 else ""
        text = f"the body turns {abs(most):.0f}° {'left' if most > 0 else 'right'}{again}"
        yield Remark(*_moving(turn), text, MARKED, abs(most) / 60)
