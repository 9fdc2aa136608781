"""A plugin that fails a test which has left out a command that `ELSEWHERE` gives it.

It notes each command line that such a test parses, or starts as a process.
"""

import subprocess
from argparse import ArgumentParser

import pytest

from support.elsewhere import ELSEWHERE, given, was_run

_seen = []


def _tests_beside(item):
    return ELSEWHERE.get(item.nodeid.partition("::")[0].removeprefix("tests/"), {})


def _noting(method):
    def noted(self, args=None, *more, **options):
        _seen.append(args if isinstance(args, str) else " ".join(map(str, args or ())))
        return method(self, args, *more, **options)

    return noted


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Watch a listed file's every test, since any of them may be the one to set up a fixture."""
    with pytest.MonkeyPatch.context() as patch:
        if _tests_beside(item):
            patch.setattr(ArgumentParser, "parse_args", _noting(ArgumentParser.parse_args))
            patch.setattr(subprocess.Popen, "__init__", _noting(subprocess.Popen.__init__))
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    if row := _tests_beside(item).get(item.name):
        left_out = [command for command in given(*row) if not was_run(command, _seen)]
        assert not left_out, f"elsewhere.py says that this test runs {left_out}, and it did not."
    return result
