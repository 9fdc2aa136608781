import socket

import pytest
from starlette.responses import Response

from kinesic.hosting.server import serve
from kinesic.motion import KinesicError


def test_without_a_token_it_will_not_listen_beyond_loopback(kinesic):
    code, _, error = kinesic("mcp", "--http", "--host", "0.0.0.0")
    assert (code, "KINESIC_TOKEN" in error) == (1, True)


def test_a_token_that_no_header_can_carry_is_refused():
    with pytest.raises(KinesicError, match="plain ASCII"):
        serve(Response(), "127.0.0.1", 0, "sécret", pytest.fail)


def test_a_port_that_is_taken_is_refused():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(KinesicError, match="Choose another --port"),
    ):
        serve(Response(), "127.0.0.1", taken.getsockname()[1], None, pytest.fail)
