import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from kinesic.agents.store import ClipStore
from kinesic.motion import KinesicError, parse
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


def test_processes_share_one_folder(tmp_path):
    store, clips = ClipStore(tmp_path), [nod(by % 10) for by in range(60)]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        ids = list(pool.map(store.put, clips))
    assert [store.get(clip_id).data for clip_id in ids] == [clip.data for clip in clips]
    assert len(list(tmp_path.iterdir())) == 10
