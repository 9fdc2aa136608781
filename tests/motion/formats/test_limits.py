"""JSON past the limits is refused, in one process with little memory and time."""

import json
import subprocess
import sys

import pytest

from kinesic.motion import convert, parse
from support.clips import NOD

CAPPED = """
import json, resource, sys

resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
from kinesic.motion import parse

for start, middle, times, end in json.load(sys.stdin):
    pieces = (middle.replace("#", str(n)) for n in range(times)) if "#" in middle else None
    print(parse(start + ("".join(pieces) if pieces else middle * times) + end).problems[0])
"""
TRACK = '{"duration": 1, "tracks": [{"channel": "head.bend", "keys": ['
PAST = {
    "over 32 MiB": ("", " ", 2**25 + 1, ""),
    "nested over 32 levels": ('{"tracks": ', "[", 10**6, "}"),
    "over 4,000,000 values": (TRACK, "0,", 4_000_000, "0]}]}"),
    "over 1,000 fields": ("{", '"field #": 1,', 10**5, '"tracks": []}'),
    "over 1,000 JSON objects": ("", "{}", 10**6, ""),
    "over 1,000 things are wrong": (TRACK, '"key",', 90_000, "0]}]}"),
    "keys has 100,001 entries. Keep at most 100,000": (TRACK, "[0, 0],", 10**5, "[0, 0]]}]}"),
    "Keep it within 0.01..600": ('{"tracks": [], "duration": 1e', "9", 1, "}"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_each_limit_is_named_in_a_quick_refusal():
    cases = json.dumps(list(PAST.values()))
    said = subprocess.run(
        [sys.executable, "-c", CAPPED], input=cases, capture_output=True, encoding="utf-8"
    )
    assert said.returncode == 0, said.stderr
    for limit, line in zip(PAST, said.stdout.splitlines(), strict=True):
        assert limit in line


def test_a_stray_field_on_every_key_is_one_warning():
    clip = convert(parse(NOD), "full-deg").data
    clip["keyframes"][0]["curve"] = [
        {"time": frame / 30, "value": 0, "inSlope": 0} for frame in range(2000)
    ]
    (problem,) = parse(clip).problems
    assert (problem.path, problem.severity) == ("keyframes[0].curve[0].inSlope", "warning")
