"""Reading a user's own character, on which clips are then played."""

from .files.characters import load_character

load_performer = load_character
"""The earlier name of `load_character`."""

__all__ = ["load_character", "load_performer"]
