"""From the anatomical channels' values to bone rotations, and back."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, Floats, Mask, Quats, cross
from ..curves import smoothstep
from .bones import BODY_BONES, BONE, BONES, PARENTS, SIDES
from .channels import ANGLES, CHANNELS, COLUMN, GROUP_OF
from .hands import HAND_BONES, HANDS, measure_hands, with_fingers
from .joints import AXES, FROM_T_POSE, JOINT_OF, JOINTS, SwingTwist

_CLAVICLES, _ARMS, _FOREARMS, _HANDS = (
    [BONE[side + bone] for side in SIDES] for bone in ("Shoulder", "UpperArm", "LowerArm", "Hand")
)
_HAND_COLUMNS = [COLUMN[name] for name in HANDS]
_SINGLES, _GROUPS = ([COLUMN[name] for name in names] for names in (GROUP_OF, GROUP_OF.values()))
_TO_HANDS = np.array([[c in (name, GROUP_OF.get(name)) for name in HANDS] for c in CHANNELS], float)
_FINGER_BONES = HAND_BONES | {
    group: [bone for name in GROUP_OF if GROUP_OF[name] == group for bone in HAND_BONES[name]]
    for group in GROUP_OF.values()
}

# The shoulder's channels start from a hanging arm, where its axes are those of the hip.
_FROM_STANDING = SwingTwist.along(AXES | {"shoulder": AXES["hip"]})
_HANGING = rot.about(FORWARD, np.radians([-90.0, 90.0]))

# A relaxed arm clears the thigh and is a little bent. That slack fades as the joint moves, so
# that 90 is a right angle.
_SLACK_BONES = np.array(_ARMS + _FOREARMS)
_SLACK = np.array([9j, 9j, 10, 10])
_SLACK_ENDS_AT = 35.0


def _spread() -> Floats:
    """Return each channel's share in each angle of each bone: (channels, bones * 3)."""
    shares = np.zeros((len(CHANNELS), BODY_BONES, 3))
    for joint in JOINTS.values():
        for axis, angle in enumerate(ANGLES[joint.kind]):
            if angle:
                shares[COLUMN[f"{joint.name}.{angle}"], joint.bones, axis] = joint.shares
    return shares.reshape(len(CHANNELS), -1)


_SPREAD = _spread()
_FEW = [0, *_CLAVICLES, *_ARMS, *_FOREARMS]
_SPREAD_OF_FEW = _SPREAD.reshape(len(CHANNELS), -1, 3)[:, _FEW].reshape(len(CHANNELS), -1)
_GATHER = (_SPREAD > 0).T.astype(float)


def pose(values: Floats) -> Quats:
    """Return local rotations for the channels' values: (frames, channels) -> (frames, bones, 4)."""
    angles = (values @ _SPREAD).reshape(-1, BODY_BONES, 3)
    angles[:, _SLACK_BONES] = _with_slack(angles[:, _SLACK_BONES])
    body = _FROM_STANDING.join(angles)
    from_chest = rot.multiply(body[:, _ARMS], _HANGING)
    body[:, _ARMS] = rot.multiply(rot.inverse(body[:, _CLAVICLES]), from_chest)
    return with_fingers(body, values @ _TO_HANDS)


def hips_and_arms(values: Floats) -> tuple[Quats, Floats]:
    """Return those parts of `pose` that do not turn in proportion to their channels.

    They are the hips' rotation (frames, 4), and both upper arms and then both forearms as
    `FROM_T_POSE` splits them: (frames, 4, 3).
    """
    angles = (values @ _SPREAD_OF_FEW).reshape(len(values), -1, 3)
    angles[:, 3:] = _with_slack(angles[:, 3:])
    turns = _FROM_STANDING.only(_FEW[:5]).join(angles[:, :5])
    arms = rot.multiply(rot.inverse(turns[:, 1:3]), rot.multiply(turns[:, 3:], _HANGING))
    angles[:, 3:5] = FROM_T_POSE.only(_ARMS).split(arms)
    return turns[:, 0], angles[:, 3:]


def measure(rotations: Quats) -> Floats:
    """Undo `pose` over a stretch of time: (frames, bones, 4) -> (frames, channels).

    What no channel can hold, such as a knee bent sideways, is left out. The root's are 0.
    """
    values = _measure_body(rotations)
    values[:, _HAND_COLUMNS] = measure_hands(rotations)
    together = values[:, _SINGLES].reshape(len(values), 2, -1).mean(axis=2).repeat(3, axis=1)
    values[:, _GROUPS] = together
    values[:, _SINGLES] -= together
    return values


