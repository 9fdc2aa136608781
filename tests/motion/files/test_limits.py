"""A few bytes that claim too much are refused, in one process with little memory and time."""

import json
import os
import re
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

from support.motion_files import as_text, brief, stick_figure
from support.skeletons import anim_text, bvh_text, fbx_text
from support.sweeps import sweep

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import json, resource, sys
from pathlib import Path

resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
from kinesic.motion import KinesicError, load, save
from kinesic.motion.retarget import load_character

for path in map(Path, sys.argv[1:]):
    try:
        clip = load(path).clip()
        hero = load_character(path)
        save(clip, path.with_name("out.glb"), character=hero)
        said = f"read {clip.frames} frames, with {len(hero.skeleton.names)} nodes"
    except (KinesicError, MemoryError) as error:
        said = f"{type(error).__name__}: {error}"
    print(json.dumps([path.name, said]), flush=True)
"""


def bvh(old="", new="", frames=3):
    head, rows = brief(bvh_text, size=100).split("0.033333\n")
    return (head + "0.033333\n").replace(old, new, 1) + rows.splitlines(True)[0] * frames


def one_channel(frames, seconds, joints=0):
    tree = "ROOT a { CHANNELS 1 Xrotation " + "JOINT b { } " * joints + "}"
    return f"{tree} MOTION Frames: 1 Frame Time: {seconds}\n" + "0\n" * frames


def anim(pattern, new):
    return re.sub(pattern, new, brief(anim_text, "vrm"))


def gltf(*changes):
    builder = stick_figure()
    for change in changes:
        change(builder, builder.document)
    return as_text(builder)


def keys(times=None, *, count=None, sparse=False, curves=1):
    """Replace the animation by curves on new nodes, with these times or with `count` unstored."""

    def change(builder, document):
        zeros = {"componentType": 5126, "count": count or len(times)}
        given = zeros | {"type": "SCALAR"}
        if sparse:
            where = {
                "bufferView": builder.view(struct.pack("<I", count - 1)),
                "componentType": 5125,
            }
            values = {"bufferView": builder.view(struct.pack("<f", 1))}
            given["sparse"] = {"count": 1, "indices": where, "values": values}
        sampler = {
            "input": builder.add("accessors", given) if count else builder.accessor(times),
            "output": builder.add("accessors", zeros | {"type": "VEC4"}),
        }
        nodes = [0, *(builder.add("nodes", {}) for _ in range(curves - 1))]
        channels = [{"sampler": 0, "target": {"node": n, "path": "rotation"}} for n in nodes]
        document["animations"] = [{"samplers": [sampler], "channels": channels}]

    return change


def every(kind, **fields):
    return lambda _, document: [item.update(fields) for item in document[kind]]


def more(kind, items):
    return lambda _, document: document.setdefault(kind, []).extend(items)


def long_spine(builder, document):
    above = document["nodes"][0]
    for _ in range(200):
        link = {"children": above["children"]}
        above["children"] = [builder.add("nodes", link)]


def growing(builder, document):
    """Scales whose product overflows only at the last node, where nothing is placed by it."""
    for link in range(35):
        builder.add("nodes", {"scale": [9e8] * 3, "children": [25 + link] * (link < 34)})


def crowd(builder, document):
    """One mesh of 30,000 vertices, shown by 1,000 nodes."""
    attributes = {"POSITION": builder.accessor(np.ones((30_000, 3)), "u1")}
    document["meshes"][0]["primitives"] = [{"attributes": attributes}]
    copies = [builder.add("nodes", {"mesh": 0, "skin": 0}) for _ in range(1000)]
    document["scenes"][0]["nodes"] += copies


def unstored_faces(builder, document):
    faces = builder.add("accessors", {"componentType": 5125, "type": "SCALAR", "count": 3_999_999})
    document["meshes"][0]["primitives"][0]["indices"] = faces
    document["meshes"][0]["primitives"] *= 100


def packed_fbx():
    """Binary FBX with a curve of 2**28 key times, in a few compressed bytes."""

    def node(at, name, properties=(), inner=lambda at: b""):
        joined = b"".join(properties)
        children = inner(start := at + 13 + len(name) + len(joined))
        sizes = start + len(children), len(properties), len(joined), len(name)
        return struct.pack("<IIIB", *sizes) + name + joined + children

    zeros = zlib.compress(bytes(1000))
    times = b"l" + struct.pack("<III", 2**28, 1, len(zeros)) + zeros

    def curve(at):
        return node(at, b"AnimationCurve", (), lambda at: node(at, b"KeyTime", [times]) + bytes(13))

    head = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
    return head + node(27, b"Objects", (), lambda at: curve(at) + bytes(13)) + bytes(13)


TOO_LONG = "The limits are 100,000 frames and 1,200 s. Split it up"
CASES = {
    "sound.gltf": (gltf, "read 3 frames"),
    # A number is a file of that many MiB, which takes no room on the disk.
    "bytes.bvh": (129, "limit of 128 MiB"),
    "bytes.anim": (129, "limit of 128 MiB"),
    "bytes.glb": (513, "limit of 512 MiB"),
    "bytes.fbx": (513, "limit of 512 MiB"),
    "bytes.json": (33, "limit of 32 MiB"),
    "mapped.bvh": (bvh, "limit of 1 MiB"),
    "frame count.bvh": (lambda: bvh("Frames: 3", f"Frames: {10**30}"), "read 3 frames"),
    "frame rate.bvh": (lambda: bvh("0.033333", "0.0001", 421), "read 11 frames"),
    "duration.bvh": (lambda: one_channel(400, 4), TOO_LONG),
    "frames.bvh": (lambda: one_channel(10_000_000, 0.01), TOO_LONG),
    "poses.bvh": (lambda: one_channel(20_000, 0.01, 1000), "frames times joints"),
    "nodes.bvh": (lambda: one_channel(1, 1, 100_000), "over 10,000 nodes"),
    "depth.bvh": (lambda: "ROOT a {" * 9000 + "}" * 9000, "more than 256 deep"),
    "channels.bvh": (lambda: bvh("Xposition", "Xposition " * 300_000), "limit of 9"),
    "hierarchy.bvh": (lambda: "ROOT a {" + " " * 2**22, "limit for a HIERARCHY"),
    "spaces.bvh": (lambda: bvh("Frames: 3", "Frames" + " " * 10**6 + "3 3"), "no .Frame Time"),
    "duration.anim": (lambda: anim(r"time: 0.06\d+", "time: 1e8"), TOO_LONG),
    "frame rate.anim": (lambda: anim("Rate: 30", "Rate: 999"), "read 17 frames"),
    "curves.anim": (
        lambda: anim("m_PositionCurves:", r"\g<0>" + "\n  - " * 10**5),
        "20,000 curves",
    ),
    "depth.anim": (lambda: anim("path: hips\n", "path: " + "a/" * 10**6 + "\n"), "256 deep"),
    "duration.gltf": (lambda: gltf(keys([0, 1e8])), TOO_LONG),
    "late start.gltf": (lambda: gltf(keys([1e8])), TOO_LONG),
    "frame rate.gltf": (lambda: gltf(keys(np.arange(501) / 5000)), "read 25 frames"),
    "poses.gltf": (lambda: gltf(keys([0, 1000], curves=1000)), "frames times joints"),
    "carried poses.gltf": (
        lambda: gltf(keys([*np.arange(60) / 60, 1000]), long_spine),
        "frames times joints",
    ),
    "keys.gltf": (lambda: gltf(keys(count=10**12)), "100,000 keys in a curve"),
    "shared keys.gltf": (lambda: gltf(keys(count=10**5, curves=1000)), "30,000,000 in all"),
    "unstored keys.gltf": (lambda: gltf(keys(count=10**5, curves=300)), "do not rise"),
    "sparse keys.gltf": (lambda: gltf(keys(count=10**5, curves=300, sparse=True)), "do not rise"),
    "stride.gltf": (lambda: gltf(every("bufferViews", byteStride=2**62)), "past the end"),
    "nodes.gltf": (lambda: gltf(more("nodes", [{}] * 10_000)), "over 10,000 nodes"),
    "loop.gltf": (lambda: gltf(more("nodes", [{"children": [24]}])), "form a loop"),
    "lattice.gltf": (lambda: gltf(every("nodes", children=[1, 2])), "two parents"),
    "animations.gltf": (lambda: gltf(more("animations", [{}] * 5000)), "over 5,000 animations"),
    "nesting.gltf": (lambda: gltf()[:-1] + ',"a":' + "[" * 900 + "]" * 900 + "}", "over 64 deep"),
    "recursion.gltf": (lambda: "[" * 10**6, "over 64 deep"),
    "values.gltf": (lambda: "[" + "[]," * 5_000_001, "10,000,000 values"),
    "scales.gltf": (lambda: gltf(growing), "absurdly large"),
    "instances.gltf": (lambda: gltf(crowd), "read 3 frames, with 1024 nodes"),
    "unstored faces.gltf": (lambda: gltf(unstored_faces), "read 3 frames"),
    "one image often.gltf": (lambda: gltf(more("images", [{"uri": "2.png"}] * 999)), "MiB in all"),
    "huge image.gltf": (lambda: gltf(more("images", [{"uri": "513.png"}])), "MiB in all"),
    "chunk.glb": (lambda: b"glTF" + struct.pack("<III4s", 2, 99, 2**32 - 1, b"JSON"), "cut short"),
    "duration.fbx": (
        lambda: re.sub(r'("LocalStop".*,)\d+', rf"\g<1>{10**18}", brief(fbx_text)),
        TOO_LONG,
    ),
    "array.fbx": (packed_fbx, "cannot be read as FBX"),
}


def test_each_claim_is_refused_or_costs_nothing(tmp_path):
    cases = dict(sweep(CASES.items(), 12))
    beside = {"mapped.rig.json": 2, "2.png": 2, "513.png": 513}
    for name, content in (beside | {name: make for name, (make, _) in cases.items()}).items():
        with (tmp_path / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content * 2**20)
            else:
                file.write(made if isinstance(made := content(), bytes) else made.encode())
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", CAPPED, *(tmp_path / name for name in cases)],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    said = dict(map(json.loads, done.stdout.splitlines()))
    assert (done.returncode, done.stderr) == (0, ""), f"after {list(said)[-1:]}"
    assert {n: said[n] for n, (_, wanted) in cases.items() if not re.search(wanted, said[n])} == {}
