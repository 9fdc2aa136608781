import json

import pytest

from kinesic.motion import load, parse, save
from kinesic.motion.disk import decode, to_utf8
from support.clips import NOD

UNICODE = ["utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be"))]
WESTERN = [
    "",
    '{"a": 1}',
    "wave",
    "café",
    '{"name": "€5"}',
    "You are Zoë Müller.",
    "id,request\r\n1,“Turn” ½ of 90°\r\n",
    "0.5 1.25 -3\n" * 9999 + "Hüfte",
]
OTHER = ['{"name": "左腕"}', '{"description": "Waves 👋", "joint": "d腰"}', "name: Привет, мир"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_short_and_long_text_reads_in_any_usual_encoding(encoding):
    texts = WESTERN + OTHER * (encoding in UNICODE)
    assert [decode(text.encode(encoding), "a.txt") for text in texts] == texts


@pytest.mark.parametrize("name", ["a.json", "a.bvh", "a.anim", "a.gltf", "a.fbx"])
@pytest.mark.parametrize(
    "raw",
    [
        '{"name": "左腕、右腕", "duration": 2}'.encode("shift_jis"),
        json.dumps(NOD).encode("utf-16")[:-1],
    ],
    ids=["Shift JIS", "UTF-16 cut short"],
)
def test_what_cannot_be_decoded_is_refused_by_name(kinesic, tmp_path, name, raw):
    (tmp_path / name).write_bytes(raw)
    status, _, message = kinesic("validate", tmp_path / name)
    assert (status, message.partition(": ")[0]) == (1, str(tmp_path / name))
    assert message.endswith(
        "not text in UTF-8, UTF-16, UTF-32 or Windows-1252. Save it as UTF-8.\n"
    )


def test_half_a_surrogate_pair_is_written_as_its_escape(tmp_path):
    name = "é \\\ud83d"
    assert json.loads(to_utf8(json.dumps(name, ensure_ascii=False))) == name
    assert load(save(parse(NOD | {"name": name}), tmp_path / "a.json")).data["name"] == name
