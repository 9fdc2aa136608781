import base64
import json
import os

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from kinesic.motion import KinesicError, load
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE, BONES
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.document import open_gltf, parse_gltf
from kinesic.motion.files.gltf.reader import gltf_source
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.motion.files.rigged import read_rigged
from support.skeletons import motion, worst_miss

ASSET = {"asset": {"version": "2.0"}}


@pytest.fixture(scope="module")
def glb():
    return write_glb([motion()])


def with_data(content, view=None, **accessor):
    uri = "data:application/octet-stream;base64," + base64.b64encode(content).decode()
    document = ASSET | {
        "buffers": [{"uri": uri, "byteLength": len(content)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(content)} | (view or {})],
        "accessors": [{"componentType": 5121, "type": "SCALAR"} | accessor],
    }
    return parse_gltf(json.dumps(document).encode())


def path_of(times, values, interpolation):
    builder = GlbBuilder()
    builder.add("nodes", {})
    sampler = {"input": builder.accessor(times), "output": builder.accessor(values)}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    samplers = [sampler | {"interpolation": interpolation}]
    builder.add("animations", {"samplers": samplers, "channels": [channel]})
    return gltf_source(parse_gltf(builder.to_bytes())).take(0).translations[0]


def test_our_own_glb_reads_back_the_same(tmp_path, glb):
    (tmp_path / "a.glb").write_bytes(glb)
    clip = load(tmp_path / "a.glb").clip()
    assert (clip.name, clip.frames, clip.duration) == ("reach", 31, 1)
    assert rot.angle_between(clip.rotations, motion().rotations).max() < 1e-5
    assert worst_miss(clip) < 1e-5 and clip.contacts.all()


def test_accessors_with_strides_normalised_integers_and_sparse_values():
    strided = with_data(
        bytes(range(8)), {"byteStride": 4}, bufferView=0, byteOffset=1, count=2, type="VEC2"
    )
    assert strided.accessor(0).tolist() == [[1, 2], [5, 6]]
    signed = with_data(b"\x80\x7f", bufferView=0, count=2, componentType=5120, normalized=True)
    assert signed.accessor(0).tolist() == [-1, 1]
    where, values = {"bufferView": 0, "componentType": 5121}, {"bufferView": 0, "byteOffset": 1}
    sparse = with_data(b"\2\7", count=4, sparse={"count": 1, "indices": where, "values": values})
    assert sparse.accessor(0).tolist() == [0, 0, 7, 0]


@pytest.mark.parametrize(
    ("view", "accessor", "message"),
    [
        ({}, {"bufferView": 0, "count": 10**12}, "past the end"),
        ({"byteLength": 10**12}, {"bufferView": 0, "count": 9}, "past the end"),
        ({}, {"count": 10**12}, "stores none"),
        ({}, {"bufferView": 0, "count": 1, "byteOffset": -1}, "no count"),
        ({}, {"bufferView": -1, "count": 1}, "lacks"),
        ({"extensions": {"EXT_meshopt_compression": {}}}, {"bufferView": 0, "count": 1}, "meshopt"),
    ],
)
def test_an_accessor_cannot_claim_more_than_it_holds(view, accessor, message):
    with pytest.raises(KinesicError, match=message):
        with_data(bytes(8), view, **accessor).accessor(0)


def test_each_interpolation():
    times, values = np.array([0, 0.4, 1]), np.array([[0.0, 1, 2], [4, 0, 2], [1, 1, 1]])
    frames, slopes = np.linspace(0, 1, 31), values[::-1] * 3
    assert path_of(times, values, "LINEAR")[:, 0] == pytest.approx(
        np.interp(frames, times, values[:, 0]), abs=1e-5
    )
    assert path_of(times, values, "STEP")[:, 0].tolist() == [0] * 12 + [4] * 18 + [1]
    cubic = path_of(times, np.stack([slopes, values, slopes], axis=1).reshape(-1, 3), "CUBICSPLINE")
    assert cubic == pytest.approx(CubicHermiteSpline(times, values, slopes)(frames), abs=1e-5)


