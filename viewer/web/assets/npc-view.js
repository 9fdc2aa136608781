// The chat page's two pictures of its actor: in its room, and from close by.

import { freshPicture } from "./lens.js";
import { portraitCamera } from "./npc-portrait.js";
import { drawRoom } from "./npc-room.js";
import { Orbit } from "./orbit.js";
import { poseBones } from "./skin.js";

class RoomOrbit extends Orbit {
  reset() {
    Object.assign(this, { yaw: -0.25, pitch: 0.14, zoom: 0.9 });
  }
}

export class ActorView {
  orbit = new RoomOrbit();
  /** Each bone's place by name, as it was last drawn. */
  joints;
  #canvases;
  #shown;
  #drawn;

  constructor(room, portrait) {
    this.#canvases = { room, portrait };
    this.orbit.attach(room);
  }

  get figure() {
    return this.#shown?.figure;
  }

  /** From now on, draw an actor as a figure of npc-figures.js. `bones` are the scene's. */
  show(actor, bones, figure) {
    if (figure !== this.figure) this.figure?.dispose();
    const rest = new Float32Array(3 * bones.length);
    bones.forEach(([, parent], bone) => {
      rest.set(actor.rig.offsets[bone].map((step, axis) => step + (rest[3 * parent + axis] ?? 0)), 3 * bone);
    });
    this.#shown = { actor, bones, figure, skeleton: { rest, parents: bones.map(([, parent]) => parent) } };
    this.#drawn = undefined;
  }

  /** Draw the actor, unless nothing has changed since the last `time`. */
  draw(time) {
    const { room, portrait } = this.#canvases, { yaw, pitch, zoom } = this.orbit;
    const state = [time, yaw, pitch, zoom, room.clientWidth, room.clientHeight].join();
    if (!this.#shown?.actor.pose || state === this.#drawn) return;
    this.#drawn = state;
    const { actor, bones, figure, skeleton } = this.#shown, { root, rotations } = actor.pose;
    const { joints, matrices } = poseBones(skeleton, { root, rotations: rotations.flat() });
    const byName = (table, width) => Object.fromEntries(bones.map(([name], bone) => [name, [...table.subarray(bone * width, (bone + 1) * width)]]));
    this.joints = byName(joints, 3);
    figure.pose(actor, matrices);
    paintOn(room, this.orbit.camera(root, this.joints.head), (...view) => drawRoom(...view, figure, this.joints));
    paintOn(portrait, portraitCamera(this.joints, byName(matrices, 12)), (...view) => figure.draw(...view));
  }
}

function paintOn(canvas, camera, draw) {
  const { pen, lens } = freshPicture(canvas, camera);
  if (pen) draw(pen, lens, camera);
}
