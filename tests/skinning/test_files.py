import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from kinesic.motion import KinesicError
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.motion.mannequin import mannequin
from kinesic.skinning import open_skinned, skin
from kinesic.skinning.files.reading import open_scene
from kinesic.skinning.scene import read_scene
from kinesic.skinning.surface import Surface
from support.checkers import blender_python, validate_glb
from support.clips import document
from support.meshes import box

SQUARE = """mtllib my paints.mtl
v 0 0 0
v 1 0 0
v 1 1.5 0
v 0 1.5 0
vt 0 0
vt 1 0.25
usemtl red paint
f 1/1 2/2 3/2 4/1
"""
PAINTS = "newmtl red paint\nKd 1 0 0\nd 0.5\nmap_Kd -s 1 1 1 C:\\Art\\Textures\\Skin 1.TGA\n"


def opened(folder, text, name="mesh.obj"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return open_scene(folder / name)


def picture(gltf):
    view = gltf.item("bufferViews", gltf.item("images", 0)["bufferView"])
    return Image.open(io.BytesIO(gltf.binary[view["byteOffset"] :][: view["byteLength"]]))


@pytest.mark.parametrize(
    "text",
    [
        SQUARE.replace("\n", "\r\n").encode("utf-16"),
        SQUARE.encode("utf-8-sig"),
        SQUARE.replace("1.5", "1,5"),
        SQUARE.replace("f 1/1 2/2 3/2 4/1", "F\t-4/-2 -3/-1 \\\n -2/-1 -1/-2 # a quad"),
    ],
)
def test_an_obj_reads_the_same_however_it_was_saved(tmp_path, text):
    plain, other = opened(tmp_path, SQUARE), opened(tmp_path, text, "Mésh 2.OBJ")
    assert other.gltf.binary == plain.gltf.binary


def test_materials_uvs_and_textures_are_kept(tmp_path):
    (tmp_path / "My Paints.MTL").write_text(PAINTS)
    (tmp_path / "textures").mkdir()
    Image.new("RGB", (2, 2), (9, 8, 7)).save(tmp_path / "textures" / "skin 1.tga")
    scene = opened(tmp_path, SQUARE)
    material = scene.gltf.item("materials", 0)
    assert (material["name"], material["alphaMode"], scene.notes) == ("red paint", "BLEND", ())
    assert picture(scene.gltf).getpixel((0, 0)) == (9, 8, 7, 255)
    uvs = scene.gltf.accessor(scene.patches[0].primitive["attributes"]["TEXCOORD_0"])
    assert uvs.tolist() == [[0, 1], [1, 0.75], [1, 0.75], [0, 1]]


def test_a_texture_outside_the_folder_is_left_out_with_a_note(tmp_path):
    (folder := tmp_path / "mesh").mkdir()
    Image.new("RGB", (2, 2)).save(tmp_path / "private.png")
    (folder / "my paints.mtl").write_text("newmtl red paint\nmap_Kd ../private.png\n")
    scene = opened(folder, SQUARE)
    assert "images" not in scene.gltf.document and "private.png" in scene.notes[0]


def test_a_dds_of_an_unknown_pixel_format_is_left_out_with_a_note(tmp_path):
    Image.new("RGB", (2, 2)).save(path := tmp_path / "skin.dds")
    content = path.read_bytes()
    path.write_bytes(content[:80] + (16384).to_bytes(4, "little") + content[84:])
    (tmp_path / "paints.mtl").write_text("newmtl a\nmap_Kd skin.dds\n")
    (tmp_path / "mesh.obj").write_text("mtllib paints.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    (note,) = open_scene(tmp_path / "mesh.obj").notes
    assert "no picture that can be read" in note


def test_a_concave_polygon_keeps_its_area(tmp_path):
    outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    scene = opened(tmp_path, "".join(f"v {x} {y} 0\n" for x, y in outline) + "f 1 2 3 4 5 6")
    assert Surface(scene.vertices, scene.triangles).face_areas.sum() == pytest.approx(3)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no faces"),
        (SQUARE.replace("4/1", "9/1"), "only 4"),
        (SQUARE.replace("v 1 0 0", "v 1 x 0"), "Line 3"),
        (SQUARE.replace("v 1 0 0", "v 1 nan 0"), "not finite"),
    ],
)
def test_a_broken_obj_is_refused_with_its_cause(tmp_path, text, said):
    with pytest.raises(KinesicError, match=said):
        opened(tmp_path, text)