@pytest.mark.parametrize("fps", [12, 24, 100])
def test_the_frame_rate_is_the_keys(fps):
    assert (
        len(path_of(np.arange(2 * fps + 1) / fps, np.zeros((2 * fps + 1, 3)), "LINEAR"))
        == 2 * fps + 1
    )


def test_two_keys_cannot_claim_a_huge_duration():
    with pytest.raises(KinesicError, match="limits are"):
        path_of([0, 1e8], np.zeros((2, 3)), "LINEAR")


def test_a_matrix_is_split_into_its_parts():
    turn, matrix = Rotation.from_rotvec([0.3, 1, -2]), np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix() * (-2, 3, 4), (5, 6, 7)
    document = ASSET | {"nodes": [{"matrix": matrix.T.ravel().tolist()}]}
    skeleton = parse_gltf(json.dumps(document).encode()).skeleton
    assert [*skeleton.translations[0], *skeleton.scales[0]] == pytest.approx([5, 6, 7, -2, 3, 4])
    assert rot.angle_between(skeleton.rotations[0], turn.as_quat()) < 1e-6


def test_nodes_in_a_loop_are_refused():
    document = ASSET | {"nodes": [{"children": [1]}, {"children": [0]}]}
    with pytest.raises(KinesicError, match="loop"):
        gltf_source(parse_gltf(json.dumps(document).encode()))


def test_external_files_stay_inside_the_folder(tmp_path):
    (folder := tmp_path / "hero").mkdir()
    (folder / "a b.bin").write_bytes(b"ours")
    (outside := tmp_path / "other.bin").write_bytes(b"not ours")
    (folder / "link.bin").symlink_to(outside)
    (folder / "a.gltf").write_text(json.dumps(ASSET), encoding="utf-8-sig")
    gltf = open_gltf(folder / "a.gltf")
    assert gltf.resource("./a%20b.bin") == b"ours"
    (folder / "up").symlink_to(tmp_path)
    (folder / "device.bin").symlink_to(os.devnull)
    for uri in (
        *("../other.bin", "%2e%2e/other.bin", "..%2fother.bin", "..\\other.bin", "../gone.bin"),
        *(str(outside), outside.as_uri(), "C:other.bin", "\\\\share\\a.bin", "scheme://a/b.bin"),
        *("link.bin", "LINK.BIN", "up/other.bin", "device.bin", "a b.bin%00"),
    ):
        with pytest.raises(KinesicError, match="outside its own folder"):
            gltf.resource(uri)
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "pipe.bin")
    for uri in ("gone.bin", "pipe.bin", ".", "%252e%252e/other.bin"):
        with pytest.raises(KinesicError, match="not beside it"):
            gltf.resource(uri)


def test_an_external_file_is_found_as_windows_and_macos_would(tmp_path):
    (tmp_path / "Data").mkdir()
    (tmp_path / "Data" / "he\u0301ros.BIN").write_bytes(b"ours")
    gltf = parse_gltf(json.dumps(ASSET).encode(), tmp_path.resolve())
    assert gltf.resource(" data\\H%C3%A9ros.bin\n") == b"ours"


def test_vrm_0_faces_the_other_way_and_names_its_thumbs_differently(tmp_path, glb):
    gltf = parse_gltf(glb)
    builder = GlbBuilder(gltf.document, gltf.binary)
    for node in builder.document["nodes"]:
        del node["name"]
    builder.add("nodes", {"rotation": [0, 1, 0, 0], "children": [0]})
    old = [
        b.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal")
        for b in BONES
    ]
    table = [{"bone": bone, "node": node} for node, bone in enumerate(old)]
    builder.document["extensions"] = {"VRM": {"humanoid": {"humanBones": table}}}
    (tmp_path / "a.vrm").write_bytes(builder.to_bytes())
    character = read_rigged(tmp_path / "a.vrm")
    assert (character.source.format, character.bone_map.found_by) == ("vrm", "table")
    assert character.bone_map.bones == BONE
    assert worst_miss(load(tmp_path / "a.vrm").clip()) < 1e-5
