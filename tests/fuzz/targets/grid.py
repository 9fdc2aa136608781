import json
from dataclasses import asdict

from kinesic.evals.estimate import estimate
from kinesic.evals.grid import read_grid
from kinesic.evals.plan import make_plan
from support.harness import SUITE

EXAMPLES = 100
GRID = """
model = ["gpt-4o", "ollama:llama3", "recorded:tape"]
prompt = "minimal"
format = "tokens"
rounds = [0, 2]
temperature = ["default", 0.2]
reasoning-effort = "low"
schema = "off"
suite = "tiny.toml"
limit = 1
seed = 7
price = ["ollama:llama3=0,0.5", "gpt-4o=2,5;10"]
max-cost = 25
max-tokens = 900
timeout = 30
base-url = "http://127.0.0.1/v1?api-version=1"
out = "runs"
"""


def seeds():
    return [GRID.encode(), b'{"model": "offline", "suite": "tiny.toml", "price": ["1,2"]}']


def read(data, folder):
    """Go as far as a dry run's figures, which open no model."""
    (folder / "tiny.toml").write_text(SUITE)
    (folder / "grid.toml").write_bytes(data)
    plan = make_plan(read_grid(folder / "grid.toml"))
    json.dumps([asdict(row) for row in estimate(plan)], allow_nan=False)
