"""The twins' arithmetic, each for one element or one frame. Numba broadcasts it as NumPy would.

The reasons for each step are with the routine of the same name. All of this is one file, with no
import from the package, because Numba compiles a function anew only when its own file changes.
"""

import math
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numba import guvectorize, njit

Array: TypeAlias = Any
Vector: TypeAlias = Any
"""A tuple of three numbers, which Numba keeps in registers, or anything that begins with three."""
Quat: TypeAlias = Any
"""The same with four."""

_inner: Any = njit(cache=True, error_model="numpy")


def _kernel(layout: str) -> Callable[[Callable[..., None]], np.ufunc]:
    """Compile a function that fills its last arguments. `layout` is as for any NumPy gufunc.

    A length cannot be given as a number, so a kernel whose result has a length that none of its
    inputs has takes one more input, `_`, only for that.
    """
    inputs, outputs = (re.findall(r"\((.*?)\)", side) for side in layout.split("->"))
    arrays = [re.sub(r"\w+", ":", axes) for axes in inputs + [own or "n" for own in outputs]]
    signature = f"void({', '.join(f'f8[{axes}]' if axes else 'f8' for axes in arrays)})"
    compiler: Any = guvectorize([signature], layout, cache=True)
    return lambda function: compiler(function).ufunc


@_inner
def _put(out: Array, values: Vector | Quat) -> None:
    for index, value in enumerate(values):
        out[index] = value


@_inner
def _vector(a: Array) -> Vector:
    return a[0], a[1], a[2]


@_inner
def _quat(a: Array) -> Quat:
    return a[0], a[1], a[2], a[3]


@_inner
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_inner
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_inner
def _times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@_inner
def _plus(a: Vector, b: Vector, factor: float) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@_inner
def _unit(a: Vector) -> Vector:
    return _times(a, 1 / max(math.sqrt(_dot(a, a)), 1e-12))


@_inner
def _multiply(a: Quat, b: Quat) -> Quat:
    x, y, z = _plus(_plus(_cross(a, b), b, a[3]), a, b[3])
    return x, y, z, a[3] * b[3] - _dot(a, b)


@_inner
def _rotate(turn: Quat, vector: Vector) -> Vector:
    aside = _cross(turn, vector)
    return _plus(_plus(vector, aside, 2 * turn[3]), _cross(turn, aside), 2.0)


@_inner
def _about(axis: Vector, angle: float) -> Quat:
    size = max(math.sqrt(_dot(axis, axis)), 1e-300)
    x, y, z = _times(axis, math.sin(size * angle / 2) / size)
    return x, y, z, math.cos(size * angle / 2)


@_inner
def _arc(start: Vector, end: Vector) -> Quat:
    axis, cosine = _cross(start, end), _dot(start, end)
    size = max(math.sqrt(_dot(axis, axis) + cosine * cosine), 1e-24)
    axis, w = _times(axis, 1 / size), cosine / size + 1
    if w < 1e-9:
        x, y, z = abs(start[0]), abs(start[1]), abs(start[2])
        least = 0 if x <= min(y, z) else 1 if y <= z else 2
        axis = _cross(_unit(start), (1.0 * (least == 0), 1.0 * (least == 1), 1.0 * (least == 2)))
    size = math.sqrt(_dot(axis, axis) + w * w)
    return axis[0] / size, axis[1] / size, axis[2] / size, w / size


@_kernel("(n)->()")
def length(vector: Array, out: Array) -> None:
    total = 0.0
    for value in vector:
        total += value * value
    out[0] = math.sqrt(total)


@_kernel("(v),(v)->(v)")
def cross(a: Array, b: Array, out: Array) -> None:
    _put(out, _cross(_vector(a), _vector(b)))


@_kernel("(q),(q)->(q)")
def multiply(a: Array, b: Array, out: Array) -> None:
    _put(out, _multiply(_quat(a), _quat(b)))


@_kernel("(q),(v)->(v)")
def rotate(turn: Array, vector: Array, out: Array) -> None:
    _put(out, _rotate(_quat(turn), _vector(vector)))


@_kernel("(v),(),(q)->(q)")
def about(axis: Array, angle: float, _: Array, out: Array) -> None:
    _put(out, _about(_vector(axis), angle))


@_kernel("(v),(v),(q)->(q)")
def arc(start: Array, end: Array, _: Array, out: Array) -> None:
    _put(out, _arc(_vector(start), _vector(end)))


