"""A JSON Schema (2020-12) for each clip format."""

from .loader import inlined_schema, load_schema

__all__ = ["inlined_schema", "load_schema"]
