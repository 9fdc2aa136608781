"""Meshes as exporters leave them: along other axes, with careless normals, in a pose."""

import numpy as np
import pytest

from kinesic.motion.arrays import length
from kinesic.motion.files.gltf.builder import VERTICES, GlbBuilder
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.mannequin import mannequin
from kinesic.skinning import open_skinned, skin
from kinesic.skinning.files.reading import open_scene
from kinesic.skinning.scene import read_scene
from support.checkers import validate_glb
from support.data import DATA, needs_data
from support.loose_rigs import Rigging
from support.sweeps import sweep


def fbx_mesh(axes):
    """Write the mannequin in centimetres. `axes` has the file's directions for +X, up and front."""
    mesh = mannequin()
    settings = "".join(
        f'P: "{name}Axis", "int", "Integer", "",{np.abs(axis).argmax()}\n'
        f'P: "{name}AxisSign", "int", "Integer", "",{sum(axis)}\n'
        for name, axis in zip(("Coord", "Up", "Front"), axes, strict=True)
    )
    arrays = {
        "Vertices": 100 * mesh.positions @ axes,
        "PolygonVertexIndex": mesh.triangles.astype(int) * (1, 1, -1) - (0, 0, 1),
    }
    geometry = "".join(
        f"{name}: *{values.size} {{\na: {','.join(map(str, values.ravel()))}\n}}\n"
        for name, values in arrays.items()
    )
    return (
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        f"GlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\n"
        f'Objects: {{\nGeometry: 1, "Geometry::", "Mesh" {{\n{geometry}}}\n'
        'Model: 2, "Model::Body", "Mesh" {\n}\n}\nConnections: {\nC: "OO",2,0\nC: "OO",1,2\n}\n'
    )


@pytest.mark.parametrize(
    "axes",
    sweep(
        [
            pytest.param([(0, 1, 0), (0, 0, 1), (1, 0, 0)], id="Z up and X in front"),
            pytest.param([(1, 0, 0), (0, 0, 1), (0, -1, 0)], id="Z up"),
            pytest.param([(0, -1, 0), (1, 0, 0), (0, 0, 1)], id="X up"),
        ],
        1,
    ),
)
def test_an_fbx_is_stood_up_by_the_axes_that_it_states(tmp_path, axes):
    (tmp_path / "hero.fbx").write_text(fbx_mesh(axes))
    vertices, expected = open_scene(tmp_path / "hero.fbx").vertices, mannequin().positions
    for bound in (np.min, np.max):
        np.testing.assert_allclose(bound(vertices, axis=0), bound(expected, axis=0), atol=1e-4)


@needs_data
def test_the_sample_with_z_up_is_written_upright():
    skinned = skin(DATA / "rigs" / "z_up.fbx", method="nearest")
    assert read_scene(parse_gltf(skinned.to_glb())).vertices[:, 1].max() > 1.7
    assert skinned.joints["leftToes"][2] > skinned.joints["leftFoot"][2]


@pytest.mark.parametrize("scale", sweep([0.5, 1.0], 1))
def test_normals_and_tangents_are_written_at_unit_length(tmp_path, scale):
    mesh, builder = mannequin(), GlbBuilder()
    normals = mesh.normals * np.linspace(0.2, 3, len(mesh.normals))[:, None]
    normals[::50] = 0
    tangents = np.column_stack([np.cross(normals, (1, 2, 3)), np.ones(len(normals))])
    attributes = {
        name: builder.accessor(values, target=VERTICES, bounds=name == "POSITION")
        for name, values in {
            "POSITION": mesh.positions,
            "NORMAL": normals,
            "TANGENT": tangents,
        }.items()
    }
    corners = builder.accessor(mesh.triangles.ravel(), "u2", target=34963)
    builder.add("meshes", {"primitives": [{"attributes": attributes, "indices": corners}]})
    builder.add("nodes", {"mesh": 0, "scale": [scale] * 3})
    (tmp_path / "hero.glb").write_bytes(builder.to_bytes())

    gltf = parse_gltf(glb := skin(tmp_path / "hero.glb", method="nearest").to_glb())
    written = gltf.document["meshes"][0]["primitives"][0]["attributes"]
    assert length(gltf.accessor(written["TANGENT"])[:, :3]) == pytest.approx(1, abs=1e-5)
    assert (gltf.accessor(written["NORMAL"]) * mesh.normals).sum(axis=1).min() > 0.8
    assert length(gltf.accessor(written["NORMAL"])) == pytest.approx(1, abs=1e-5)
    assert [fault for fault in validate_glb(glb) if fault["severity"] == 0] == []


def test_a_loose_rig_that_is_saved_in_a_pose_is_weighted_as_it_was_bound(tmp_path):
    loose = Rigging("rigify").hang("root", "leftShoulder", "leftUpperLeg", "leftFoot")
    (tmp_path / "plain.glb").write_bytes(Rigging().glb())
    (tmp_path / "posed.glb").write_bytes(loose.glb(turns={"leftUpperLeg": [-1.4, 0, 0]}))
    plain, posed = (skin(tmp_path / n, method="heat") for n in ("plain.glb", "posed.glb"))
    (tmp_path / "again.glb").write_bytes(posed.to_glb())
    for figure in (posed.figure, open_skinned(tmp_path / "again.glb").figure):
        np.testing.assert_allclose(
            figure.surface.vertices, plain.figure.surface.vertices, atol=1e-4
        )
        assert np.abs(figure.weights - plain.figure.weights).sum(axis=1).mean() < 0.01
