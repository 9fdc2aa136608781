"""The clips, findings and transcripts that the page holds, within a bound on its size."""

from collections import defaultdict
from concurrent.futures import Executor
from typing import Any

from ...viewer.web import pack_findings, pack_mannequin
from ...viewer.web.page import to_script
from ..playback import MOST_SAMPLES, Playables, packed
from ..records import Sample
from .digest import Digest, faults

MOST_BYTES = 8 * 2**20

_LONGEST_TEXT = 30_000
_MOST_NOTES = 12


def gallery(digest: Digest, executor: Executor | None, known: Playables | None) -> dict[str, Any]:
    """Return the page's data. If not all fits, first repeats come before any second."""
    tasks = digest.results.tasks
    places = {task.id: place for place, task in enumerate(tasks)}
    queue = [(row.entry, sample) for row in digest.rows for sample in row.entry.samples]
    queue.sort(key=lambda item: (item[1].repeat, places[item[1].task]))

    texts, cards, size = _Texts(), defaultdict(list), 0
    shown = list(digest.results.in_full(queue[:MOST_SAMPLES]))
    clips = packed([sample for _, sample in shown], executor, known)
    for (entry, sample), clip in zip(shown, clips, strict=True):
        if size + texts.size > MOST_BYTES:
            break
        card = _card(entry.name, sample, texts) | {"clip": clip}
        cards[sample.task].append(card)
        size += len(to_script(card))
    return {
        "mannequin": pack_mannequin(),
        "texts": list(texts.numbers),
        "tasks": [vars(task) | {"samples": cards[task.id]} for task in tasks],
        "repeats": any(sample.repeat > 1 for _, sample in queue),
        "shown": sum(map(len, cards.values())),
        "total": len(queue),
    }


class _Texts:
    """Transcripts' messages, each kept once, since most samples share their prompt."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = 0

    def add(self, text: str) -> int:
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}\n… and {len(text) - _LONGEST_TEXT:,} more characters"
        if text not in self.numbers:
            self.numbers[text] = len(self.numbers)
            self.size += len(to_script(text))
        return self.numbers[text]


def _card(name: str, sample: Sample, texts: _Texts) -> dict[str, Any]:
    turns = [(m.role, texts.add(m.text)) for round in sample.rounds[:1] for m in round.sent]
    for index, round in enumerate(sample.rounds):
        marks = ["kept"] * (index == sample.kept and len(sample.rounds) > 1)
        marks += [round.answer.ending.replace("_", " ")] * (round.answer.ending != "complete")
        turns.append((", ".join([f"answer {index + 1}", *marks]), texts.add(round.answer.text)))
        if round.feedback:
            turns.append(("correction", texts.add(round.feedback)))
    return {
        "name": name,
        "repeat": sample.repeat,
        "faults": faults(sample),
        "failure": sample.failure,
        "findings": pack_findings(sample.findings[:_MOST_NOTES]),
        "unlisted": max(len(sample.findings) - _MOST_NOTES, 0),
        "verdicts": [vars(verdict) for verdict in sample.verdicts],
        "turns": turns,
    }
