import json
from dataclasses import asdict

from kinesic.agents.models import Question, load_model
from kinesic.evals.records import Condition, Slot
from kinesic.evals.rows import read_json
from kinesic.evals.scoring import assess
from kinesic.evals.suites import Task
from support.harness import GOOD, IMPLAUSIBLE

EXAMPLES = 40
SLOT = Slot(Condition("recorded:", rounds=2), Task("1", "Nod.", ("head.bend rises",)), 1)


def seeds():
    patch = json.dumps({"tracks": json.loads(IMPLAUSIBLE)["tracks"]})
    return [f"Here:\r\n```json\r\n{IMPLAUSIBLE}\r\n```".encode("utf-8-sig"), patch.encode()]


def read(data, folder):
    """Take it as a correction, which may also be a patch."""
    (folder / "1.json").write_bytes(data)
    answer = load_model(f"recorded:{folder}").ask(Question((), task="1"))
    assessment = assess(SLOT, answer, 2, GOOD, to_play=True)
    read_json(json.dumps(asdict(assessment)))  # The store takes back only finite numbers.
