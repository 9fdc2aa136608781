"""How the plausibility checks and `repair` do on real clips.

python benchmarks/plausibility.py DATA_FOLDER
"""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kinesic.evals.suites import load_suite
from kinesic.motion import Document, load, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES, BONE
from kinesic.motion.body.joints import JOINT_OF
from kinesic.motion.repair import repair


def share(label: str, outcomes: Iterable[bool]) -> None:
    listed = list(outcomes)
    print(f"{label}: {sum(listed)} of {len(listed)} ({100 * np.mean(listed):.1f}%)")


def limb(bone: int) -> str:
    chain = JOINT_OF[bone].chain
    return "legs" if bone == 0 or chain.endswith("leg") else chain


def moved_limbs(before: Document, after: Document) -> set[str]:
    old, new = before.draft.pose, after.draft.pose
    turned = np.degrees(rot.angle_between(old.rotations, new.sample(old.times)[0])).max(axis=0)
    return {limb(bone) for bone in range(BODY_BONES) if turned[bone] > 0.5}


def main(data: Path) -> None:
    paths = sorted((data / "professional").glob("*.json"))
    for label, half in (("that set the limits", paths[::2]), ("held out", paths[1::2])):
        clips = [clip for clip in map(load, half) if clip.data["keyframes"]]
        share(f"professional clips {label}, plausible", (score(c).plausible for c in clips))

    rows = list(csv.DictReader((data / "study" / "scores.csv").read_text("utf-8").splitlines()))
    expect = {t.id: t.expect for name in ("study", "repeats") for t in load_suite(name).tasks}
    before, after, advised, contained, kept, kept_if_told = [], [], [], [], [], []
    for row in rows:
        source = load(data / "study" / row["file"], row["format"])
        expectations = expect[row["task"]]
        judged, result = score(source, expectations), repair(source)
        faulty = {limb(BONE[finding.bone]) for finding in judged.findings if finding.bone}
        before.append(judged.plausible)
        after.append(result.score.plausible)
        advised.append(result.rewrite_advised)
        contained.append(moved_limbs(source, result.document) <= faulty)
        met = [verdict.expectation for verdict in judged.verdicts if verdict.met]
        if met:
            kept.append(bool(score(result.document, met).intent_met))
            kept_if_told.append(kept[-1] or bool(repair(source, met).score.intent_met))
    share("GPT-4's clips, plausible", before)
    share("after repair, plausible", after)
    share("after repair, plausible and not to be written again", np.array(after) > advised)
    share("after repair, advised to write again", advised)
    share("only limbs with a finding moved", contained)
    share("met expectations still hold, if repair is given them", kept_if_told)
    share("met expectations still hold, if it is not", kept)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
