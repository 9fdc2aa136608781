// Findings on a picture: a ring round each faulty joint.

const RINGS = { error: "#d61c24", warning: "#e28e00" };

/** Ring the findings' joints, and fade all but that of a `singled` one. `place` gives a bone's point, if there is one. */
export function drawFindings(pen, lens, place, findings, singled) {
  const jointOf = (finding) => finding?.bone && place(finding.bone);
  if (jointOf(singled)) drawSpotlight(pen, lens, jointOf(singled), singled.joint ?? singled.bone);
  for (const severity of ["warning", "error"]) {
    for (const finding of findings) {
      if (finding.severity === severity && jointOf(finding)) drawRing(pen, lens, jointOf(finding), RINGS[severity]);
    }
  }
}

function drawSpotlight(pen, lens, joint, name) {
  const [u, v, away] = lens.project(...joint);
  const radius = Math.abs((0.13 * lens.focal) / away);
  const veil = pen.createRadialGradient(u, v, radius, u, v, 2.2 * radius);
  veil.addColorStop(0, "rgb(0 0 0 / 0)");
  veil.addColorStop(1, "rgb(0 0 0 / 0.65)");
  pen.save();
  Object.assign(pen, { globalCompositeOperation: "destination-out", fillStyle: veil }).fillRect(0, 0, lens.width, lens.height);
  Object.assign(pen, { globalCompositeOperation: "source-over", font: "13px system-ui, sans-serif", textBaseline: "middle" });
  const width = pen.measureText(name).width + 12;
  const left = Math.max(Math.min(u - width / 2, lens.width - width), 0);
  const top = v + radius + 20 > lens.height ? v - radius - 20 : v + radius;
  Object.assign(pen, { fillStyle: "#22242a" }).fillRect(left, top, width, 20);
  Object.assign(pen, { fillStyle: "#fff" }).fillText(name, left + 6, top + 10);
  pen.restore();
}

function drawRing(pen, lens, joint, colour) {
  const [u, v, away] = lens.project(...joint);
  pen.beginPath();
  pen.arc(u, v, Math.abs((0.085 * lens.focal) / away), 0, 2 * Math.PI);
  for (const [strokeStyle, lineWidth] of [["#fff", 4], [colour, 2]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).stroke();
  }
}
