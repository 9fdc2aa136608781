// Between the game's scene graph and the scene's space, which is that of the Object3D `space`, or the world's.

import { Matrix4, Quaternion, Vector3 } from "three";

const UP = new Vector3(0, 1, 0);

/** Return an object's `position`, `quaternion` and `scale` in the scene's space. */
export function inSpace(object, space) {
  const found = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };
  worldOf(space).invert().multiply(worldOf(object)).decompose(found.position, found.quaternion, found.scale);
  return found;
}

/** Undo `inSpace`, whatever the object's parent is. */
export function putInSpace(object, space, { position, quaternion, scale }) {
  const local = worldOf(object.parent).invert().multiply(worldOf(space)).multiply(new Matrix4().compose(position, quaternion, scale));
  local.decompose(object.position, object.quaternion, object.scale);
  object.matrix.copy(local);
}

/** Return the degrees to the left of +Z by which a rotation turns about the vertical. */
export function facingOf({ y, w }) {
  return (360 / Math.PI) * (w < 0 ? Math.atan2(-y, -w) : Math.atan2(y, w));
}

export function turnTo(facing) {
  return new Quaternion().setFromAxisAngle(UP, (facing * Math.PI) / 180);
}

export function worldOf(object) {
  object?.updateWorldMatrix(true, false);
  return object ? object.matrixWorld.clone() : new Matrix4();
}
