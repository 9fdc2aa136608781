import base64
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.files.gltf.bodies import embodied
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.faces import controls_of
from kinesic.motion.files.gltf.kept import GltfCharacter
from kinesic.motion.files.gltf.packing import packed
from kinesic.motion.rigs.character import MANNEQUIN, normalised
from kinesic.motion.rigs.faces.controls import Controls
from kinesic.motion.rigs.faces.finding import find_face
from kinesic.viewer import animated_gif, contact_sheet
from kinesic.viewer.likeness import has_mesh
from kinesic.viewer.materials import Materials
from kinesic.viewer.pose import on_body, poses
from support.faces import making

TIME = np.array([0.3])


@pytest.fixture
def hero():
    """The mannequin, as a character that came from a file."""
    gltf = parse_gltf(packed(embodied(MANNEQUIN)[1]).to_bytes())
    return GltfCharacter("hero.glb", MANNEQUIN.bone_map, MANNEQUIN.drivers, gltf)


def box(pose):
    return np.array([pose.vertices.min(axis=0), pose.vertices.max(axis=0)])


def test_a_mesh_from_a_file_is_posed_as_the_mannequin_is(hero, wave):
    assert has_mesh(hero)
    assert box(poses(wave, TIME, hero)[0]) == pytest.approx(box(poses(wave, TIME)[0]), abs=1e-3)


@pytest.mark.parametrize("draw", [contact_sheet, animated_gif])
def test_a_character_is_drawn_in_its_own_colours(hero, make_clip, draw):
    for material in hero.gltf.document["materials"]:
        material["pbrMetallicRoughness"]["baseColorFactor"] = [0, 1, 0, 1]
    picture = Image.open(BytesIO(draw(make_clip(0.2), character=hero))).convert("RGB")
    red, green, _ = np.asarray(picture).astype(int).T
    assert (green > red + 90).mean() > 0.05


def test_an_emotion_is_drawn_as_it_plays_whichever_other_moments_are_drawn(hero):
    smile = next(m for m in controls_of(hero.gltf).morphs if m.name == "mouthSmileLeft")
    hero = replace(hero, found_face=find_face(Controls((smile._replace(name="Joy"),)), ()))
    clip = making(121, mouthSmile=np.interp(np.arange(121), (15, 30, 90, 105), (1, 0, 0, 1)))
    smiling, between, _ = poses(clip, np.array([0.0, 2.0, 4.0]), hero)
    (plain,) = poses(making(), TIME, hero)
    assert np.abs(smiling.vertices - plain.vertices).max() > 0.003
    assert np.abs(between.vertices - plain.vertices).max() < 1e-6


def test_without_a_mesh_the_mannequin_takes_the_proportions(wave):
    clip, child = on_body(wave, normalised("child", Rig(STANDARD_RIG.positions * 0.6)))
    assert not has_mesh(child)
    assert box(poses(clip, TIME, child)[0]) == pytest.approx(
        0.6 * box(poses(wave, TIME)[0]), abs=0.03
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file["skins"][0].update(joints=[0]),
        lambda file: file["meshes"][0].update(primitives=[]),
        lambda file: file["accessors"][1].update(count=10**9),
    ],
)
def test_a_damaged_mesh_gives_way_to_the_mannequin(hero, wave, damage):
    damage(hero.gltf.document)
    assert not has_mesh(hero)
    assert contact_sheet(wave, columns=1, character=hero).startswith(b"\x89PNG")


@pytest.mark.parametrize("broken", [False, True])
def test_a_triangle_takes_its_textures_colour_if_that_can_be_read(broken):
    png, builder = BytesIO(), GlbBuilder()
    Image.fromarray(np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8)).save(png, "PNG")
    content = base64.b64encode(png.getvalue()[: 20 if broken else None]).decode()
    builder.add(
        "textures", {"source": builder.add("images", {"uri": f"data:image/png;base64,{content}"})}
    )
    primitive = {
        "attributes": {"TEXCOORD_0": builder.accessor(np.array([(0.2, 0.5), (1.8, 0.5)]))},
        "material": builder.add(
            "materials", {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
        ),
    }
    colours, _ = Materials(parse_gltf(builder.to_bytes())).colours(
        primitive, np.array([[0] * 3, [1] * 3])
    )
    assert colours.tolist() == ([[1, 1, 1]] * 2 if broken else [[1, 0, 0], [0, 0, 1]])
