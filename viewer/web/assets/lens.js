// From the world to a canvas.

export const NEAREST = 0.5; // Metres from the eye. What comes closer is not drawn.

/** Empty a canvas. Return its `pen`, in CSS pixels, and a camera's `lens` on it; neither if it has no size. */
export function freshPicture(canvas, camera) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  if (!width || !height) return {};
  const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, lens: new Lens(camera, width, height) };
}

/** A camera's view of the world, in a picture of some size. */
class Lens {
  constructor({ eye, target, fov }, width, height) {
    const unit = (vector) => vector.map((value) => value / Math.hypot(...vector));
    const back = unit(eye.map((value, axis) => value - target[axis]));
    const right = unit([back[2], 0, -back[0]]);
    const up = [back[1] * right[2], back[2] * right[0] - back[0] * right[2], -back[1] * right[0]];
    // In a narrow picture, outstretched arms set the scale.
    const focal = Math.min(height, width * 1.25) / 2 / Math.tan(fov / 2);
    const distance = Math.hypot(...eye.map((value, axis) => value - target[axis]));
    Object.assign(this, { eye, right, up, back, distance, focal, width, height });
  }

  /** Return pixels right, pixels down and metres away. */
  project(x, y, z) {
    const { eye, right, up, back } = this;
    const dx = x - eye[0], dy = y - eye[1], dz = z - eye[2];
    const away = -(dx * back[0] + dy * back[1] + dz * back[2]);
    const scale = this.focal / away;
    return [
      this.width / 2 + (dx * right[0] + dz * right[2]) * scale,
      this.height / 2 - (dx * up[0] + dy * up[1] + dz * up[2]) * scale,
      away,
    ];
  }
}
