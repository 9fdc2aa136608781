// Where poses come from. A source has a `duration` in seconds, and `at(time)`, which gives a pose.
//
// A pose is `{rotations, root}`: each bone's xyzw turn relative to its parent, flat and in the
// skeleton's order (all identity is the T-pose), and the hips in the world, in metres.
// It may have `curves`: the face's shapes and visemes by name, of which an absent one is 0.
// It may have `scenery` too: the props and supports that are there, as `Scenery.at` gives them.

import { unpackAll } from "./unpack.js";

/** A whole clip. It holds its ends. */
export class ClipSource {
  /** `packed` is from `pack_clip`. */
  static async from(packed) {
    return new ClipSource(await unpackAll(packed), await Scenery.from(packed.scenery ?? [], packed.duration));
  }

  constructor({ duration, rotations, root, curveNames = [], curves }, scenery) {
    const frames = root.length / 3;
    const width = rotations.length / frames;
    Object.assign(this, { duration, scenery });
    this.poses = Array.from({ length: frames }, (_, frame) => ({
      rotations: rotations.subarray(frame * width, (frame + 1) * width),
      root: root.subarray(frame * 3, frame * 3 + 3),
      curves: Object.fromEntries(curveNames.map((name, index) => [name, curves[frame * curveNames.length + index]])),
    }));
  }

  at(time) {
    const last = this.poses.length - 1;
    const position = Math.min(Math.max(time / this.duration, 0), 1) * last;
    const before = Math.min(Math.floor(position), last - 1);
    return { ...mix(this.poses[before], this.poses[before + 1], position - before), scenery: this.scenery?.at(time) };
  }
}

/** A clip's props and supports. Each moves as a body of one bone would. */
export class Scenery {
  /** `packed` is from `pack_scenery`. */
  static async from(packed, duration) {
    return new Scenery(await Promise.all(packed.map(unpackAll)), duration);
  }

  constructor(pieces, duration) {
    this.duration = duration;
    this.pieces = pieces.map(({ rotations, root, present, triangles, paints, ...rest }) => ({
      solid: { ...rest, triangles: Uint32Array.from(triangles), paints: Uint32Array.from(paints) },
      path: new ClipSource({ duration, rotations, root }),
      present,
    }));
  }

  /** Return those that are there: each one's `solid`, its middle as `root`, and its one turn as `rotations`. */
  at(time) {
    const share = Math.min(Math.max(time / this.duration, 0), 1);
    return this.pieces
      .filter(({ present }) => present[Math.round(share * (present.length - 1))])
      .map(({ solid, path }) => ({ solid, ...path.at(time) }));
  }
}

/** Return the pose that is some `amount` of the way from one of a clip's to another. */
function mix(a, b, amount) {
  const rotations = new Float32Array(a.rotations.length);
  for (let i = 0; i < rotations.length; i += 4) {
    let dot = 0;
    for (let k = i; k < i + 4; k++) dot += a.rotations[k] * b.rotations[k];
    // q and -q are one rotation; the nearer of the two takes the short way round.
    const toward = dot < 0 ? -amount : amount;
    let squares = 0;
    for (let k = i; k < i + 4; k++) {
      rotations[k] = a.rotations[k] * (1 - amount) + b.rotations[k] * toward;
      squares += rotations[k] ** 2;
    }
    for (let k = i; k < i + 4; k++) rotations[k] /= Math.sqrt(squares);
  }
  const curves = {};
  for (const name in a.curves) curves[name] = a.curves[name] * (1 - amount) + b.curves[name] * amount;
  return { rotations, curves, root: a.root.map((value, axis) => value + (b.root[axis] - value) * amount) };
}