def measure_angle(rotations: Quats, channel: str) -> Floats:
    """As `measure`, for one channel of a joint of the trunk or a limb: -> (frames,)."""
    name, _, angle = channel.partition(".")
    kind, bones = JOINTS[name].kind, list(JOINTS[name].bones)
    if kind == "shoulder" or (kind, angle) == ("elbow", "flexion"):
        return _measure_body(rotations)[:, COLUMN[channel]]
    if angle == "pronation":
        bones.append(BONE[JOINTS[name].side + "Hand"])
    angles = _FROM_STANDING.only(bones).split(rotations[:, bones], unwrap=True)
    return angles[..., ANGLES[kind].index(angle)].sum(axis=1)


def _measure_body(rotations: Quats) -> Floats:
    """As `measure`, with the fingers' channels left at 0."""
    body = rotations[:, :BODY_BONES].copy()
    from_chest = rot.multiply(body[:, _CLAVICLES], body[:, _ARMS])
    body[:, _ARMS] = rot.multiply(from_chest, rot.inverse(_HANGING))
    angles = _FROM_STANDING.split(body, unwrap=True)
    swings = with_slack = angles[:, _SLACK_BONES, 0] + 1j * angles[:, _SLACK_BONES, 1]
    for _ in range(8):
        swings = with_slack - _slack(swings)
    angles[:, _SLACK_BONES, 0], angles[:, _SLACK_BONES, 1] = np.real(swings), np.imag(swings)
    # Many rigs turn the palm at the wrist; in a body it is the forearm that turns.
    angles[:, _FOREARMS, 2] += angles[:, _HANDS, 2]
    return angles.reshape(len(angles), -1) @ _GATHER


def _with_slack(angles: Floats) -> Floats:
    """(frames, 4, 3): of both upper arms and then both forearms."""
    slack, eased = _slack(angles[..., 0] + 1j * angles[..., 1]), angles.copy()
    eased[..., 0] += np.real(slack)
    eased[..., 1] += np.imag(slack)
    return eased


def _slack(swings: np.ndarray) -> np.ndarray:
    """Each of these holds a bone's two swings as one complex number."""
    return _SLACK * np.maximum(0.0, 1 - np.abs(swings) / _SLACK_ENDS_AT)


def bones_moved_by(channels: Iterable[str]) -> Mask:
    """Return which bones the named channels turn: (bones,)."""
    moved, bones = np.zeros(len(BONES), dtype=bool), []
    for name in channels:
        joint = JOINTS.get(CHANNELS[name].joint)
        bones += joint.bones if joint else _FINGER_BONES.get(name, ())
    moved[bones] = True
    return moved


def channels_of(bone: int) -> list[str]:
    """Return the channels that turn a bone."""
    if bone not in JOINT_OF:
        return [name for name, bones in _FINGER_BONES.items() if bone in bones]
    joint = JOINT_OF[bone]
    return [f"{joint.name}.{angle}" for angle in ANGLES[joint.kind] if angle]


STANDING: Quats = pose(np.zeros((1, len(CHANNELS))))[0]
"""(bones, 4): every channel at 0."""
STANDING.flags.writeable = False


def fit(rotations: Quats) -> Floats:
    """Return the channels nearest to any motion: (frames, bones, 4) -> (frames, channels).

    Where `measure` drops what no channel holds, this makes up for it with the neighbouring ones.
    """
    rotations = _with_true_hinges(rotations)
    values = measure(rotations)
    for name in ("spine", "head"):
        # Each bone takes a fixed share, so seek the values at which the last one ends up right.
        bones = list(JOINTS[name].bones)
        columns = [COLUMN[channel] for channel in channels_of(bones[0])]
        shares, converter = np.array(JOINTS[name].shares)[:, None], _FROM_STANDING.only(bones)
        wanted = _end_angles(rotations[:, bones], bones)
        if np.abs(wanted).max() < 100:
            for _ in range(4):
                reached = _end_angles(converter.join(values[:, None, columns] * shares), bones)
                values[:, columns] += wanted - reached
    return values


def _end_angles(rotations: Quats, bones: list[int]) -> Floats:
    whole = reduce(rot.multiply, rotations.swapaxes(0, 1))
    return _FROM_STANDING.only(bones[:1]).split(whole[:, None])[:, 0]


def _with_true_hinges(rotations: Quats) -> Quats:
    """Turn each upper limb about its length until its elbow or knee bends only as a hinge does."""
    lower = [BONE[side + bone] for bone in ("LowerArm", "LowerLeg") for side in SIDES]
    upper, converter = PARENTS[lower], _FROM_STANDING.only(lower)
    flexion, sideways, _ = np.moveaxis(converter.split(rotations[:, lower]), -1, 0)
    # A straight limb has no plane of its own to turn into.
    turn = np.arctan2(sideways, np.maximum(flexion, 1e-9)) * smoothstep((flexion - 3) / 20)
    twist = rot.about(cross(converter.axes[:, 0], converter.axes[:, 1]), turn)
    rotations = rotations.copy()
    rotations[:, upper] = rot.multiply(rotations[:, upper], twist)
    rotations[:, lower] = rot.multiply(rot.inverse(twist), rotations[:, lower])
    return rotations
