"""Rigging and skinning a bare humanoid mesh, and measuring how well it deforms."""

from .rigging import Skinned, open_skinned, skin

__all__ = ["Skinned", "open_skinned", "skin"]
