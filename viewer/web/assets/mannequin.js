// The built-in renderer: the mannequin and its scenery, lit and outlined, with rings round its faults.

import { drawBodyShadow, drawFloor } from "./floor.js";
import { NEAREST, freshPicture } from "./lens.js";
import { rasterise } from "./raster.js";
import { drawFindings } from "./rings.js";
import { carry, deform, poseBones } from "./skin.js";
import { unpackAll } from "./unpack.js";

export const KEY_LIGHT = [-0.45, 0.6, 0.66]; // Right, up and toward the eye.
const MOST_SAMPLES = 1100; // Down the picture; more would cost frames and show little.
export const SEE_THROUGH = 0.45; // The opacity of a wall, a seat or a crate.

/** Return the mesh that renderers share. `packed` is from `pack_mannequin`. */
export async function loadMannequin(packed) {
  const mesh = await unpackAll(packed);
  for (const name of ["bones", "triangles", "paints", "shaped"]) mesh[name] = Uint32Array.from(mesh[name]);
  const shades = mesh.colours.flatMap((colour) =>
    Array.from({ length: 256 }, (_, light) => [...colour.map((c) => c * (0.25 + (0.87 * light) / 255)), 255]),
  );
  return { ...mesh, shades: new Uint32Array(Uint8ClampedArray.from(shades.flat()).buffer) };
}

export class MannequinRenderer {
  element = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });

  constructor(mesh) {
    this.mesh = mesh;
  }

  /** Return where a bone is in the world. */
  place(bone, pose) {
    return this.#joint(poseBones(this.mesh, pose).joints, bone);
  }

  #joint(joints, bone) {
    return joints.subarray(this.mesh.names.indexOf(bone) * 3).subarray(0, 3);
  }

  draw({ pose, camera, findings = [], singled }) {
    const { pen, lens } = freshPicture(this.element, camera);
    if (!pen) return;
    const { joints, matrices } = poseBones(this.mesh, pose);
    const place = (name) => this.#joint(joints, name);
    drawFloor(pen, lens, camera.target);
    drawBodyShadow(pen, lens, place);
    drawFigure(pen, lens, { ...this.mesh, ...deform(this.mesh, matrices, pose.curves) }, pose.scenery ?? []);
    drawFindings(pen, lens, place, findings, singled);
  }
}

/** Draw the body and its scenery, each hiding what is behind it unless it is `seeThrough`. */
export function drawFigure(pen, lens, body, scenery) {
  const shells = [body, ...scenery.map((piece) => ({ ...piece.solid, ...carry(piece) }))];
  const seen = shells.map((shell) => project(lens, shell)).filter(({ nearest }) => nearest > NEAREST);
  const opaque = seen.filter(({ seeThrough }) => !seeThrough);

  // Only their own box is rasterised, finer than the screen so that its edges are smooth.
  const edges = (name) => seen.map((shell) => shell[name]);
  const [left, top] = ["left", "top"].map((name) => Math.max(Math.floor(Math.min(...edges(name))) - 2, 0));
  const fine = Math.min(Math.max(2, devicePixelRatio), Math.max(MOST_SAMPLES / lens.height, 1));
  const width = Math.ceil((Math.min(Math.max(...edges("rightmost")) + 2, lens.width) - left) * fine);
  const height = Math.ceil((Math.min(Math.max(...edges("bottom")) + 2, lens.height) - top) * fine);
  if (!(width > 2 && height > 2)) return;
  for (const { points } of seen) {
    for (let p = 0; p < points.length; p += 4) {
      points[p] = (points[p] - left) * fine;
      points[p + 1] = (points[p + 1] - top) * fine;
    }
  }
  // The last row and column are left out, lest smoothing pull in an earlier figure beyond them.
  const [w, h] = [width - 1, height - 1];
  const paint = (some) => pen.drawImage(rasterise(some, body.shades, width, height), 0, 0, w, h, left, top, w / fine, h / fine);
  paint(opaque);
  if (opaque.length === seen.length) return;
  // A faint picture of everything changes nothing where the body is in front.
  pen.globalAlpha = SEE_THROUGH;
  paint(seen);
  pen.globalAlpha = 1;
}

/** Return a shell with its `points` as the rasteriser takes them, and with their bounds. */
function project(lens, shell) {
  const { right, up, back, distance } = lens;
  const { positions, normals } = shell;
  const key = back.map((_, k) => KEY_LIGHT[0] * right[k] + KEY_LIGHT[1] * up[k] + KEY_LIGHT[2] * back[k]);
  const points = new Float32Array((positions.length / 3) * 4);
  let left = Infinity, top = Infinity, rightmost = -Infinity, bottom = -Infinity, nearest = Infinity;
  for (let v = 0, p = 0; v < positions.length; v += 3, p += 4) {
    const [x, y, away] = lens.project(positions[v], positions[v + 1], positions[v + 2]);
    const lit = normals[v] * key[0] + normals[v + 1] * key[1] + normals[v + 2] * key[2];
    const facing = normals[v] * back[0] + normals[v + 1] * back[1] + normals[v + 2] * back[2];
    points[p] = x;
    points[p + 1] = y;
    // Unlike `away`, this runs evenly across the picture of a wall. Near the target, both are metres.
    points[p + 2] = (-distance * distance) / away;
    points[p + 3] = 255 * (0.3 + 0.4 * Math.max(lit + 0.35, 0) + 0.15 * Math.max(facing, 0));
    left = Math.min(left, x), rightmost = Math.max(rightmost, x);
    top = Math.min(top, y), bottom = Math.max(bottom, y);
    nearest = Math.min(nearest, away);
  }
  return { ...shell, points, left, top, rightmost, bottom, nearest };
}