def test_a_glb_keeps_its_place_size_and_morphs_through_mirrored_and_shared_nodes(tmp_path):
    mesh, builder = mannequin(), GlbBuilder()
    left = mesh.triangles[mesh.positions[mesh.triangles, 0].mean(axis=1) > 0]
    used, corners = np.unique(left, return_inverse=True)

    def stored(values):
        return builder.accessor(values, target=34962, bounds=True)

    primitive = {
        "attributes": {
            "POSITION": stored(mesh.positions[used]),
            "NORMAL": stored(mesh.normals[used]),
        },
        "indices": builder.accessor(corners.ravel(), "u2", target=34963),
        "targets": [{"POSITION": stored(np.tile([0.01, 0, 0], (len(used), 1)))}],
    }
    builder.add("meshes", {"primitives": [primitive]})
    builder.add("nodes", {"children": [1, 2], "translation": [5, 1, -2], "scale": [3, 3, 3]})
    builder.add("nodes", {"mesh": 0})
    builder.add("nodes", {"mesh": 0, "scale": [-1, 1, 1]})
    before = opened(tmp_path, builder.to_bytes(), "halves.glb")
    glb = skin(tmp_path / "halves.glb").to_glb()
    after = read_scene(parse_gltf(glb))
    assert np.allclose(after.vertices, before.vertices, atol=1e-5)
    assert (after.triangles == before.triangles).all()
    morph = after.gltf.accessor(after.patches[1].primitive["targets"][0]["POSITION"])
    assert np.allclose(morph, [-0.03, 0, 0])
    assert validate_glb(glb) == []


def test_a_given_skeleton_is_kept_with_its_animations_and_props(tmp_path):
    original = parse_gltf(write_glb([document().clip()]))
    builder = GlbBuilder(original.document, original.binary)
    vertices, triangles = box((0, 0, 0), (0.02, 0.02, 0.4))
    position = builder.accessor(vertices[triangles.ravel()], target=34962, bounds=True)
    sword = builder.add("meshes", {"primitives": [{"attributes": {"POSITION": position}}]})
    hand = next(node for node in builder.document["nodes"] if node["name"] == "rightHand")
    hand["children"].append(builder.add("nodes", {"mesh": sword}))
    (tmp_path / "armed.glb").write_bytes(builder.to_bytes())

    skinned = skin(tmp_path / "armed.glb", method="nearest")
    (tmp_path / "out.glb").write_bytes(glb := skinned.to_glb())
    result = parse_gltf(glb).document
    assert result["animations"] == original.document["animations"]
    assert hand in result["nodes"] and result["nodes"][-1] == {"mesh": sword}
    assert np.allclose(open_skinned(tmp_path / "out.glb").figure.weights, skinned.figure.weights)
    assert validate_glb(glb) == []


def test_fbx_from_blender_bare_and_rigged(tmp_path):
    (tmp_path / "rigged.glb").write_bytes(write_glb([]))
    Image.new("RGB", (2, 2), (9, 8, 7)).save(tmp_path / "skin.png")
    script = Path(__file__).with_name("export_fbx.py")
    subprocess.run([blender_python(), script, tmp_path], check=True, capture_output=True)
    height = mannequin().positions[:, 1].max()
    for name in ("bare.fbx", "rigged.fbx"):
        skinned = skin(tmp_path / name)
        scene = read_scene(parse_gltf(glb := skinned.to_glb()))
        assert len(skinned.joints) == 52
        assert scene.vertices[:, 1].max() == pytest.approx(height, abs=1e-3)
        assert picture(scene.gltf).getpixel((0, 0))[:3] == (9, 8, 7)
        assert validate_glb(glb) == []
    own, read = (open_skinned(tmp_path / name).figure for name in ("rigged.glb", "rigged.fbx"))
    assert np.allclose(
        read.surface.areas @ read.weights, own.surface.areas @ own.weights, atol=1e-3
    )
