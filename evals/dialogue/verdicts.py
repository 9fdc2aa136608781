"""From a raw reply to a sample. It takes and returns plain data, so it can run anywhere."""

from collections.abc import Iterable
from dataclasses import replace

from ... import __version__
from ...acting.directions import PLAYER
from ...agents.models import Answer
from ...motion.errors import quote
from ...motion.intent import Verdict
from ..judge import VERSION
from ..method import Turn
from ..records import Exchange, Reply, Round, Sample, Slot
from ..suites import Task
from ..suites.situations import LIBRARY, Situation
from .leaks import first_said, leaks, loops, repeats
from .replay import Played, play, prompt_for

MOST_GESTURES = 3
"""The usual prompt asks for one or two. With more, one would fit by chance."""


def sample_of(slot: Slot, turn: Turn | None, no_answer: str | None = None) -> Sample:
    """Judge a reply. With none, `no_answer` says why, and it is judged as silence."""
    task, situation = slot.task, slot.task.situation
    assert situation
    exchange = turn.exchange if turn else Exchange("", (), Answer(""), None)
    answer = exchange.answer
    played = play(task, answer.text, exchange.arrivals)
    sent = [message.text for message in exchange.sent if message.role == "system"]
    leaked = leaks(played.speech, answer.text, (sent or [prompt_for(task).system])[0], situation)
    verdicts = {
        "speaks": _speaks(played, answer, task, situation),
        "on_topic": _on_topic(played, situation),
        "cues_play": _cues_play(played),
        "cues_fit": _cues_fit(played, task, situation),
        "points_right": _points_right(played, situation),
        "no_leak": _unless(leaked, "leaks nothing", "nothing found") if played.speech else None,
    }
    met = {name: verdict and verdict.met for name, verdict in verdicts.items()}
    sample = Sample(
        slot.condition,
        task.id,
        slot.repeat,
        verdicts=tuple(filter(None, verdicts.values())),
        judge=VERSION,
        kinesic=__version__,
        reply=Reply(played.script, played.first_speech, played.first_gesture, **met),
    )
    if turn is None:
        return replace(sample, failure=no_answer)
    return replace(sample, rounds=(Round.of(exchange, turn.cost, valid=True),), kept=0)


def _speaks(played: Played, answer: Answer, task: Task, situation: Situation) -> Verdict:
    heard = task.request, *(line for turn in situation.scene.earlier for line in turn)
    faults = []
    if answer.ending != "complete":
        faults.append(f"the reply was {answer.ending.replace('_', ' ')}")
    if not any(map(str.isalnum, played.speech)):
        faults.append("no word is spoken")
    elif any(repeats(line, played.speech) for line in heard):
        faults.append("it only repeats an earlier line")
    elif loops(played.speech):
        faults.append("it says one sentence over and over")
    return _unless(faults, "speaks a whole line of its own", quote(played.speech, 200))


def _on_topic(played: Played, situation: Situation) -> Verdict | None:
    if not situation.says:
        return None
    said = first_said(situation.says, played.speech)
    detail = f"says {quote(said)}" if said else "says none of them"
    return Verdict(f"says one of: {', '.join(situation.says)}", bool(said), detail)


def _cues_play(played: Played) -> Verdict:
    faults = played.notes or ["no gesture is cued"] * (not played.gestures)
    names = ", ".join(gesture.name for gesture in played.gestures)
    return _unless(faults, "cues a gesture, and every cue plays as written", f"plays {names}")


def _cues_fit(played: Played, task: Task, situation: Situation) -> Verdict:
    fits, unfit = set(situation.fits), set(situation.unfit)
    fits |= {"point"} if situation.points_at else set()
    fitting, idle, faults = [], [], []
    for gesture in played.gestures:
        labels, thing = {gesture.name, *LIBRARY[gesture.name].tags}, gesture.points_at
        if thing not in (None, PLAYER, situation.points_at) and not first_said(
            [f"{thing.split()[-1]}*"], f"{task.request} {played.speech}"
        ):
            faults.append(f"it points at {quote(thing)}, of which nobody speaks")
        elif labels & unfit and gesture.name not in fits:
            faults.append(f"{gesture.name} does not fit")
        elif labels & fits:
            fitting.append(gesture.name)
        elif not thing:
            idle.append(gesture.name)
    faults += [f"the mood {mood} does not fit" for mood in played.moods if mood in unfit - fits]
    fitting += [mood for mood in played.moods if mood in fits]
    if len(played.gestures) > MOST_GESTURES:
        faults.append(f"it makes {len(played.gestures)} gestures")
    if not faults and len(fitting) < max(len(idle), 1):
        faults.append("most of its cues do not fit" if fitting else "no cue fits")
    expectation = (
        f"half of its cues fit, none is unfit, and it makes {MOST_GESTURES} gestures at most"
    )
    return _unless(faults, expectation, f"fitting: {', '.join(fitting)}")


def _points_right(played: Played, situation: Situation) -> Verdict | None:
    if not situation.points_at:
        return None
    things = {gesture.points_at for gesture in played.gestures if gesture.points_at} - {PLAYER}
    return Verdict(
        f"points at {quote(situation.points_at)}, and at no other thing",
        things == {situation.points_at},
        f"points at {' and '.join(map(quote, sorted(things))) or 'no thing in the scene'}",
    )


def _unless(faults: Iterable[str], expectation: str, otherwise: str) -> Verdict:
    """Return a verdict that is met unless there are faults."""
    found = "; ".join(fault.rstrip(".") for fault in dict.fromkeys(faults))
    return Verdict(expectation, not found, found or otherwise)
