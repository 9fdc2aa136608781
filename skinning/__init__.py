"""Rigging and skinning a bare mesh, and measuring how well it deforms."""

from .rigging import Skinned, open_skinned, skin

__all__ = ["Skinned", "open_skinned", "skin"]
