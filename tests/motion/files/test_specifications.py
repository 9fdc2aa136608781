"""What glTF 2.0, VRM 0.x, VRM 1.0 and VRMC_vrm_animation ask of a reader and of a writer."""

import json
import re

import numpy as np
import pytest

from kinesic.motion import KinesicError, load
from kinesic.motion.body.bones import BONE, BONES
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.packing import packed
from kinesic.motion.files.gltf.reader import gltf_source
from kinesic.motion.files.gltf.surface import surface_of
from kinesic.motion.files.rigged import read_rigged
from kinesic.motion.rigs.bone_map import map_bones
from support.characters import as_vrm, character
from support.motion_files import as_text, brief_clip, stick_figure
from support.skeletons import worst_miss


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.glb"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.to_bytes())
        return tmp_path / name

    return save


def source_of(builder):
    return gltf_source(parse_gltf(builder.to_bytes()))


@pytest.mark.parametrize("spelling", [r"\1.0", r"\1e0", r'"\1"'])
def test_a_whole_number_may_have_a_fraction_of_zero_or_be_in_quotes(saved, spelling):
    text = as_text(stick_figure("VRMC_vrm"))
    loose = re.sub(r"(?m)(?:^|(?<=: ))(\d+)(?=,?$)", spelling, text)
    paths = saved(text.encode(), "a.gltf"), saved(loose.encode(), "b.gltf")
    assert loose != text and worst_miss(load(paths[1]).clip(), brief_clip()) < 1e-5
    plain, mended = (encode(brief_clip(), ".glb", character=load_character(p)) for p in paths)
    assert plain == mended


def test_text_that_looks_like_a_number_stays_text():
    node = {"name": "7", "extras": {"count": "3", "scale": 1.0}}
    text = json.dumps({"asset": {"version": "2.0"}, "nodes": [node]})
    assert json.dumps(parse_gltf(text.encode()).document) == text


@pytest.mark.parametrize(
    ("asset", "needs"),
    [
        ({"version": "1.0"}, "1.0"),
        ({"version": "3.0"}, "3.0"),
        ({"version": "2.1", "minVersion": "2.1"}, "2.1"),
    ],
)
def test_another_version_is_refused(asset, needs):
    with pytest.raises(KinesicError, match=f"needs glTF {needs}"):
        parse_gltf(json.dumps({"asset": asset}).encode())


def test_a_later_minor_version_is_read_and_a_later_container_is_not():
    assert parse_gltf(b'{"asset": {"version": "2.1"}}').format == "gltf"
    glb = stick_figure().to_bytes()
    with pytest.raises(KinesicError, match="needs glTF 3"):
        parse_gltf(glb[:4] + b"\3" + glb[5:])


def test_a_glb_ends_where_its_header_says():
    builder = GlbBuilder()
    assert parse_gltf(builder.to_bytes() + b"added by a server").document == builder.document


def test_an_animation_begins_at_zero_and_holds_its_first_key():
    builder = stick_figure()
    builder.document["animations"][0] |= {
        "samplers": [
            {"input": builder.accessor([1, 2]), "output": builder.accessor(np.eye(3)[:2])}
        ],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
    }
    take = source_of(builder).take(0)
    assert take.duration == 2
    assert take.translations[0][::15, 0] == pytest.approx([1, 1, 1, 0.5, 0])


@pytest.mark.parametrize(
    ("where", "change", "message"),
    [
        (("nodes", 5), {"children": [9]}, "two parents"),
        (("skins", 0), {"joints": [-1]}, "lacks"),
        (("animations", 0, "channels", 0), {"sampler": -1}, "no sampler"),
        (("animations", 0, "samplers", 0), {"interpolation": "CATMULLROM"}, "no interpolation"),
    ],
)
def test_what_gltf_forbids_is_not_guessed_at(where, change, message):
    owner = (builder := stick_figure()).document
    for key in where:
        owner = owner[key]
    owner |= change
    with pytest.raises(KinesicError, match=message):
        source_of(builder).take(0)


def test_sparse_indices_are_unsigned():
    builder = stick_figure()
    where = {"bufferView": builder.view(b"\xff"), "componentType": 5120}
    sparse = {"count": 1, "indices": where, "values": {"bufferView": 0}}
    builder.document["accessors"][0]["sparse"] = sparse
    with pytest.raises(KinesicError, match="sparse indices"):
        parse_gltf(builder.to_bytes()).accessor(0)


