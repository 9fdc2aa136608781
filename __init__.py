"""A body for LLM-driven game characters: write, check, correct and play animations."""

__version__ = "0.1.0"
