// The floor, and shadows on it.

import { NEAREST } from "./lens.js";

const TILE = 0.5; // Metres.
const SHADOWS = { hips: 0.4, leftFoot: 0.15, rightFoot: 0.15, leftToes: 0.15, rightToes: 0.15 }; // Radii in metres.

/** Draw tiles that are fixed to the world, so that travel and sliding show. */
export function drawFloor(pen, lens, [x, , z]) {
  const [column, row] = [Math.round(x / TILE), Math.round(z / TILE)];
  for (let i = column - 4; i < column + 4; i++) {
    for (let j = row - 4; j < row + 4; j++) {
      const fade = 1 - Math.hypot((i + 0.5) * TILE - x, (j + 0.5) * TILE - z) / (3.6 * TILE);
      const corners = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]];
      const seen = corners.map(([u, v]) => lens.project(u * TILE, 0, v * TILE));
      if (fade <= 0 || seen.some(([, , away]) => away < NEAREST)) continue;
      pen.fillStyle = `rgb(110 112 120 / ${fade * ((i + j) & 1 ? 0.3 : 0.14)})`;
      pen.beginPath();
      for (const [u, v] of seen) pen.lineTo(u, v);
      pen.fill();
    }
  }
}

/** Darken the floor under a body. `place` gives a bone's point, if there is one. */
export function drawBodyShadow(pen, lens, place) {
  for (const [bone, radius] of Object.entries(SHADOWS)) {
    if (place(bone)) drawShadow(pen, lens, place(bone), radius);
  }
}

/** Darken the floor under a joint, most when it is near, so that a jump shows. */
export function drawShadow(pen, lens, [x, y, z], radius) {
  const [u, v, away] = lens.project(x, 0, z);
  if (away < NEAREST) return;
  const size = (radius * lens.focal) / away;
  pen.save();
  pen.translate(u, v);
  pen.scale(size, size * Math.max(Math.abs(lens.eye[1]) / Math.hypot(away, lens.eye[1]), 0.05));
  const blot = pen.createRadialGradient(0, 0, 0, 0, 0, 1);
  blot.addColorStop(0, `rgb(20 20 30 / ${0.15 + 0.35 * Math.exp(-Math.abs(y) / 0.15)})`);
  blot.addColorStop(1, "rgb(20 20 30 / 0)");
  pen.fillStyle = blot;
  pen.fillRect(-1, -1, 2, 2);
  pen.restore();
}
