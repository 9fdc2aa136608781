"""How well lips, strokes and blinks keep to a voice, and how soon the voice is heard.

    python benchmarks/voices.py [lips] [minute] [wait] [--character FILE] [--npcs 4]

It needs the `voice` extra. Each of the first two has a witness that the performance has not seen.
`lips` gives Piper's sound alone as a recording, and holds the exported GLB to Piper's own phonemes.
`minute` lets Piper speak, and holds the GLB to what PocketSphinx hears in the WAV.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx2
import numpy as np
from acting_lines import ENGLISH

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.acting.talk.phones import VOWELS
from kinesic.agents.npc import Actor
from kinesic.agents.voices import Audio, Utterance, load_voice
from kinesic.agents.voices.aligner import align
from kinesic.agents.voices.loudness import STEP, Loudness
from kinesic.motion import Clip, load, save
from support.servers import running
from support.speech import PIPER, blink_times, lip_marks, opening, pressed

NAMES = "Ask Quorbemaph of Zymbrathia, or maybe Pib. Both remember the map."


def exported(clip: Clip, character: str | None) -> Clip:
    with tempfile.TemporaryDirectory() as folder:
        return load(save(clip, Path(folder) / "line.glb", character=character)).clip()


def by_telephone(audio: Audio) -> Audio:
    """Return it at 8 kHz, with noise 20 dB under the speech."""
    samples = audio.resample(8000).samples
    noise = np.random.default_rng(0).normal(0, 0.1 * samples.std(), len(samples))
    return Audio((samples + noise).astype("f4"), 8000)


def lips(options: argparse.Namespace) -> None:
    for name in (PIPER, "piper:en_US-ljspeech-medium"):
        said = [
            (line, asyncio.run(load_voice(name).speak(line))) for line in [*ENGLISH[:12], NAMES]
        ]
        for condition, spoil in (("clean", lambda audio: audio), ("by telephone", by_telephone)):
            marks, notes = defaultdict(list), 0
            for line, truth in said:
                played = Actor(clock=lambda: 0.0).perform_line(
                    line, utterance=Utterance(spoil(truth.audio))
                )
                notes += len(played.notes)
                clip = exported(played.clip, options.character)
                for kind, outcomes in lip_marks(clip, truth.visemes).items():
                    marks[kind] += outcomes
            shares = (f"{kind} {sum(m)} of {len(m)}" for kind, m in marks.items())
            print(f"{name}, {condition}: {', '.join(shares)}; {notes} lines not aligned")


def minute(options: argparse.Namespace) -> None:
    played = Actor(voice=PIPER, clock=lambda: 0.0).perform_line(" ".join(ENGLISH[:13]))
    clip, loudness = exported(played.clip, options.character), Loudness.of(played.audio)
    words = align(played.audio, played.text.split(), loudness)
    shut = clip.times[pressed(clip)]
    heard = [(p.start + p.end) / 2 for word in words for p in word if p.viseme == "PP"]
    report("closures of the lips", [shut[np.abs(shut - t).argmin()] - t for t in heard])
    strokes = [g for g in played.gestures if not g.cue and g.stroke > 0]
    vowels = [[p for p in words[g.word] if p.viseme in VOWELS] for g in strokes]
    misses = [
        min((g.stroke - np.clip(g.stroke, p.start, p.end) for p in own), key=abs)
        for g, own in zip(strokes, vowels, strict=True)
    ]
    report("strokes, from a vowel of their word", misses)

    times = STEP * np.arange(len(loudness.decibels))
    jaw, loud = np.interp(times, clip.times, opening(clip)), 10 ** (loudness.decibels / 20)
    lags = np.arange(-30, 31)
    best = [
        lags[np.argmax([np.corrcoef(jaw[part + lag], loud[part])[0, 1] for lag in lags])] * STEP
        for part in np.array_split(np.arange(30, len(times) - 30), round(clip.duration / 10))
    ]
    print(
        f"the jaw trails the loudness, in each 10 s of {clip.duration:.0f}, by", np.round(best, 2)
    )
    for doing, each in (("talking", clip), ("listening", Actor().perform_listening(60))):
        gaps = np.diff(blink_times(each))
        apart = f"{gaps.min():.1f} to {gaps.max():.1f} s apart"
        print(f"{doing}: {60 / gaps.mean():.0f} blinks a minute, {apart}")


def report(what: str, misses: list[float]) -> None:
    within = sum(abs(miss) <= 0.08 for miss in misses)
    median, worst = 1000 * np.median(misses), 1000 * np.abs(misses).max()
    print(f"{what}: {within} of {len(misses)} within 80 ms; median {median:.0f}, worst {worst:.0f}")


async def converse(http: httpx2.AsyncClient, number: int, seen: dict[str, list[float]]) -> None:
    """Take turns as a game would: each is played to its end before the next."""
    npc = (await http.post("/npcs")).json()["id"]
    await asyncio.sleep(2.3 * number)
    for turn in range(4):
        line, now = ENGLISH[(4 * number + turn) % len(ENGLISH)], 100.0 * (turn + 1)
        began, sounds, body = time.monotonic(), [], {"line": line, "time": now}
        async with http.stream("POST", f"/npcs/{npc}/turns", json=body) as stream:
            async for row in stream.aiter_lines():
                event = json.loads(row[5:]) if row.startswith("data:") else {"type": ""}
                playing = now + time.monotonic() - began
                if event["type"] == "sound" and not sounds:
                    sounds.append(event)
                    wait = max(event["start"], playing) - now
                    seen["seconds to the first sound"].append(wait)
                    seen["that, over the sentence's length"].append(wait / event["duration"])
                elif event["type"] == "motion" and len(sounds) == 1:
                    sounds.append(event)
                    seen["seconds by which its motion is late"].append(playing - sounds[0]["start"])
                elif event["type"] == "done":
                    over = event["end"] - playing
        await asyncio.sleep(over + 1.5)


async def fidget(http: httpx2.AsyncClient, seen: dict[str, list[float]]) -> None:
    """Keep a character that has no voice on the move."""
    npc = (await http.post("/npcs", json={"voice": ""})).json()["id"]
    while True:
        began = time.monotonic()
        await http.post(f"/npcs/{npc}/turns", json={"line": "[gesture: nod] Aye."})
        seen["seconds for another NPC's whole turn"].append(time.monotonic() - began)
        await asyncio.sleep(1.0)


def wait(options: argparse.Namespace) -> None:
    async def crowd(url: str) -> None:
        async with httpx2.AsyncClient(base_url=url, timeout=60, trust_env=False) as http:
            other = asyncio.create_task(fidget(http, seen))
            await asyncio.gather(*(converse(http, n, seen) for n in range(options.npcs)))
            other.cancel()

    seen: dict[str, list[float]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as folder,
        running("serve", "--voice", PIPER, "--folder", folder) as url,
    ):
        asyncio.run(crowd(url))
    for what, values in seen.items():
        print(f"{what}: median {np.median(values):.2f}, worst {max(values):.2f} of {len(values)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (lips, minute, wait)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--character", help="export on this one, and not on the mannequin")
    parser.add_argument("--npcs", type=int, default=4, help="how many have a voice, for `wait`")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options)
