"""What legs do when they are not getting about: crossing, tapping, lifting and swinging."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..arrays import Mask, dot, length, runs, unit
from ..body.bones import OTHER_SIDE, SIDES
from .description_of_circles import going_round
from .description_of_supports import Supports
from .description_of_swings import swings_of
from .measures import Measures
from .patterns import turning_points
from .remark import MARKED, RARE, Remark, stretches, times_in_words, usual

_CROSSED_SECONDS = 0.6
_LEAST_LIFT, _USUAL_LIFT = 0.1, 0.3
_LEAST_TAP, _TAP_SECONDS = 0.015, 0.8


def describe_free_legs(
    body: Measures, circles: dict[str, Remark], supports: Supports
) -> Iterator[Remark]:
    crossing, free = _crossing(body), supports.borne.copy()
    for first, last, _ in stretches(crossing != "", _CROSSED_SECONDS * body.clip.fps):
        free[first : last + 1] = False
        yield Remark(first, last, usual(crossing[first : last + 1]), RARE)
    for side in SIDES:
        untold = supports.borne & ~going_round(circles, f"{side}_foot", body.clip.frames)
        if f"{side}_foot" not in circles and (taps := _taps(body, side)):
            untold[taps.frames] = False
            yield taps
        for lift in _lifts(body, side, untold):
            if free[lift.frames].all():
                untold[lift.frames] = False
                yield lift
        for swing, does, width in swings_of(body, f"{side}_toes", untold):
            if swing.repeats > 1:
                gist = f"the {side} foot swings {does}"
                yield swing._replace(
                    text=f"{gist}, by {100 * width:.0f} cm", rarity=RARE, gist=gist
                )


def _crossing(body: Measures) -> np.ndarray:
    """Return a phrase for how the legs are crossed in each frame, and "" while they are not."""
    across = unit(body.point("left_hip") - body.point("right_hip"))
    knees, feet = (
        body.point(f"left_{part}") - body.point(f"right_{part}") for part in ("knee", "foot")
    )
    apart = dot(feet, across)
    phrases = {}
    for side, higher in zip(SIDES, (feet[:, 1], -feet[:, 1]), strict=True):
        other = OTHER_SIDE[side]
        thigh, shin = (np.abs(body.line(f"{other}_{part}")[:, 1]) for part in ("thigh", "shin"))
        lap = (thigh < 0.5) & (shin > 0.3)
        over = lap & (apart < 0.05) & (higher > 0.12)
        phrases[f"the {side} leg is crossed over the {other}"] = over
    crossed = apart < -0.03
    phrases["the ankles are crossed"] = crossed & (length(feet) < 0.3) & (length(knees) < 0.35)
    phrases["the legs are crossed"] = crossed
    return np.select(list(phrases.values()), list(phrases), "")


def _taps(body: Measures, side: str) -> Remark | None:
    """Return how often the toes come briskly up and down, over a heel that stays on the floor."""
    toes, heel = body.point(f"{side}_toes")[:, 1], body.point(f"{side}_heel")
    taps = [
        (start, stop)
        for start, stop in runs(toes - heel[:, 1] > _LEAST_TAP)
        if stop - start < _TAP_SECONDS * body.clip.fps and heel[start:stop, 1].max() < _LEAST_TAP
    ]
    if len(taps) < 2:
        return None
    first, last = taps[0][0], taps[-1][1] - 1
    if np.ptp(heel[first : last + 1], axis=0).max() > _LEAST_LIFT / 2:
        return None
    text = f"the {side} foot taps {times_in_words(len(taps))}"
    return Remark(first, last, text, RARE, 0.7, len(taps))


def _lifts(body: Measures, side: str, untold: Mask) -> Iterator[Remark]:
    """Yield how often a foot is raised, in each stretch that is still `untold`."""
    foot, hips = body.point(f"{side}_foot")[:, 1], body.point("hips")[:, 1]
    for start, stop in runs(untold):
        turns = [start + turn for turn in turning_points(foot[start:stop], _LEAST_LIFT)]
        # A foot that only goes up with the hips, as in a pull-up, is not lifted.
        lifts = [
            (low, high)
            for low, high in pairwise(turns)
            if foot[high] - foot[low] > max(hips[high] - hips[low], 0) + _LEAST_LIFT
        ]
        if lifts:
            height = max(foot[high] - foot[low] for low, high in lifts)
            last = next((turn for turn in turns if turn > lifts[-1][1]), stop - 1)
            text = f"the {side} leg lifts {times_in_words(len(lifts))}, by {100 * height:.0f} cm"
            yield Remark(lifts[0][0], last, text, 1.5 * MARKED, height / _USUAL_LIFT, len(lifts))
