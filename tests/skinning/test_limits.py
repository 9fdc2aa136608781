"""Files that are too large, or that only claim to be, and writes that are cut off."""

import errno
import io
import json
import os
import tracemalloc
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image

from kinesic.motion import KinesicError
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.skinning.files.reading import open_scene
from kinesic.skinning.limits import MOST
from kinesic.skinning.parameters import MAX_BYTES, SHIPPED, load_parameters, save_parameters
from support.docs import text_of

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def claiming(vertices, *, nodes=1, primitives=1, corners=3, targets=0):
    """Return a glTF that stores no data at all."""
    accessors = [
        {"componentType": 5126, "type": "VEC3", "count": vertices},
        {"componentType": 5125, "type": "SCALAR", "count": corners},
    ]
    attributes = {"POSITION": 0}
    primitive = {"attributes": attributes, "indices": 1, "targets": [attributes] * targets}
    document = {"asset": {"version": "2.0"}, "accessors": accessors, "nodes": [{"mesh": 0}] * nodes}
    return json.dumps(document | {"meshes": [{"primitives": [primitive] * primitives}]})


TOO_LARGE = {
    "vertices.gltf": claiming(10**12),
    "copies of vertices.gltf": claiming(900_000, nodes=100),
    "triangles.gltf": claiming(3, corners=10**10),
    "parts.gltf": claiming(3, nodes=200, primitives=200),
    "offsets.gltf": claiming(900_000, targets=100),
    "parts.obj": TRIANGLE + "".join(f"o {n}\nf 1 2 3\n" for n in range(5002)),
    "materials.obj": TRIANGLE + "mtllib many.mtl\nf 1 2 3",
    "files.obj": "mtllib " + "".join(f"{n}.mtl " for n in range(21)),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_mesh_over_a_limit_is_refused_before_memory_is_spent(tmp_path, name):
    (path := tmp_path / name).write_text(TOO_LARGE[name])
    (tmp_path / "many.mtl").write_text("".join(f"newmtl {n}\n" for n in range(1001)))
    tracemalloc.start()
    try:
        with pytest.raises(KinesicError, match=f"over the limit of .*{path.stem.split()[-1]}"):
            open_scene(path)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


def test_the_manual_states_each_limit():
    stated = [f"{most:,} {name.replace('_', ' ')}" for name, most in MOST.items()]
    assert [limit for limit in stated if limit not in text_of("skinning")] == []


def test_a_texture_is_stored_once_however_it_is_spelled(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "skin.png")
    paints = "newmtl a\nmap_Kd skin.png\nnewmtl b\nmap_Kd C:/old/SKIN.PNG\n"
    (tmp_path / "paints.mtl").write_text(paints)
    (tmp_path / "mesh.obj").write_text(TRIANGLE + "mtllib paints.mtl\nf 1 2 3")
    assert len(open_scene(tmp_path / "mesh.obj").gltf.document["images"]) == 1


def test_a_link_does_not_lead_out_of_the_folder(tmp_path):
    (folder := tmp_path / "mesh").mkdir()
    (tmp_path / "private.mtl").write_text("newmtl secret\n")
    (folder / "paints.mtl").symlink_to(tmp_path / "private.mtl")
    (folder / "mesh.obj").write_text(TRIANGLE + "mtllib paints.mtl ../private.mtl\nf 1 2 3")
    scene = open_scene(folder / "mesh.obj")
    assert "materials" not in scene.gltf.document and len(scene.notes) == 2


def test_a_network_that_is_huge_or_claims_to_be_is_refused(tmp_path):
    claim = {"descr": "<f2", "fortran_order": False, "shape": (10**7, 10**7)}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), claim)
    for content, said in ((header.getvalue(), "Cannot read"), (bytes(MAX_BYTES + 1), "16 MiB")):
        with ZipFile(tmp_path / "joints.npz", "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("votes.weight.npy", content)
        with pytest.raises(KinesicError, match=said):
            load_parameters("joints", tmp_path)


def test_a_network_whose_training_diverged_is_refused(tmp_path):
    broken = {"head.bias": np.array([np.nan])}
    save_parameters(tmp_path / "weights.npz", load_parameters("weights") | broken)
    with pytest.raises(KinesicError, match="not finite"):
        load_parameters("weights", tmp_path)


def test_the_shipped_networks_are_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 2e6


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_the_old_output_and_no_other(kinesic, monkeypatch, fault):
    Path("hero.glb").write_bytes(write_glb([]))
    Path("out.glb").write_bytes(b"old")

    def fail(*paths):
        raise fault

    monkeypatch.setattr(os, "replace", fail)
    status, _, said = kinesic("skin", "hero.glb", "--method", "nearest", "-o", "out.glb")
    assert status != 0 and "Traceback" not in said
    assert {path.name for path in Path().iterdir()} == {"hero.glb", "out.glb"}
    assert Path("out.glb").read_bytes() == b"old"
