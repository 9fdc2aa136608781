import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from kinesic.motion import KinesicError, convert, load, parse, save, score
from kinesic.motion.blending import hold, inertialize, join, layer
from kinesic.motion.formats.registry import FORMATS
from kinesic.viewer import animated_gif, contact_sheet
from support.clips import BACKWARD_KNEE, NOD, anatomical


def test_a_patch_replaces_adds_and_removes_tracks_and_leaves_the_rest():
    changes = [
        {"channel": "right_knee.flexion", "keys": [[0, 0], [1, 60]]},
        {"channel": "right_hip.flexion", "keys": []},
        {"channel": "head.bend", "keys": [[0, 5]]},
    ]
    patched = parse(BACKWARD_KNEE).patch({"tracks": changes, "name": "mended"})
    assert patched.data == {"name": "mended", "duration": 2.0, "tracks": [changes[0], changes[2]]}


def test_an_invalid_clip_can_be_patched_into_a_valid_one():
    invalid = parse(anatomical(right_arm__raise=90, head__bend=10))
    patched = invalid.patch('{"tracks": [{"channel": "right_arm.raise", "keys": []},]}')
    assert (invalid.valid, patched.data) == (False, anatomical(head__bend=10))


@pytest.mark.parametrize("format", FORMATS)
def test_patching_a_clip_with_anothers_tracks_gives_that_clip(format):
    nod, deeper = (convert(parse(anatomical(head__bend=by)), format) for by in (10, 30))
    assert nod.patch(deeper.text()).data == deeper.data != nod.data


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_a_file_reads_the_same_in_any_usual_encoding(tmp_path, encoding):
    data = NOD | {"name": "sí"}
    path = tmp_path / "un clip é.JSON"
    path.write_bytes(json.dumps(data, ensure_ascii=False).encode(encoding))
    assert load(path).data == data


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    path = save(parse(NOD), tmp_path / "nod.json")

    def full_disk(self, content):
        with self.open("wb") as file:
            file.write(content[:5])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path), "write_bytes", full_disk)
    with pytest.raises(KinesicError, match="No space left"):
        save(parse(BACKWARD_KNEE), path)
    assert load(path).data == NOD
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "call",
    [
        lambda clip: join(clip, clip).rotations,
        lambda clip: inertialize(clip, 0.2, clip).rotations,
        lambda clip: layer(clip, clip, "head").rotations,
        lambda clip: hold(clip, 0.5).rotations,
        lambda clip: contact_sheet(clip, columns=1),
        lambda clip: animated_gif(clip, views=["front"], fps=1),
        lambda clip: score(clip).summary(),
    ],
)
def test_whatever_takes_a_clip_takes_a_document_and_says_so_to_a_file_name(call):
    np.testing.assert_equal(call(parse(NOD)), call(parse(NOD).clip()))
    with pytest.raises(TypeError, match=r"load\(path\)"):
        call("nod.json")


def test_one_clip_being_solved_does_not_hold_up_another(monkeypatch):
    both_solving = Barrier(2, timeout=30)
    monkeypatch.setattr("kinesic.motion.document.solve", lambda _: both_solving.wait())
    with ThreadPoolExecutor(2) as threads:
        assert set(threads.map(lambda _: parse(NOD).clip(), range(2))) == {0, 1}
