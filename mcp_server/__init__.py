"""The tools over the Model Context Protocol."""

from .server import build_server

__all__ = ["build_server"]
