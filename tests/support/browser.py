"""Headless Chromium for tests of pages.

Any test can open a file or a loopback address with the `visit` fixture:

    def test_it_plays(visit, tmp_path):
        page = visit(tmp_path / "report.html")

The test fails on any console error or uncaught exception, and on any request that would leave
loopback; such a request is never sent.
"""

import os
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = ("--disable-gpu", "--disable-quic", "--disable-sync")


@contextmanager
def launch():
    """Start the Chromium on PATH. Without one, skip, or fail if checkers are required."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if not program:
        reason = "Chromium is not on PATH. On Debian, run `apt-get install chromium`."
        if os.environ.get("KINESIC_REQUIRE_CHECKERS"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched(browser, address, **options):
    """Open a path or a URL, and yield Playwright's page. `options` are `new_context`'s."""
    faults = []

    def route(call):
        url = urlsplit(call.request.url)
        if url.scheme == "file" or url.hostname in ("127.0.0.1", "localhost", "::1"):
            call.continue_()
        else:
            faults.append(f"a request for {call.request.url}")
            call.abort()

    with browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options) as context:
        context.set_default_timeout(60_000)
        context.route("**/*", route)
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        context.on("weberror", lambda raised: faults.append(str(raised.error)))
        page = context.new_page()
        try:
            page.goto(address.resolve().as_uri() if isinstance(address, Path) else address)
            yield page
        finally:
            assert not faults, f"The page had faults: {faults}"


# Playwright keeps an event loop running, which would break other modules' `asyncio.run`.
@pytest.fixture(scope="module")
def chromium():
    with launch() as browser:
        yield browser


@pytest.fixture
def visit(chromium):
    """Return a function that opens a path or a URL, as `watched` does, until the test ends."""
    with ExitStack() as stack:
        yield lambda address, **options: stack.enter_context(watched(chromium, address, **options))
