import pytest

from kinesic.acting.styles import as_style
from kinesic.motion import KinesicError


@pytest.mark.parametrize(
    "text",
    [
        '{"Like": "Gruff", "both-hands": "1", "size": null}',
        '// Mine.\n{"$schema": "style.json", "like": "gruff", "both_hands": 1.0,}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_style_as_people_type_it_is_the_same(text, encoding, tmp_path):
    (tmp_path / "a.json").write_text(text, encoding)
    assert as_style(tmp_path / "a.json") == as_style({"like": "gruff", "both_hands": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"speed": 1.2}', 'no field "speed".* tempo'), (" " * 2**20 + "{}", "1 MiB")],
    ids=["stray", "large"],
)
def test_a_stray_field_or_a_large_file_is_refused(text, message, tmp_path):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(KinesicError, match=message):
        as_style(tmp_path / "a.json")
