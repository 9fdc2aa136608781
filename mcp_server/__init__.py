"""The tools over the Model Context Protocol, and the routes and the socket for game engines."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .server import build_server
else:

    def __getattr__(name: str) -> object:
        # The MCP SDK takes a second to import, and `kinesic serve` has no use for it.
        if name != "build_server":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .server import build_server

        return build_server


__all__ = ["build_server"]
