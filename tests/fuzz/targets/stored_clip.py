import json
import tempfile
from pathlib import Path

import numpy as np

from kinesic.agents.store import ClipStore
from kinesic.motion import score
from kinesic.motion.document import Imported
from support.clips import document

EXAMPLES = 80
_ID = "clip_0123456789abcdef"


def seeds():
    written = document(0.05, head__bend=20)
    with tempfile.TemporaryDirectory() as folder:
        store = ClipStore(Path(folder))
        ids = map(store.put, [written, Imported.of("bvh", written.clip(), ["A note."])])
        return [Path(folder, f"{clip_id}.json").read_bytes() for clip_id in ids]


def read(data, folder):
    (folder / f"{_ID}.json").write_bytes(data)
    store = ClipStore(folder)
    stored = store.get(_ID)
    assert store.get(store.put(stored)).valid == stored.valid
    if stored.valid:
        json.dumps(score(stored).to_json(), allow_nan=False)
        assert np.isfinite(stored.clip().rotations).all() and np.isfinite(stored.clip().root).all()
