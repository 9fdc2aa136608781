"""Faults to put into a sound clip, each with the finding that it must give."""

from dataclasses import dataclass

from kinesic.motion import parse

from .clips import anatomical, both, goal

SOUND = anatomical(3.0, spine__side_bend=[[0, 0], [1, 4], [2, -4], [3, 0]])


@dataclass(frozen=True)
class Fault:
    name: str
    changes: dict
    kind: str
    joint: str
    time: float = 1.2
    within: float = 0.05
    study_joints: tuple = ()


def seeded(fault):
    return parse(SOUND).patch(fault.changes)


def peaks(**tracks):
    """Each number becomes a smooth excursion that peaks at 1.2 s."""
    keys = {
        n: v if isinstance(v, list) else [[0.4, 0], [1.2, v], [2, 0]] for n, v in tracks.items()
    }
    return anatomical(3.0, **keys)


ERRORS = [
    Fault(
        "knee backward",
        peaks(left_knee__flexion=-40),
        "joint_limit",
        "left_knee",
        study_joints=("LeftKnee",),
    ),
    Fault(
        "elbow backward",
        peaks(right_elbow__flexion=-40),
        "joint_limit",
        "right_elbow",
        study_joints=("RightElbow",),
    ),
    Fault(
        "head turned", peaks(head__turn=150), "joint_limit", "head", study_joints=("Neck", "Head")
    ),
    Fault(
        "forearm through the chest",
        peaks(right_shoulder__rotation=-90, right_shoulder__flexion=10, right_elbow__flexion=125),
        "collision",
        "right_elbow",
        within=0.2,
        study_joints=("RightElbow",),
    ),
    Fault(
        "impossible speed",
        peaks(left_shoulder__flexion=[[1.2, 0], [1.22, 150]]),
        "speed",
        "left_shoulder",
    ),
    Fault("teleport", peaks(root__forward=[[1.2, 0], [1.22, 2]]), "speed", "pelvis"),
]
WARNINGS = [
    Fault("strained neck", peaks(head__turn=105), "joint_limit", "head"),
    Fault(
        "hand in the thigh",
        peaks(left_shoulder__abduction=-14),
        "collision",
        "left_elbow",
        within=0.3,
    ),
    Fault(
        "legs through each other",
        peaks(
            left_hip__abduction=-24,
            left_hip__flexion=[[0, 0], [0.3, 12], [2.2, 12], [2.6, 0]],
            left_knee__flexion=[[0, 0], [0.3, 45], [2.2, 45], [2.6, 0]],
        ),
        "collision",
        "left_hip",
        within=0.4,
    ),
    Fault("pop", peaks(right_elbow__flexion=[[1.2, 0], [1.22, 60]]), "pop", "right_elbow"),
    Fault("sunk", peaks(root__lift=-0.2), "floor", "left_ankle"),
    Fault(
        "floating",
        peaks(root__lift=[[0.3, 0], [1.2, 0.3], [2.4, 0.3], [3, 0]]),
        "floating",
        "pelvis",
    ),
    Fault("dragged", peaks(root__forward=[[0.7, 0], [1.7, 0.6]]), "foot_slide", "right_ankle"),
    Fault(
        "toppling",
        peaks(
            pelvis__bend=[[0, 0], [1.2, 25], [2.4, 25]],
            **both(ankle__dorsiflexion=[[0, 0], [1.2, 25], [2.4, 25]]),
        ),
        "balance",
        "pelvis",
        time=1.8,
        within=0.7,
    ),
    Fault(
        "seam", peaks(head__turn=[[0, 0], [3, 30]]) | {"loop": True}, "loop_seam", "head", time=3
    ),
    Fault(
        "out of reach",
        {"goals": [goal("left_hand", 1.2, 1.2, point=[0.2, 1.4, 1.0])]},
        "unreachable",
        "left_wrist",
    ),
]
