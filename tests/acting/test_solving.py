import gc
import weakref

import numpy as np

from kinesic.acting import solving
from kinesic.acting.aiming import aiming_move
from kinesic.acting.directions import Aim
from kinesic.acting.moves import Move
from kinesic.motion import parse
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.library import Library, compose
from kinesic.motion.rigs.retargeting import on_rig
from support.acting import reshaped
from support.clips import NOD


def test_a_gesture_is_solved_once_and_kept_whole_while_its_document_lives(monkeypatch):
    document, rig = compose("laugh", Library([])), reshaped(legs=0.7).rig
    direct = on_rig(document, rig, polish=True)
    solving.solved(document, rig, True)
    monkeypatch.delattr(solving, "on_rig")
    kept = solving.solved(document, rig, True)
    assert np.allclose(kept.rotations, direct.rotations, atol=1e-6)
    assert np.array_equal(kept.root, direct.root)
    assert (kept.spans, set(kept.poses.curves)) == (direct.spans, set(direct.poses.curves))

    document = weakref.ref(document)
    solving.drafted.cache_clear()
    gc.collect()
    assert document() is None


def test_a_move_that_is_remembered_does_not_keep_its_frames():
    move = Move("wave", compose("wave", Library([])))
    assert move.clip(STANDARD_RIG, polish=False).frames == move.phases.end + 1
    frames = weakref.ref(move.draft.pose)
    for _ in range(40):
        assert not Move("nod", parse(NOD)).needs_legs
    gc.collect()
    assert frames() is None
    assert move.draft.pose.name == "wave"


def test_aims_at_two_things_share_a_document():
    things = {"door": (1.0, 1.0, 2.0), "gate": (1.0, 1.0, 2.0)}
    door, gate = (aiming_move(Aim("point", name), things) for name in things)
    assert (door.name, gate.name) == ("point at door", "point at gate")
    assert door.document is gate.document
