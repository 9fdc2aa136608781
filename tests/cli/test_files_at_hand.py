"""The commands do what is meant with the files in a user's folder, and lose none of them."""

import json
from pathlib import Path

import pytest

from kinesic.motion.files.gltf.container import ADDED
from kinesic.motion.files.gltf.writer import write_glb
from support.clips import NOD, document


@pytest.fixture
def hero(kinesic):
    """A character from another tool, with an animation of its own, and a clip beside it."""
    mark = json.dumps(ADDED, separators=(",", ":")).encode()
    content = write_glb([document(1.0, head__turn=40).clip()])
    assert content.count(mark) == 1
    Path("hero.glb").write_bytes(content := content.replace(mark, b"{}".ljust(len(mark))))
    Path("nod.json").write_text(json.dumps(NOD))
    return content


def test_a_character_is_not_replaced_when_its_flag_is_forgotten(kinesic, hero):
    status, _, error = kinesic("convert", "nod.json", "hero.glb")
    assert (status, "--character hero.glb" in error) == (1, True)
    assert Path("hero.glb").read_bytes() == hero
    assert kinesic("convert", "nod.json", "hero.glb", "--character", "hero.glb")[0] == 0


def test_the_animation_that_was_added_is_the_one_read_back(kinesic, hero):
    for _ in range(2):
        assert kinesic("convert", "nod.json", "-o", "out.glb", "--character", "hero.glb")[0] == 0
    described = kinesic("describe", "out.glb")[1]
    assert "nods twice" in described and "number 2 of 2 animations" in described
    assert "number 2 of 2" in kinesic("blend", "out.glb", "nod.json", "-o", "twice.json")[2]
    assert "turns left" in kinesic("describe", "out.glb#1")[1]


def test_a_preview_does_not_replace_the_texture_beside_a_character(kinesic, hero):
    Path("hero.png").write_bytes(b"a texture")
    assert kinesic("preview", "hero.glb", "--columns", "2")[1] == "Wrote hero.preview.png\n"
    assert Path("hero.png").read_bytes() == b"a texture"


def test_converting_takes_two_names(kinesic, hero):
    assert kinesic("convert", "nod.json")[0] == 2
    assert json.loads(Path("nod.json").read_text()) == NOD
