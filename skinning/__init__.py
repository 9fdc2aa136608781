"""Rigging and skinning a bare humanoid mesh, and measuring how well it deforms."""
