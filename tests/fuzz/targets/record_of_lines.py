import json

from kinesic.cli.lines import Ledger


def seeds():
    played = {"text": "Hi.", "duration": 1.0, "notes": [], "gestures": [], "made_from": "0a"}
    return [json.dumps({"version": 1, "lines": {"hi.glb": played}}).encode()]


def read(data, folder):
    (folder / "lines.json").write_bytes(data)
    (folder / "hi.glb").touch()
    with Ledger(folder) as ledger:
        ledger.current(folder / "hi.glb", "0a")
        ledger.others([])
