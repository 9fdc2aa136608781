"""Holding a motion to an expectation: its steps in order, each where its conditions hold."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from ..arrays import Floats, Mask, runs
from .conditions import Outcome, State
from .grammar import Condition, Reading, Step
from .measures import AbsentError, Measures
from .verdict import Expectation, Verdict

_TOGETHER = 0.15
"""The seconds by which two movements may miss each other, and be made at once."""


def verdict_on(body: Measures, expectation: Expectation) -> Verdict:
    attempts = [follow(body, reading) for reading in expectation.readings]
    met, _, detail = max(attempts, key=lambda attempt: attempt[:2])
    return Verdict(expectation.text, met, detail)


def follow(body: Measures, reading: Reading) -> tuple[bool, tuple[int, float], str]:
    """Return whether the steps happen in order, how far they got, and what was measured."""
    since, said = 0, []
    for index, step in enumerate(reading):
        try:
            outcome = _find(body, step, since)
        except AbsentError as absent:
            # "Never" is asked of both sides, though only one of them may have a prop.
            if step.when == "never" and absent.elsewhere:
                continue
            return False, (index, -np.inf), str(absent)
        if outcome.done_at is None:
            after = f"after {body.clip.times[since]:.1f} s, " if index else ""
            return False, (index, outcome.progress), after + outcome.says
        since = outcome.done_at
        said.append(outcome.says)
    return True, (len(reading), 0.0), "; then ".join(said)


def _find(body: Measures, step: Step, since: int) -> Outcome:
    """Look for a step from the frame `since` on. The outcome's frame is one of the clip's."""
    clip = body.clip
    states = [c.state(body) for c in step.conditions if c.phrase.state]
    frames = np.arange(clip.frames)
    window: Mask = {"start": frames == 0, "end": frames == frames[-1]}.get(
        step.when, frames >= since
    )
    margin = np.min([state.margin for state in states], axis=0) if states else np.ones(clip.frames)

    if step.when == "always":
        frame = _best(np.where(window, -margin, -np.inf))
        return Outcome(
            since if margin[frame] >= 0 else None, _at(body, states, frame), margin[frame]
        )

    holding = [(a, b) for a, b in runs(margin >= 0) if window[a:b].any()]
    holding = [(max(a, since), b) for a, b in holding if b > since]
    needed = round(step.seconds * clip.fps)
    long_enough = [(a, b) for a, b in holding if b - a > needed]
    if not holding:
        frame = _best(np.where(window, margin, -np.inf))
        outcome = Outcome(None, "at best, " + _at(body, states, frame), margin[frame] - 1000)
    elif not long_enough:
        longest = max(b - a - 1 for a, b in holding) / clip.fps
        outcome = Outcome(None, f"it lasts only {longest:.1f} s", longest - 500)
    else:
        outcome = _find_events(body, step, long_enough)
        if not outcome.says:
            start, stop = long_enough[0]
            frame = start + _best(np.where(window, margin, -np.inf)[start:stop])
            outcome = Outcome(start + needed, _at(body, states, frame))

    if step.when == "never":
        return Outcome(since if outcome.done_at is None else None, outcome.says)
    return outcome


def _best(margins: Floats) -> int:
    """Return the first of the best frames, so that rounding does not choose among a held pose's."""
    return int((margins >= margins.max() - 1e-9).argmax())


def _find_events(body: Measures, step: Step, stretches: list[tuple[int, int]]) -> Outcome:
    """Return the first stretch in which all of a step's events happen, or the nearest miss."""
    misses = []
    for start, stop in stretches:
        frames = slice(start, stop)
        events = [
            (c, c.phrase.event(body, c.words, frames)) for c in step.conditions if c.phrase.event
        ]
        outcomes = [outcome for _, outcome in events]
        failed = [outcome for outcome in outcomes if outcome.done_at is None]
        failed = failed or list(_one_after_another(events, round(_TOGETHER * body.clip.fps)))
        if not failed:
            done = start + max((outcome.done_at or 0 for outcome in outcomes), default=0)
            return Outcome(done, " and ".join(outcome.says for outcome in outcomes))
        misses.append(failed[0])
    return max(misses, key=lambda outcome: outcome.progress)


def _one_after_another(events: list[tuple[Condition, Outcome]], slack: int) -> Iterator[Outcome]:
    """Yield a miss for each two movements that "while" joins, but that are never made at once."""
    moving = [(condition, outcome) for condition, outcome in events if outcome.during]
    for (one, first), (other, second) in combinations(moving, 2):
        if one.clause == other.clause or one.subject == other.subject:
            continue
        if not any(
            min(b, d) - max(a, c) + slack >= min(b - a, d - c) / 2
            for (a, b), (c, d) in product(first.during, second.during)
        ):
            yield Outcome(None, f"{first.says} and {second.says}, but not at the same time", 1000)


def _at(body: Measures, states: list[State], frame: int) -> str:
    failing = [state for state in states if not state.holds[frame]]
    said = " and ".join(
        state.says.format(round(float(state.value[frame]), 2) + 0.0) for state in failing or states
    )
    return f"{said} at {body.clip.times[frame]:.1f} s"
