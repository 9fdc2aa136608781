import pytest

from support.sweeps import sweep


@pytest.mark.parametrize("name", sweep(["out.png", "out.gif"], 1))
def test_a_preview_is_drawn_on_the_character_that_is_named(kinesic, tmp_path, name):
    (tmp_path / "still.json").write_text('{"name": "still", "duration": 0.3, "tracks": []}')
    assert kinesic("convert", "still.json", "-o", "hero.glb")[0] == 0
    assert kinesic("preview", "still.json", "-o", name)[0] == 0
    plain = (tmp_path / name).read_bytes()
    assert kinesic("preview", "still.json", "-o", name, "--character", "hero.glb")[0] == 0
    assert (tmp_path / name).read_bytes() != plain
