import asyncio

import httpx2
import pytest
from starlette.responses import Response

from kinesic.hosting.guard import Guard
from kinesic.hosting.limits import MOST_BYTES


def status(method="POST", path="/tool", token=None, **headers):
    async def call():
        transport = httpx2.ASGITransport(Guard(Response(), token, open_paths=["/"]))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return (await client.request(method, path, headers=headers)).status_code

    return asyncio.run(call())


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, 200),
        ({"Host": "[::1]:8765", "Origin": "http://127.0.0.1:6274"}, 200),
        ({"Host": "rebound.example"}, 421),
        ({"Host": "["}, 421),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Length": str(MOST_BYTES)}, 200),
        ({"Content-Length": str(MOST_BYTES + 1)}, 413),
    ],
)
def test_without_a_token_only_this_machines_names_and_pages_are_served(headers, expected):
    assert status(**headers) == expected


def test_with_a_token_any_host_name_will_do_but_no_other_sites_page():
    bearing = {"token": "secret", "Authorization": "bearer secret", "Host": "game.example"}
    assert status(**bearing) == status(**bearing, Origin="https://game.example") == 200
    assert status(**bearing, Origin="https://elsewhere.example") == 403
    assert status(token="secret") == status(token="secret", Authorization="Bearer secre") == 401


def test_an_open_path_can_be_read_without_the_token_but_not_written():
    assert status("GET", "/", token="secret") == 200
    assert status("POST", "/", token="secret") == status("GET", "/tool", token="secret") == 401