@_kernel("(q),(q)->()")
def angle_between(a: Array, b: Array, out: Array) -> None:
    apart = together = 0.0
    for index in range(4):
        apart += (a[index] - b[index]) ** 2
        together += (a[index] + b[index]) ** 2
    out[0] = 4 * math.atan(math.sqrt(min(apart, together) / max(apart, together, 1e-30)))


@_kernel("(),(),()->()")
def rise(value: float, start: float, end: float, out: Array) -> None:
    t = min(max((value - start) / (end - start), 0.0), 1.0)
    out[0] = t * t * (3 - 2 * t)


@_kernel("(n),()->(n)")
def envelope(values: Array, frames: float, out: Array) -> None:
    out[:] = values
    for step in range(-int(frames), int(frames) + 1):
        t = 1 - abs(step) / max(frames, 1.0)
        for frame in range(len(values)):
            there = values[min(max(frame + step, 0), len(values) - 1)]
            out[frame] = max(out[frame], t * t * (3 - 2 * t) * there)


@_kernel("(n,d),()->(n,d)")
def smooth(values: Array, frames: float, out: Array) -> None:
    out[:], total, reach = 0.0, 0.0, math.ceil(3 * frames)
    for step in range(-reach, reach + 1):
        weight = math.exp(-0.5 * (step / frames) ** 2)
        total += weight
        for frame in range(len(values)):
            there = min(max(frame + step, 0), len(values) - 1)
            for column in range(values.shape[1]):
                out[frame, column] += weight * values[there, column]
    out /= total


@_inner
def _slope(times: Array, keys: Array, into: int, out: int) -> float:
    """Return the slope between two steps, each given by its first key."""
    span_in, span_out = times[into + 1] - times[into], times[out + 1] - times[out]
    before, after = (keys[into + 1] - keys[into]) / span_in, (keys[out + 1] - keys[out]) / span_out
    if before * after <= 0:
        return 0.0
    weight_in, weight_out = span_in + 2 * span_out, 2 * span_in + span_out
    return (weight_in + weight_out) * before * after / (weight_in * after + weight_out * before)


@_kernel("(k),(k,d),(),(),(),(n)->(n,d)")
def flow(
    all_times: Array, all_keys: Array, first: int, stop: int, loop: bool, times: Array, out: Array
) -> None:
    at = all_times[int(first) : int(stop)]
    slopes, last = np.empty(len(at)), len(at) - 1
    for column in range(all_keys.shape[1]):
        keys, i = all_keys[int(first) : int(stop), column], 0
        slopes[0] = slopes[last] = _slope(at, keys, last - 1, 0) if loop else 0.0
        for key in range(1, last):
            slopes[key] = _slope(at, keys, key - 1, key)
        for frame, time in enumerate(times):
            if not at[i] <= time < at[i + 1]:
                i = np.searchsorted(at[1:last], time, side="right")
            span, gain = at[i + 1] - at[i], keys[i + 1] - keys[i]
            start, end = slopes[i] * span, slopes[i + 1] * span
            t, cube = min(max((time - at[i]) / span, 0.0), 1.0), start + end - 2 * gain
            out[frame, column] = keys[i] + t * (start + t * (gain - start - cube + t * cube))


@_kernel("(n,v),(n,v),(n),(n),()->(v)")
def lowest_step(
    points: Array, later: Array, heights: Array, later_heights: Array, softness: float, out: Array
) -> None:
    least, total, step = math.inf, 0.0, (0.0, 0.0, 0.0)
    for index in range(len(points)):
        least = min(least, heights[index] + later_heights[index])
    for index in range(len(points)):
        weight = math.exp((least - heights[index] - later_heights[index]) / (2 * softness))
        step = _plus(step, _plus(later[index], points[index], -1.0), weight)
        total += weight
    _put(out, (step[0] / total, 0.0, step[2] / total))


@_kernel("(b),(b,v),(b,q),(v)->(b,v),(b,q)")
def pose_tree(
    parents: Array, offsets: Array, local: Array, root: Array, positions: Array, world: Array
) -> None:
    _put(positions[0], _vector(root))
    _put(world[0], _quat(local[0]))
    for bone in range(1, len(parents)):
        place, turn = _vector(positions[int(parents[bone])]), _quat(world[int(parents[bone])])
        _put(positions[bone], _plus(place, _rotate(turn, _vector(offsets[bone])), 1.0))
        _put(world[bone], _multiply(turn, _quat(local[bone])))


