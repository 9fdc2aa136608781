import json

from kinesic.cli.ledger import Ledger


def seeds():
    nod = {"name": "nod", "word": 0, "start": 0.0, "stroke": 0.4, "end": 1.0, "source": "library"}
    played = {"text": "Hi.", "duration": 1.0, "word_times": [0.1], "notes": [], "gestures": [nod]}
    lines = {"hi.glb": played | {"made_from": "0a"}, "bye.glb": {"audio": "bye.wav"}}
    return [json.dumps({"version": 1, "lines": lines}).encode()]


def read(data, folder):
    (folder / "lines.json").write_bytes(data)
    (folder / "hi.glb").touch()
    with Ledger(folder) as ledger:
        if played := ledger.current(folder / "hi.glb", "0a"):
            assert abs(played["duration"]) < 1e9
        assert "hi.glb" not in ledger.others([folder / "hi.glb"])
