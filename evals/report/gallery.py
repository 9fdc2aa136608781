"""The clips, findings and transcripts that the page holds, within a bound on its size."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

from ...viewer.web import pack_findings, pack_mannequin
from ...viewer.web.page import to_script
from ..measures import DIALOGUE_MEASURES, MEASURES
from ..playback import MOST_PLAYED, Playable, Playables, packed
from ..records import Sample
from ..results import Entry, Results
from .digest import Digest, faults
from .transcript import transcript

MOST_BYTES = 8 * 2**20
"""For the samples that have their clips and transcripts."""
MOST_NOTE_BYTES = 4 * 2**20
"""For the others, which have only their outcomes and reasons."""
MOST_PICTURE_BYTES = 2 * 2**20

_BATCH = 250
_LONGEST_TEXT = 30_000
_MOST_FINDINGS, _FEW_FINDINGS = 12, 3


def gallery(digest: Digest, executor: Executor | None, known: Playables | None) -> dict[str, Any]:
    """Return the page's data. It plays all the failures that fit, then up to `MOST_PLAYED`."""
    results, queue = digest.results, _queue(digest)
    tasks = {task.id: place for place, task in enumerate(results.tasks)}
    conditions = {row.entry: place for place, row in enumerate(digest.rows)}
    failures = sum(not sample.success for _, sample in queue)
    wanted, texts, cards, size = queue[: max(failures, MOST_PLAYED)], _Texts(), [], 0

    def add(entry: Entry, sample: Sample, fields: dict[str, Any]) -> int:
        cards.append({"task": tasks[sample.task], "condition": conditions[entry]} | fields)
        return len(to_script(cards[-1]))

    for entry, sample, clip in _with_clips(results, wanted, executor, known):
        turns = [
            (turn.role, turn.heading, texts.add(turn.text), texts.picture(turn.png))
            for turn in transcript(entry, sample)
        ]
        fields = _notes(sample, texts, brief=False) | {"clip": clip, "turns": turns}
        size += add(entry, sample, fields)
        if size + texts.size > MOST_BYTES:
            break
    whole, room = len(cards), size + texts.size + MOST_NOTE_BYTES
    for entry, sample in results.in_full(queue[whole:]):
        size += add(entry, sample, _notes(sample, texts, brief=True))
        if size + texts.size > room:
            break
    return {
        "mannequin": pack_mannequin(),
        "texts": list(texts.numbers),
        "tasks": [
            {name: getattr(task, name) for name in ("id", "request", "expect", "tags")}
            for task in results.tasks
        ],
        "conditions": [entry.name for entry in conditions],
        "samples": sorted(cards, key=lambda c: (c["task"], c["repeat"], c["condition"])),
        "repeats": any(sample.repeat > 1 for _, sample in queue),
        "shown": whole,
        "total": len(queue),
    }


def _with_clips(
    results: Results,
    queue: list[tuple[Entry, Sample]],
    executor: Executor | None,
    known: Playables | None,
) -> Iterator[tuple[Entry, Sample, Playable | None]]:
    """Yield samples in full with their clips, which are solved only as they come to be needed."""
    for start in range(0, len(queue), _BATCH):
        batch = list(results.in_full(queue[start : start + _BATCH]))
        clips = packed([sample for _, sample in batch], executor, known)
        yield from ((*item, clip) for item, clip in zip(batch, clips, strict=True))


def _queue(digest: Digest) -> list[tuple[Entry, Sample]]:
    """Return failures, then successes: of each, one for every task and condition before two."""
    places = {task.id: place for place, task in enumerate(digest.results.tasks)}
    seen, ranked = Counter[tuple[bool, int, int]](), []
    for rank, row in enumerate(digest.rows):
        for sample in row.entry.samples:
            seen[cell := (sample.success, places[sample.task], rank)] += 1
            ranked.append(((cell[0], seen[cell], *cell[1:]), row.entry, sample))
    return [(entry, sample) for _, entry, sample in sorted(ranked, key=lambda item: item[0])]


class _Texts:
    """Messages and pictures, each kept once, since most samples share their prompt."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = self._picture_size = 0

    def add(self, text: str) -> int:
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}\n… and {len(text) - _LONGEST_TEXT:,} more characters"
        if text not in self.numbers:
            self.numbers[text] = len(self.numbers)
            self.size += len(to_script(text))
        return self.numbers[text]

    def picture(self, png: str | None) -> int | None:
        """Return a picture's number, which is that of an empty text once there is no more room."""
        if png is None:
            return None
        if png not in self.numbers:
            if self._picture_size + len(png) > MOST_PICTURE_BYTES:
                return self.add("")
            self._picture_size += len(png)
        return self.numbers.setdefault(png, len(self.numbers))


def _notes(sample: Sample, texts: _Texts, *, brief: bool) -> dict[str, Any]:
    """Return a card's outcome and reasons. A `brief` one has few findings, and no met verdict."""
    most_findings = _FEW_FINDINGS if brief else _MOST_FINDINGS
    findings = sorted(sample.findings, key=lambda finding: finding.severity != "error")
    measures = DIALOGUE_MEASURES if sample.reply else MEASURES
    rates = (measure for measure in measures.values() if measure.rate)
    return {
        "repeat": sample.repeat,
        "faults": faults(sample),
        "lacks": [measure.name for measure in rates if measure.of(sample) == 0],
        "failure": texts.add(sample.failure or ""),
        "script": sample.reply and texts.add(sample.reply.script),
        "findings": pack_findings(findings[:most_findings]),
        "unlisted": max(len(findings) - most_findings, 0),
        "verdicts": [
            (verdict.met, texts.add(verdict.expectation), texts.add(verdict.detail))
            for verdict in sample.verdicts
            if not (brief and verdict.met)
        ],
    }
