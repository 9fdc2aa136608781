"""Serving over HTTP."""

from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from ..hosting.limits import MOST_BYTES


def mcp_app(server: MCPServer) -> ASGIApp:
    """Return the streamable HTTP app, at /mcp. It keeps no session, so any replica can answer."""
    # `Guard` checks Host and Origin, for this app and for any other.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    return server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        json_cancel_on_disconnect=True,
        max_request_body_size=MOST_BYTES,
        transport_security=unchecked,
    )
