"""From a sound file, as recorders and speech servers write it, to `Audio`."""

import io
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...motion import KinesicError
from ...motion.disk import read_bytes
from ...motion.errors import quote
from .audio import LONGEST_AUDIO, Audio

if TYPE_CHECKING:
    from soundfile import SoundFile

MAX_BYTES = 512 * 2**20
_LOWEST_RATE, _HIGHEST_RATE, _MOST_CHANNELS = 4000, 384_000, 16
_CONVERT = "Convert it with: ffmpeg -i IN -ac 1 -ar 22050 OUT.wav"
_BLOCK, _UNKNOWN_LENGTH = 2**18, 2**63 - 1
_WAV_HEADER = re.compile(rb"RIFF....WAVE.{16,4096}?data(....)", re.DOTALL)
_CHUNK_OR_TAG = re.compile(rb"\0?(?:[\w ]{4}|TAG|ID3|\Z)")
_MORE_MP3 = re.compile(rb"(?:\xff|ID3).{4096}", re.DOTALL)


def read_audio(path: str | os.PathLike[str]) -> Audio:
    """Read a WAV, FLAC, Ogg, MP3 or AIFF file of any rate, width and number of channels."""
    return decode_audio(read_bytes(path, MAX_BYTES), f"The recording {quote(Path(path).name)}")


def decode_audio(content: bytes, what: str) -> Audio:
    """As `read_audio`, from a file's bytes. `what` begins any message about them."""
    import soundfile

    class Stream(soundfile.SoundFile):
        def seekable(self) -> bool:
            """It would else seek after each block, which fails in a FLAC of unknown length."""
            return False

    source = io.BytesIO(_open_ended(content))
    try:
        with Stream(source) as file:
            audio = _decoded(file, what)
            if file.format == "MP3" and _MORE_MP3.match(content, source.tell()):
                raise KinesicError(
                    f"{what} goes on after the {audio.duration:.1f} s that its header gives. "
                    + _CONVERT
                )
    except soundfile.LibsndfileError as error:
        raise KinesicError(
            f"{what} is no WAV, FLAC, Ogg, MP3 or AIFF audio, or is damaged "
            f"({error.error_string.rstrip('.')}). {_CONVERT}"
        ) from None
    return audio


def _open_ended(content: bytes) -> bytes:
    """Have a streamed WAV read to its end. It gives the length of its first piece, or 0."""
    if header := _WAV_HEADER.match(content):
        end = header.end() + int.from_bytes(header[1], "little")
        if not _CHUNK_OR_TAG.match(content, end):
            return content[: header.start(1)] + b"\xff" * 4 + content[header.end() :]
    return content


def _decoded(file: "SoundFile", what: str) -> Audio:
    rate, frames = file.samplerate, file.frames
    if not _LOWEST_RATE <= rate <= _HIGHEST_RATE or file.channels > _MOST_CHANNELS:
        raise KinesicError(f"{what} has {file.channels} channels at {rate} Hz. {_CONVERT}")
    # An MP3's length may be a mere guess.
    stated = 0 if file.format == "MP3" or frames == _UNKNOWN_LENGTH else frames
    blocks, count = list[NDArray[np.float32]](), 0
    while max(stated, count) <= LONGEST_AUDIO * rate:
        block = file.read(min(_BLOCK, frames - count), "float32", always_2d=True)
        if not len(block):
            break
        blocks.append(_mono(block))
        count += len(block)
    else:
        raise KinesicError(f"{what} lasts over {LONGEST_AUDIO:g} s. Split it up.")
    if not blocks:
        raise KinesicError(f"{what} has no sound in it. Export it again.")
    samples = np.concatenate(blocks)
    samples /= max(samples.max(), -samples.min(), 1)
    return Audio(samples, rate)


def _mono(block: NDArray) -> NDArray[np.float32]:
    """(samples, channels) -> (samples,)."""
    channels = np.where(np.isfinite(block), block, 0).astype(float)
    # A balanced microphone in a stereo socket gives two opposite channels, which would cancel.
    alike = channels[:, 0] @ channels
    weights = np.where(alike < -alike[0] / 2, -1, 1) / len(alike)
    return (channels @ weights).astype(np.float32)
