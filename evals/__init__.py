"""Comparing models, formats and prompts."""
