"""The "face" of a mapping file, on an avatar's morphs and expressions, and a clip played by it."""

import json

import numpy as np

from kinesic.motion.rigs.faces.abilities import lacks
from kinesic.motion.rigs.faces.controls import Controls, Expression, Morph
from kinesic.motion.rigs.faces.finding import find_face
from kinesic.motion.rigs.faces.reading import with_weights
from kinesic.motion.rigs.overrides import read_overrides
from support.faces import making

_MORPHS = tuple(Morph(0, *each) for each in enumerate(["Key 1", "Lid.L", "Lid.R", "", "smile"]))
_EXPRESSIONS = {
    "aa": Expression({_MORPHS[0]: 1.0}, binary=True),
    "happy": Expression({_MORPHS[4]: 0.5}, overrides={"Mouth": "block"}),
}
_CLIP = making(left=10, jawOpen=[0, 1, 0.5, 0], eyeBlink=0.6, mouthSmile=0.8, viseme_O=0.5)


def seeds():
    faces = (
        {"jawOpen": "Key 1", "eyeBlink": ["Lid.L", "Lid.R"], "viseme_O": {"0#3": 0.7}, "sad": None},
        {"viseme_aa": {"expression:aa": 1, "bone:jaw": 0.5}, "eyeLookUp": {"lid.l": -0.5}},
        {"happy": "expression:happy", "mouthSmileLeft": {"smile": 2}, "eyeBlinkRight": []},
    )
    return [json.dumps({"version": 1, "face": face}).encode() for face in faces]


def read(data, folder):
    (folder / "a.rig.json").write_bytes(data)
    stated = read_overrides(folder / "a.rig.json").face
    face = find_face(Controls(_MORPHS, _EXPRESSIONS), ("jaw", "leftEye", "rightEye"), stated)
    lacks(face)
    for each in (face, face.in_vrma):
        clip = with_weights(each.posed(_CLIP), each, weights := each.weights(_CLIP))
        assert np.isfinite(clip.rotations).all()
        assert np.isfinite([*weights.values(), *clip.poses.curves.values()]).all()
