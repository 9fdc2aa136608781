import json

import pytest

from kinesic.agents.npc.saves import SavedNpc, read_save
from kinesic.agents.scene.saves import SavedScene
from kinesic.motion import KinesicError
from released.surface import LATER_SAMPLES

NPC, SCENE = ((LATER_SAMPLES / "saves" / name).read_bytes() for name in ("npc.json", "scene.json"))
GRAB = {"thing": "mug", "hand": "left", "offset": [0, 0, 0], "rotation": [0, 0, 0, 1]}


def without_nulls(pairs):
    return {name: value for name, value in pairs if value is not None}


@pytest.mark.parametrize("way", [{"parse_int": float}, {"object_pairs_hook": without_nulls}])
def test_a_save_that_an_engine_has_stored_in_its_own_way_is_the_same(way):
    ours, theirs = (read_save(json.loads(SCENE, **how), SavedScene) for how in ({}, way))
    assert theirs.actors == ours.actors


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "scene"}, 'the kind "npc"'),
        ({"holding": [GRAB | {"offset": [0, 9, 0]}]}, r"holding\.0\.offset\.1"),
        ({"holding": [GRAB | {"rotation": [1e308, 0, 0, 1]}]}, r"holding\.0\.rotation\.0"),
        ({"overheard": ["a" * 1001]}, r"overheard\.0"),
        ({"memory": [{"said": "", "answer": ""}] * 1001}, "at most 1000"),
    ],
)
def test_a_save_past_a_limit_or_of_another_kind_is_refused(change, message):
    with pytest.raises(KinesicError, match=message):
        read_save(json.loads(NPC) | change, SavedNpc)
