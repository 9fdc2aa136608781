// An actor's frames, sampled at any time. Whatever comes late is eased into, so nothing jumps.

import { clamp, mixTurns, multiplyTurns, smoothstep } from "./numbers.js";

const FPS = 30;
const MEMORY = 3; // Seconds, as the clock may be set back.
// The seconds of an ease: at least, for each metre and each radian of the gap, and at most.
const EASE = 0.2, A_METRE = 1, A_RADIAN = 0.2, LONGEST_EASE = 2;
const FACE_EASE = 0.08; // The sound does not wait, so the mouth cannot.
const NO_TURN = [0, 0, 0, 1];

export class Track {
  /** Each is `{time, pose}`, in order. */
  #keys = [];
  #gap;

  /** The time of the last frame. */
  get end() {
    return this.#keys.at(-1)?.time ?? -Infinity;
  }

  /** Replace everything from the frame `first` on. `now` is the time that is being shown. */
  add(first, poses, now) {
    const start = first / FPS;
    const shown = Math.min(start - 1 / FPS, this.end) < now && this.at(now);
    const kept = this.#keys.filter(({ time }) => time < start);
    const forgotten = Math.max(kept.findLastIndex(({ time }) => time < now - MEMORY), 0);
    this.#keys = [...kept.slice(forgotten), ...poses.map((pose, index) => ({ time: (first + index) / FPS, pose }))];
    if (shown && this.#keys.length) this.#gap = gapBetween(shown, this.#planned(now), now);
  }

  /** Go straight to the frames, if it is easing into them from more than some metres away. */
  skipEaseBeyond(metres) {
    if (this.#gap && Math.hypot(...this.#gap.root) > metres) this.#gap = undefined;
  }

  /** Drop all frames, and hold the pose of the time `now` until there are new ones. */
  hold(now) {
    const pose = this.at(now);
    [this.#keys, this.#gap] = [pose ? [{ time: -Infinity, pose }] : [], undefined];
  }

  /** Return `{root, rotations, curves}`, unless no frame has come yet. */
  at(time) {
    if (!this.#keys.length) return undefined;
    const pose = this.#planned(time), gap = this.#gap;
    if (!gap || time >= gap.start + gap.duration) return pose;
    const [body, face] = [gap.duration, FACE_EASE].map((duration) => 1 - smoothstep((time - gap.start) / duration));
    return {
      root: pose.root.map((value, axis) => value + body * gap.root[axis]),
      rotations: pose.rotations.map((turn, bone) => multiplyTurns(mixTurns(NO_TURN, gap.rotations[bone], body), turn)),
      curves: mapCurves(pose.curves, (value, name) => clamp(value + face * (gap.curves[name] ?? 0), 0, 1)),
    };
  }

  #planned(time) {
    const index = this.#keys.findLastIndex((key) => key.time <= time);
    const before = this.#keys[index], after = this.#keys[index + 1];
    // Where frames are missing, as after an actor was hidden, the earlier one is out of date.
    if (!before || !after || after.time - before.time > 1.5 / FPS) return (after ?? before).pose;
    const share = (time - before.time) / (after.time - before.time), [from, to] = [before.pose, after.pose];
    return {
      root: from.root.map((value, axis) => value + share * (to.root[axis] - value)),
      rotations: from.rotations.map((turn, bone) => mixTurns(turn, to.rotations[bone], share)),
      curves: mapCurves(from.curves, (value, name) => value + share * ((to.curves[name] ?? 0) - value)),
    };
  }
}

function gapBetween(shown, planned, start) {
  const root = shown.root.map((value, axis) => value - planned.root[axis]);
  const rotations = planned.rotations.map(([x, y, z, w], bone) => multiplyTurns(shown.rotations[bone], [-x, -y, -z, w]));
  const widest = 2 * Math.acos(Math.min(1, ...rotations.map(([, , , w]) => Math.abs(w))));
  const duration = Math.min(EASE + A_METRE * Math.hypot(...root) + A_RADIAN * widest, LONGEST_EASE);
  const curves = mapCurves(planned.curves, (value, name) => (shown.curves[name] ?? 0) - value);
  return { root, rotations, curves, start, duration };
}

function mapCurves(curves, change) {
  return Object.fromEntries(Object.entries(curves).map(([name, value]) => [name, change(value, name)]));
}