@_kernel("(q),(q),(v),(v),(v),(v),()->(q),(q)")
def reach(
    upper: Quat,
    lower: Quat,
    bone: Vector,
    effector: Vector,
    hinge: Vector,
    target: Vector,
    most_bend: float,
    new_upper: Array,
    new_lower: Array,
) -> None:
    upper, lower, bone, effector = _quat(upper), _quat(lower), _vector(bone), _vector(effector)
    hinge, target = _vector(hinge), _vector(target)
    ahead = _plus(bone, hinge, -_dot(bone, hinge))
    aside, limb, straight_on = _cross(hinge, ahead), _rotate(lower, effector), _rotate(lower, bone)
    x, y, both = _dot(ahead, limb), _dot(aside, limb), _plus(bone, limb, 1.0)
    overlap = (_dot(target, target) - _dot(both, both)) / 2 + x
    wanted = math.acos(min(max(overlap / max(math.sqrt(x * x + y * y), 1e-12), -1.0), 1.0))

    flexion = math.atan2(_dot(aside, straight_on), _dot(ahead, straight_on))
    least, most = min(-flexion, 0.0), max(most_bend - flexion, 0.0)
    lower = _multiply(_about(hinge, min(max(wanted - math.atan2(y, x), least), most)), lower)
    reached = _rotate(upper, _plus(bone, _rotate(lower, effector), 1.0))
    _put(new_upper, _multiply(_arc(reached, target), upper))
    _put(new_lower, lower)


@_kernel("(q),(v),(v),(v)->(q)")
def swivel(upper: Quat, hinge: Vector, target: Vector, pole: Vector, out: Array) -> None:
    upper, line, pole = _quat(upper), _unit(_vector(target)), _vector(pole)
    axis = _rotate(upper, _vector(hinge))
    sine = _dot(axis, line) * _dot(pole, line) - _dot(axis, pole)
    cosine = _dot(_cross(line, axis), pole) + 0.0  # -0.0 would give half a turn.
    _put(out, _multiply(_about(line, math.atan2(sine, cosine)), upper))


@_kernel("(q),(v,v),()->(v)")
def split(turn: Quat, axes: Array, half_radians: float, out: Array) -> None:
    across = complex(_dot(turn, axes[0]), _dot(turn, axes[1]))
    along = complex(turn[3] + 1e-100, _dot(turn, axes[2]) * math.copysign(1.0, half_radians))
    sine = math.sqrt(across.real**2 + across.imag**2)
    cosine = math.sqrt(along.real**2 + along.imag**2)
    swing = across * along * (math.atan2(sine, cosine) / max(sine * cosine, 1e-200) * 360 / math.pi)
    _put(out, (swing.real, swing.imag, math.atan(along.imag / along.real) / half_radians))


@_kernel("(v),(v,v),(),(q)->(q)")
def join(angles: Array, axes: Array, half_radians: float, _: Array, out: Array) -> None:
    degrees, twist = math.sqrt(angles[0] ** 2 + angles[1] ** 2) + 1e-100, angles[2] * half_radians
    across, along = math.sin(degrees * math.pi / 360) / degrees, math.cos(degrees * math.pi / 360)
    sine, cosine = math.sin(twist), math.cos(twist)
    axis = _times(axes[0], across * (angles[0] * cosine + angles[1] * sine))
    axis = _plus(axis, axes[1], across * (angles[1] * cosine - angles[0] * sine))
    _put(out, _plus(axis, axes[2], along * sine * math.copysign(1.0, half_radians)))
    out[3] = along * cosine


@_kernel("(b,v),(b,q),(s),(s,v),(s,v),(p,v)->(s,p)")
def depths(
    positions: Array,
    world: Array,
    bones: Array,
    centres: Array,
    radii: Array,
    points: Array,
    out: Array,
) -> None:
    for solid in range(len(bones)):
        turn, (a, b, c) = _quat(world[int(bones[solid])]), _vector(radii[solid])
        centre = _plus(positions[int(bones[solid])], _rotate(turn, _vector(centres[solid])), 1.0)
        axes = (1 / a, 0.0, 0.0), (0.0, 1 / b, 0.0), (0.0, 0.0, 1 / c)
        left, up, forward = _rotate(turn, axes[0]), _rotate(turn, axes[1]), _rotate(turn, axes[2])
        weights = 1 / (a * a), 1 / (b * b), 1 / (c * c)
        for index in range(len(points)):
            way = _plus(_vector(points[index]), centre, -1.0)
            x, y, z = _dot(left, way) ** 2, _dot(up, way) ** 2, _dot(forward, way) ** 2
            size, slope = math.sqrt(x + y + z), math.sqrt(_dot((x, y, z), weights))
            out[solid, index] = min((1 - size) * max(size, 1e-9) / max(slope, 1e-8), a, b, c)
