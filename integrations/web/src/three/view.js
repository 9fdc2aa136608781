// How much detail each actor is worth, from where a camera is and what it sees.

import { Frustum, Matrix4, Sphere, Vector3 } from "three";
import { seconds } from "../numbers.js";
import { inSpace, worldOf } from "./space.js";

// In metres. The two distances differ, so that one who stands at the edge does not flicker.
const FAR = 15, NEAR = 13;
const AROUND = 2.5; // From the hips, so that its frames come before it is in the picture.
const PATIENCE = 2; // Seconds out of view before it is hidden.

export class View {
  #camera;
  #space;
  #frustum = new Frustum();
  #eye;
  /** When each actor last had to be shown. */
  #needed = new WeakMap();

  constructor(camera, space) {
    if (!camera.isCamera) throw new TypeError("Give the Camera that the game draws with, as camera.");
    [this.#camera, this.#space] = [camera, space];
  }

  /** Take the camera as it is now. */
  update() {
    const camera = this.#camera, toCamera = worldOf(camera).invert().multiply(worldOf(this.#space));
    const projection = new Matrix4().multiplyMatrices(camera.projectionMatrix, toCamera);
    this.#frustum.setFromProjectionMatrix(projection, camera.coordinateSystem, camera.reversedDepth);
    this.#eye = inSpace(camera, this.#space).position;
  }

  detailOf(actor) {
    const place = new Vector3().fromArray(actor.legs === "game" ? actor.body.stance().place : actor.pose.root);
    // With no frames, nothing would tell that it has walked into view.
    const mayWalk = actor.legs === "own" && actor.busy;
    if (mayWalk || !this.#needed.has(actor) || this.#frustum.intersectsSphere(new Sphere(place, AROUND))) this.#needed.set(actor, seconds());
    if (seconds() > this.#needed.get(actor) + PATIENCE) return "hidden";
    return place.distanceTo(this.#eye) > (actor.detail === "full" ? FAR : NEAR) ? "far" : "full";
  }
}
