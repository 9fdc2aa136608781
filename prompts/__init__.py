"""Prompt variants as template files, rendered for any format from the same skeleton data."""

from .render import DEFAULT_VARIANT, VARIANTS, Prompt, render_part, render_prompt

__all__ = ["DEFAULT_VARIANT", "VARIANTS", "Prompt", "render_part", "render_prompt"]
