import argparse
import json
from pathlib import Path

from ..motion import KinesicError
from ..motion.body.bones import BODY_BONES, BONES
from ..motion.disk import to_utf8, write_whole
from ..motion.errors import quote
from ..motion.files.kinds import MAPPING_ENDING
from ..motion.files.readers import open_source
from ..motion.files.rigged import RiggedFile, read_rigged
from ..motion.rigs.faces.abilities import lacks
from ..motion.rigs.faces.face import Face
from ..motion.rigs.summary import as_mapping, summarise, summarise_face
from ..terminal.options import add_json
from .batch import Report, show

_FOUND_BY = {
    "table": "from the file's own table",
    "names": "by their names",
    "shape": "by the skeleton's shape",
    "mapping": "from the mapping",
}
_MOST_NAMED = 24
_REST = {"T": "a T-pose", "A": "an A-pose", "none": "none; a T-pose is made from the motion"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="GLB, glTF, VRM, VRMA, FBX or BVH")
    parser.add_argument(
        "--mapping", metavar="FILE", help=f"overrides (default: FILE's name with {MAPPING_ENDING})"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="write the mapping here, to edit")
    parser.add_argument("--nodes", action="store_true", help="list the file's whole node tree")
    add_json(parser)
    parser.epilog = (
        f"Every command reads hero{MAPPING_ENDING} if it is beside hero.glb. It needs only what is "
        'to change: {"bones": {"leftHand": "Bone.017", "jaw": null}, "up": "+z", "forward": "-y", '
        '"unit": 0.01, "face": {"jawOpen": "Key 1"}}. A node is given by its name or its index.'
    )


def run(options: argparse.Namespace) -> int:
    if options.output and Path(options.output).suffix.lower() != ".json":
        raise KinesicError(f"A mapping is JSON. End {options.output} in {MAPPING_ENDING}.")
    try:
        if options.nodes:
            return _list_nodes(options)
        character = read_rigged(options.file, options.mapping)
    except KinesicError as error:
        if not options.json:
            raise
        print(json.dumps({"file": options.file, "error": str(error)}))
        return 1
    format = character.source.format
    identity = {"file": options.file, "format": format}
    report = _report(character)
    if options.output:
        mapping = as_mapping(character.bone_map, character.overrides, character.face)
        text = to_utf8(json.dumps(mapping, indent=2, ensure_ascii=False))
        report.lines.append(f"Wrote {write_whole(options.output, text)}")
    show(options, identity, f"{options.file} ({format})", report)
    return 0


def _report(character: RiggedFile) -> Report:
    source, bone_map = character.source, character.bone_map
    found = summarise(bone_map)
    notes = [*source.notes, *bone_map.notes]
    lines = [
        f"Up is {found['up']}, it faces {found['forward']}, and a unit is {found['unit']:g} m, so "
        f"it is about {found['height']:g} m tall.",
        f"Rest pose: {_REST.get(bone_map.rest_pose, bone_map.rest_pose)}.",
        *(f"  {bone:<24}{bone_map.skeleton.label(node)}" for bone, node in bone_map.bones.items()),
    ]
    if missing := found["missing"]:
        body = [bone for bone in missing if bone in BONES[:BODY_BONES]]
        small = [f"{count} of the face and fingers"] if (count := len(missing) - len(body)) else []
        lines.append(f"Lacks: {', '.join(body + small)}.")
    lines += _face_lines(character.face)
    if source.animations:
        names = (quote(name or number) for number, name in enumerate(source.animations, 1))
        lines.append(f"Animations: {', '.join(names)}.")
    mapped = ", with the mapping's changes" * bool(
        character.overrides.bones and found["found_by"] != "mapping"
    )
    headline = f"{len(bone_map.bones)} bones, found {_FOUND_BY[bone_map.found_by]}{mapped}"
    return Report(
        found
        | {"face": summarise_face(character.face), "animations": source.animations, "notes": notes},
        headline,
        lines + notes,
    )


def _face_lines(face: Face) -> list[str]:
    found, ways = summarise_face(face), {}
    for ability, kind in found["can"].items():
        ways.setdefault(kind, []).append(ability)
    can = "; ".join(f"{', '.join(each)} by {kind}" for kind, each in ways.items() if kind)
    lines = [f"Face: it can {can}." if can else "Face: none."]
    for curve, row in face.own.items():
        shown = (quote(name) + f" x{weight:g}" * (weight != 1) for name, weight in row.items())
        lines.append(f"  {curve:<24}{' + '.join(shown) or 'none'}")
    if mixed := [curve for curve in face.table if curve not in face.own]:
        lines.append(f"Mixed from those: {', '.join(mixed)}.")
    if face and (lacking := lacks(face)):
        lines.append(f"The face {lacking}.")
    if unused := found["unused"]:
        more = f", and {len(unused) - _MOST_NAMED} more" * (len(unused) > _MOST_NAMED)
        lines.append(f"Not used: {', '.join(map(quote, unused[:_MOST_NAMED]))}{more}.")
    return lines


def _list_nodes(options: argparse.Namespace) -> int:
    """List the tree without asking that it be a person's: it is what a mapping is written from."""
    skeleton = open_source(options.file).skeleton
    for node in sorted(skeleton.order, key=skeleton.lineage):
        name, parent = skeleton.names[node], int(skeleton.parents[node])
        if options.json:
            print(json.dumps({"node": node, "name": name, "parent": parent}))
        else:
            print(f"{node:>5}{'  ' * len(skeleton.lineage(node))}{quote(name, 200)}")
    return 0
