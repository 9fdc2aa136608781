"""Voices, and the times of the sounds in what they, or recordings, say."""

from .audio import Audio
from .base import Utterance, Voice
from .decoding import read_audio
from .loading import load_voice

__all__ = ["Audio", "Utterance", "Voice", "load_voice", "read_audio"]
