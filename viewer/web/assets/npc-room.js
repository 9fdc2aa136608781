// The chat page's room: a few things that the character can be asked about, with a stool to sit on.

import { drawBodyShadow, drawFloor, drawShadow } from "./floor.js";
import { NEAREST } from "./lens.js";

const WOOD = [176, 128, 84], PALE_WOOD = [206, 168, 120], IRON = [84, 88, 98], FLAME = [255, 208, 96];

// A thing is a stack of rings, from the floor up: [height, radius, colour of the band below it].
const PROPS = {
  lantern: {
    place: [-1.05, 1.62, 0.3],
    size: [0.27, 0.38, 0.27],
    sides: 6,
    rings: [
      [0, 0.12], [0.05, 0.11, IRON], [0.12, 0.022, IRON], [1.46, 0.018, IRON], [1.51, 0.07, IRON],
      [1.73, 0.105, FLAME], [1.73, 0.135, IRON], [1.84, 0.01, IRON],
    ],
  },
  barrel: {
    place: [0.98, 0.33, 0.1],
    size: [0.51, 0.66, 0.51],
    sides: 14,
    rings: [
      [0, 0.2], [0.1, 0.228, WOOD], [0.14, 0.236, IRON], [0.33, 0.255, WOOD], [0.52, 0.236, WOOD],
      [0.56, 0.228, IRON], [0.66, 0.2, WOOD],
    ],
  },
  crate: {
    place: [-0.62, 0.22, -1.4],
    size: [0.5, 0.44, 0.5],
    sides: 4,
    rings: [[0, 0.3], [0.06, 0.3, WOOD], [0.38, 0.3, PALE_WOOD], [0.44, 0.3, WOOD]],
  },
  stool: {
    place: [0.4, 0.45, -0.75],
    size: [0.38, 0.45, 0.38],
    use: "sit",
    sides: 14,
    rings: [[0, 0.15], [0.03, 0.15, WOOD], [0.07, 0.035, WOOD], [0.4, 0.035, WOOD], [0.4, 0.19, WOOD], [0.45, 0.19, WOOD]],
  },
};
const SEATED = 0.45; // Metres from a seat, within which a figure is drawn over it.

/** Each thing's name and place, and the rest that the scene's `place` takes. */
export const THINGS = Object.entries(PROPS).map(([name, { place, size, use = "avoid" }]) => [name, place, { size, use }]);

/** Draw a figure, as npc-figures.js describes one, with its `joints` by name. */
export function drawRoom(pen, lens, camera, figure, joints) {
  const away = ([x, , z]) => lens.project(x, 0, z)[2], [x, , z] = joints.hips;
  const isUnder = ({ use, place }) => use === "sit" && Math.hypot(place[0] - x, place[2] - z) < SEATED;
  const props = Object.values(PROPS).sort((a, b) => away(b.place) - away(a.place));
  const nearer = props.filter((prop) => away(prop.place) < away(joints.hips) && !isUnder(prop));

  drawFloor(pen, lens, camera.target);
  for (const { place, rings } of props) drawShadow(pen, lens, [place[0], 0, place[2]], rings[0][1] * 1.7);
  drawBodyShadow(pen, lens, (bone) => joints[bone]);
  for (const prop of props) if (!nearer.includes(prop)) paint(pen, faces(lens, prop));
  figure.draw(pen, lens, camera);
  for (const prop of nearer) paint(pen, faces(lens, prop));
}

/** Return the faces of a thing that look toward the eye, from the floor up. */
function faces(lens, { place: [x, , z], sides, rings }) {
  const angles = Array.from({ length: sides }, (_, side) => (2 * Math.PI * (side + 0.35)) / sides);
  const corners = rings.map(([y, radius]) =>
    angles.map((angle) => lens.project(x + radius * Math.sin(angle), y, z + radius * Math.cos(angle))),
  );
  const bands = rings.slice(1).flatMap(([, , colour], band) =>
    angles.map((angle, side) => {
      const [below, above, next] = [corners[band], corners[band + 1], (side + 1) % sides];
      const light = 0.86 + 0.16 * Math.cos(angle + Math.PI / sides + 0.9);
      return { points: [below[side], below[next], above[next], above[side]], colour, light };
    }),
  );
  const lid = { points: corners.at(-1), colour: rings.at(-1)[2], light: 1.15 };
  const area = (points) => points.reduce((sum, [u, v], i) => sum + points.at(i - 1)[0] * v - points.at(i - 1)[1] * u, 0);
  return [...bands, lid].filter(({ points }) => area(points) < 0 && points.every(([, , away]) => away > NEAREST));
}

function paint(pen, shapes) {
  for (const { points, colour, light } of shapes) {
    pen.fillStyle = pen.strokeStyle = `rgb(${colour.map((value) => value * light).join(" ")})`;
    pen.beginPath();
    for (const [u, v] of points) pen.lineTo(u, v);
    pen.closePath();
    pen.fill();
    pen.stroke(); // Without it, hairlines show between faces.
  }
}
