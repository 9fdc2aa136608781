import json
import tomllib

from kinesic.evals.suites import load_suite
from kinesic.motion.intent import parse_expectations
from support.harness import SUITE


def seeds():
    toml = f"name = 'mine'\nrepeats = 2\n{SUITE}sided = true\n"
    return [toml.encode(), json.dumps(tomllib.loads(toml), indent=1).encode()]


def read(data, folder):
    (folder / "suite.toml").write_bytes(data)
    for task in load_suite(folder / "suite.toml").tasks:
        assert task.request and len(parse_expectations(task.expect)) == len(task.expect)
