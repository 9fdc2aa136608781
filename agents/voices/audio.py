"""`Audio`: mono sound."""

import io
import wave
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

LONGEST_AUDIO = 600.0


@dataclass(frozen=True, eq=False)
class Audio:
    samples: NDArray[np.float32]
    """(samples,), from -1 to 1."""
    rate: int
    """Samples a second."""

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    def wav(self) -> bytes:
        """Return it as a 16-bit WAV file."""
        with wave.open(content := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, self.rate, len(self.samples), "NONE", ""))
            file.writeframes(self.pcm())
        return content.getvalue()

    def pcm(self) -> bytes:
        return np.rint(32767 * np.clip(self.samples, -1, 1)).astype("<i2").tobytes()

    def resample(self, rate: int) -> Self:
        if rate == self.rate:
            return self
        from scipy.signal import resample_poly

        return type(self)(resample_poly(self.samples, rate, self.rate).astype(np.float32), rate)


def placed(sounds: Iterable[tuple[float, Audio]], duration: float) -> Audio | None:
    """Return some seconds in which each sound, if there are any, plays from its time."""
    if not (sounds := list(sounds)):
        return None
    rate = sounds[0][1].rate
    samples = np.zeros(round(duration * rate), np.float32)
    for start, sound in sounds:
        room, own = samples[max(round(start * rate), 0) :], sound.resample(rate).samples
        room[: len(own)] = own[: len(room)]
    return Audio(samples, rate)
