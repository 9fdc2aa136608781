"""Piper's voices, which run on this machine and tell how long each phoneme lasts."""

import asyncio
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from ...acting.talk.phones import PHONEMES, STRESS
from ...motion import KinesicError
from ...motion.errors import quote, unknown
from ..cores import use_any_core
from .audio import Audio
from .base import Utterance

_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_EARLY = 0.05
"""The seconds by which a sound comes before Piper's time for it: each is counted with the blank
that follows it, in which the next one begins."""
_PAUSES, _STRESSES = frozenset("^$.,;:!?…"), (STRESS, "\N{MODIFIER LETTER LOW VERTICAL LINE}")
_LOUDEST = 0.85
# Sentences take turns, so that no reply's first waits for the whole of another's.
_SPEAKER = ThreadPoolExecutor(1, thread_name_prefix="kinesic-voice")


class PiperVoice:
    def __init__(self, name: str) -> None:
        """`name` is a published voice's or an .onnx file's, and may end in #SPEAKER."""
        try:
            import huggingface_hub  # noqa: F401
            import onnx  # noqa: F401
            import piper
        except ImportError:
            raise KinesicError(
                'Piper is not installed. In kinesic\'s folder, run: pip install ".[voice]"'
            ) from None
        self.name, (voice, _, speaker) = f"piper:{name}", name.partition("#")
        model = Path(voice).expanduser() if voice.endswith(".onnx") else _download(voice)
        try:
            self._voice = piper.PiperVoice.load(model, include_alignments=True)
        except Exception as error:  # Its libraries each have errors of their own.
            raise KinesicError(
                f"Cannot load the voice {quote(model.name)} ({quote(error, 200)}). It needs a "
                "whole .onnx file, with its .onnx.json beside it."
            ) from None
        speakers = self._voice.config.speaker_id_map
        if speaker and speaker not in speakers:
            advice = unknown("speaker", speaker, speakers) if speakers else "one speaker only."
            raise KinesicError(f"The voice {quote(voice)} has {advice}")
        self._settings = piper.SynthesisConfig(speaker_id=speakers.get(speaker), volume=_LOUDEST)
        self._synthesise("Ah.")  # The first sentence is the slowest.

    async def speak(self, sentence: str) -> Utterance:
        return await asyncio.wrap_future(_SPEAKER.submit(self._speak, sentence))

    def _speak(self, sentence: str) -> Utterance:
        use_any_core()  # Its network runs without the interpreter's lock.
        return self._synthesise(sentence)

    def _synthesise(self, text: str) -> Utterance:
        chunks = list(self._voice.synthesize(text, self._settings, include_alignments=True))
        if not chunks:
            return Utterance()
        rate = chunks[0].sample_rate
        audio = Audio(np.concatenate([chunk.audio_float_array for chunk in chunks]), rate)
        if not all(chunk.phoneme_alignments for chunk in chunks):
            return Utterance(audio)
        sounds = [sound for chunk in chunks for sound in chunk.phoneme_alignments or ()]
        starts = np.cumsum([0, *(sound.num_samples for sound in sounds)]) / rate - _EARLY
        timed = _timed([sound.phoneme for sound in sounds], np.maximum(starts, 0.0).tolist())
        return Utterance(audio, letter_times=self._letter_times(text, timed), visemes=timed)

    def _letter_times(self, text: str, timed: Sequence[tuple[float, str]]) -> list[float]:
        """Time the text by each word's own phonemes: Piper's words are not the written ones."""
        words = list(re.finditer(r"\S+", text))
        own = [
            [name for part in self._voice.phonemize(word[0]) for name in part if name in PHONEMES]
            for word in words
        ]
        heard = [(time, name.removeprefix(STRESS)) for time, name in timed if name != "sil"]
        if not heard:
            return []
        written, names = list(chain(*own)), [name for _, name in heard]
        blocks = SequenceMatcher(None, written, names, autojunk=False).get_matching_blocks()
        pairs = np.array([(0, 0), *((a + i, b + i) for a, b, n in blocks for i in (0, n))])
        firsts = np.interp(np.cumsum([0, *map(len, own)]), pairs[:, 0], pairs[:, 1])
        times = np.interp(firsts, np.arange(len(heard)), [time for time, _ in heard])
        offsets = [*(word.start() for word in words), len(text)]
        return np.interp(np.arange(len(text)), offsets, times).tolist()


@lru_cache(maxsize=8)
def piper_voice(name: str) -> PiperVoice:
    """Return a voice that is loaded once, for all the characters that have it."""
    return PiperVoice(name)


def _timed(symbols: Sequence[str], starts: Sequence[float]) -> list[tuple[float, str]]:
    """Return when each phoneme and pause begins. A stress mark's time is its vowel's."""
    timed, stress = list[tuple[float, str]](), None
    for symbol, start in zip(symbols, starts, strict=False):
        if symbol in _STRESSES:
            stress = start, STRESS * (symbol == STRESS)
        elif symbol in _PAUSES:
            timed.append((start + _EARLY * (symbol != "^"), "sil"))
        elif symbol.isalpha() and symbol in PHONEMES:
            begins, mark = stress or (start, "")
            timed.append((begins, mark + symbol))
            stress = None
    times = np.minimum.accumulate([time for time, _ in reversed(timed)])[::-1]
    return [(float(time), name) for time, (_, name) in zip(times, timed, strict=True)]


def _download(name: str) -> Path:
    """Return a published voice's model, which is fetched the first time."""
    from huggingface_hub import hf_hub_download

    if not (parts := _NAME.fullmatch(name)):
        raise KinesicError(
            f"Piper has no voice {quote(name)}. Give a name such as en_US-john-medium from "
            f"{_REPOSITORY} on Hugging Face, or the path of an .onnx file."
        )
    region, language, speaker, quality = parts.groups()
    model = f"{language}/{region}/{speaker}/{quality}/{name}.onnx"

    def fetch(cached: bool) -> Path:
        files = (f"{model}.json", model)
        return Path([hf_hub_download(_REPOSITORY, f, local_files_only=cached) for f in files][1])

    with suppress(OSError):
        return fetch(cached=True)
    try:
        return fetch(cached=False)
    except Exception as error:  # The hub's client has many errors of its own.
        raise KinesicError(
            f"Cannot download the voice {name} from {_REPOSITORY} ({type(error).__name__}). Check "
            "its name and the network, or give the path of an .onnx file."
        ) from None
