import errno
import json
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from kinesic.agents.store import ClipStore
from kinesic.motion import KinesicError, parse
from kinesic.motion.document import Imported
from support.clips import NOD, anatomical


def nod(by):
    return parse(anatomical(head__bend=by))


def test_an_id_depends_on_content_alone(tmp_path):
    first, second = ClipStore(tmp_path / "a"), ClipStore(tmp_path / "b")
    assert (
        first.put(parse(NOD)) == second.put(parse(dict(reversed(NOD.items())))) != first.put(nod(5))
    )


def test_a_stored_clip_of_version_1_opens(tmp_path):
    record = '{"version":1,"format":"tokens-deg","clip":{"animationName":"a","Head":[[5,0,0]]}}'
    (tmp_path / "clip_0123456789abcdef.json").write_text(record)
    assert ClipStore(tmp_path).get("clip_0123456789abcdef").data["Head"] == [[5, 0, 0]]


def test_the_least_recently_used_clips_expire_and_say_so(tmp_path):
    store, ids = ClipStore(tmp_path, most_clips=3), []
    for by in range(3):
        ids.append(store.put(nod(by)))
        os.utime(tmp_path / f"{ids[-1]}.json", (by, by))
    store.get(ids[0])
    store.put(nod(9))
    assert store.get(ids[0]).valid
    with pytest.raises(KinesicError, match="has expired"):
        store.get(ids[1])


def test_bytes_are_bounded_too(tmp_path):
    store = ClipStore(tmp_path, most_bytes=1000)
    for by in range(40):
        store.put(nod(by))
    assert 0 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1000


def test_a_damaged_file_is_replaced_when_its_clip_comes_again(tmp_path):
    store = ClipStore(tmp_path)
    clip_id = store.put(parse(NOD))
    (tmp_path / f"{clip_id}.json").write_text("{")
    with pytest.raises(KinesicError, match="Send the clip itself again"):
        store.get(clip_id)
    assert store.get(store.put(parse(NOD))).data == NOD


@pytest.mark.parametrize(
    "damage", [{"duration": 1e9}, {"name": 7}, {"root": "////" * 244}, {"contacts": "AAA="}]
)
def test_damaged_frames_are_not_played(tmp_path, damage):
    store = ClipStore(tmp_path)
    path = tmp_path / f"{store.put(Imported.of('bvh', parse(NOD).clip()))}.json"
    assert store.get(path.stem).clip().frames == 61
    record = json.loads(path.read_bytes())
    path.write_text(json.dumps(record | {"motion": record["motion"] | damage}))
    with pytest.raises(KinesicError, match="Send the clip itself again"):
        store.get(path.stem)


def failing(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


def test_no_clip_is_lost_to_a_passing_error_or_to_an_older_kinesic(tmp_path, monkeypatch):
    store, newer = ClipStore(tmp_path), tmp_path / "clip_0123456789abcdef.json"
    clip_id = store.put(parse(NOD))
    newer.write_text('{"version": 2}')
    with pytest.raises(KinesicError, match="Upgrade"):
        store.get(newer.stem)
    with monkeypatch.context() as patch, pytest.raises(KinesicError, match="Try again"):
        patch.setattr(Path, "read_bytes", failing(errno.EMFILE))
        store.get(clip_id)
    assert (store.get(clip_id).data, newer.exists()) == (NOD, True)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_what_cannot_be_written_is_held_in_memory_within_bounds(
    tmp_path, monkeypatch, caplog, code
):
    store = ClipStore(tmp_path, most_clips=32)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing(code))
        ids = [store.put(nod(by)) for by in range(20)]
    assert (store.get(ids[-1]).data, list(tmp_path.iterdir())) == (nod(19).data, [])
    assert [os.strerror(code) in message for message in caplog.messages] == [True]
    with pytest.raises(KinesicError, match="has expired"):
        store.get(ids[0])
    assert ClipStore(tmp_path).get(store.put(nod(19))).valid


def test_what_a_killed_process_left_half_written_is_cleared_away(tmp_path):
    for name in (".old.part", ".new.part"):
        (tmp_path / name).write_text("{")
    os.utime(tmp_path / ".old.part", (0, 0))
    ClipStore(tmp_path).put(parse(NOD))
    assert [path.name for path in tmp_path.glob(".*")] == [".new.part"]


def test_processes_that_write_and_prune_one_folder_keep_each_others_latest_clips(tmp_path):
    store, clips = ClipStore(tmp_path, most_clips=40), [nod(by // 2 / 10) for by in range(400)]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for start in range(0, len(clips), 20):
            batch = clips[start : start + 20]
            ids = list(pool.map(store.put, batch))
            assert [store.get(clip_id).data for clip_id in ids] == [clip.data for clip in batch]
    assert len(list(tmp_path.iterdir())) <= 42


@pytest.mark.parametrize("name", ["Grüße 👋", "half \ud83d"])
def test_any_name_and_any_number_come_back_as_they_were_written(tmp_path, name):
    written = NOD | {"name": name, "stray": [1e-7, 1 / 3, 10**30, -0.0, float("inf")]}
    store = ClipStore(tmp_path)
    assert repr(store.get(store.put(parse(written))).written) == repr(written)