def test_a_buffer_that_is_cut_short_is_not_passed_on():
    gltf = parse_gltf(stick_figure().to_bytes())
    gltf.document["buffers"][0]["byteLength"] += 4
    with pytest.raises(KinesicError, match=r"buffers\[0\] has"):
        packed(gltf)


def surface(builder):
    gltf = parse_gltf(builder.to_bytes())
    return surface_of(gltf, map_bones(gltf.skeleton)).points


@pytest.mark.parametrize(("mode", "corners"), [(5, [0, 1, 2, 1, 2, 5]), (6, [0, 1, 2, 0, 2, 5])])
def test_strips_and_fans_are_measured(mode, corners):
    def drawn(mode, indices):
        builder = stick_figure()
        fields = {"mode": mode, "indices": builder.accessor(indices, "u1")}
        builder.document["meshes"][0]["primitives"][0] |= fields
        return surface(builder)

    assert np.allclose(drawn(mode, [0, 1, 2, 5]), drawn(4, corners))


def test_a_second_set_of_weights_counts():
    builder = stick_figure()
    attributes = builder.document["meshes"][0]["primitives"][0]["attributes"]
    zeros = np.zeros((builder.document["accessors"][attributes["POSITION"]]["count"], 4))
    attributes |= {"JOINTS_1": attributes["JOINTS_0"], "WEIGHTS_1": attributes["WEIGHTS_0"]}
    attributes["WEIGHTS_0"] = builder.accessor(zeros)
    assert np.allclose(surface(builder), surface(stick_figure()))


def test_what_is_not_drawn_on_the_body_is_not_measured():
    builder = stick_figure()
    big = {"attributes": {"POSITION": builder.accessor(9 * np.eye(3))}}
    primitives = builder.document["meshes"][0]["primitives"]
    other = builder.add("meshes", {"primitives": list(primitives)})
    builder.add("scenes", {"nodes": [builder.add("nodes", {"mesh": other, "skin": 0})]})
    primitives += [{"attributes": {}}, big]
    assert np.allclose(surface(builder), surface(stick_figure()))


def test_a_vrm_that_has_both_versions_goes_by_the_newer(saved):
    builder = as_vrm(character(), 1)
    builder.document["extensions"]["VRM"] = {"exporterVersion": "0.99"}
    both, newer = (load_character(saved(b)) for b in (builder, as_vrm(character(), 1)))
    assert both.bone_map.bones == BONE
    assert encode(brief_clip(), ".anim", character=both) == encode(
        brief_clip(), ".anim", character=newer
    )


def test_a_vrms_bone_names_count_in_any_letter_case(saved):
    builder = stick_figure("VRM")
    for entry in builder.document["extensions"]["VRM"]["humanoid"]["humanBones"]:
        entry["bone"] = entry["bone"].upper()
    assert read_rigged(saved(builder)).bone_map.found_by == "table"


def test_a_vrm_animation_has_no_eyes_or_scales_and_moves_only_the_hips():
    builder = stick_figure("VRMC_vrm_animation")
    table = builder.document["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    table["leftEye"] = {"node": 23}
    channels = builder.document["animations"][0]["channels"]
    for node, path in ((0, "scale"), (BONE["leftUpperLeg"], "translation")):
        channels.append({"sampler": 0, "target": {"node": node, "path": path}})
    source = source_of(builder)
    assert "leftEye" not in source.skeleton.declared
    assert (list(source.take(0).translations), source.take(0).scales) == ([0], {})


def test_a_vrm_animation_of_nothing_says_so():
    builder = stick_figure()
    builder.document["extensions"] = {"VRMC_vrm_animation": {"specVersion": "1.0"}}
    with pytest.raises(KinesicError, match="no humanoid, expressions or gaze"):
        source_of(builder)


def test_a_written_vrm_animation_has_the_required_bones_even_if_the_avatar_has_not(saved):
    builder = stick_figure("VRMC_vrm")
    del builder.document["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]["head"]
    vrma = encode(brief_clip(), ".vrma", character=load_character(saved(builder)))
    assert set(BONES[:6]) <= parse_gltf(vrma).skeleton.declared.keys()
