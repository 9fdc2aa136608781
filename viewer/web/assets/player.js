// The player: views that play in step, under one clock and one camera.
//
// A view is `{source, renderer, findings}`, and either of the first two may be your own:
//   source    `duration` and `at(time)`, as in sources.js.
//   renderer  an `element`, and `draw({pose, time, camera, findings, singled})`, as in mannequin.js.
//             It gets the findings that apply at that time, any of its own that is singled out, and the
//             camera that orbit.js describes. With `place(bone, pose)`, the camera can zoom in on a joint.
//   findings  optional, from `pack_findings`.
// The page places each renderer's element, and `controls.element`.

import { Clock } from "./clock.js";
import { Controls } from "./controls.js";
import { Orbit } from "./orbit.js";

const LINGER = 0.15; // Seconds, so that a fault of one frame can be seen.

/** It sends a `single` event when `singled` changes. */
export class Player extends EventTarget {
  orbit = new Orbit();
  /** The finding that is shown alone, if any. */
  singled = null;
  #visible = new Set();
  #drawn = new Map();
  #observer;
  #request = null;

  constructor(views) {
    super();
    this.views = views;
    this.clock = new Clock(Math.max(...views.map((view) => view.source.duration)));
    this.clock.playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const findings = views.flatMap((view) => view.findings ?? []);
    this.controls = new Controls(this.clock, findings, (finding) => this.single(finding));
    this.#observer = new IntersectionObserver((changes) => this.#see(changes));
    for (const { renderer } of views) {
      renderer.element.classList.add("stage");
      this.orbit.attach(renderer.element);
      this.#observer.observe(renderer.element);
    }
  }

  /** Pause at a finding, and show it alone. With null, show them all again. */
  single(finding) {
    if (finding?.time != null) this.controls.show(finding.time);
    this.singled = finding;
    this.#drawn.clear();
    this.dispatchEvent(new Event("single"));
  }

  /** Stop for good, so that the views can be dropped. */
  close() {
    this.#observer.disconnect();
    cancelAnimationFrame(this.#request);
  }

  #see(changes) {
    for (const { target, isIntersecting } of changes) this.#visible[isIntersecting ? "add" : "delete"](target);
    this.#request ??= requestAnimationFrame((now) => this.#tick(now, now));
  }

  #tick(before, now) {
    this.clock.advance((now - before) / 1000);
    this.controls.update();
    for (const view of this.views) if (this.#visible.has(view.renderer.element)) this.#draw(view);
    // Out of sight, clips cost nothing.
    this.#request = this.#visible.size ? requestAnimationFrame((next) => this.#tick(now, next)) : null;
  }

  #draw(view) {
    const { source, renderer } = view;
    const time = Math.min(this.clock.time, source.duration);
    const { yaw, pitch, zoom } = this.orbit;
    const state = [time, yaw, pitch, zoom, renderer.element.clientWidth, renderer.element.clientHeight].join();
    if (state === this.#drawn.get(view)) return;
    this.#drawn.set(view, state);
    const pose = source.at(time);
    const singled = view.findings?.find((finding) => finding === this.singled);
    const during = ({ span }) => span && time >= span[0] - LINGER && time <= span[1] + LINGER;
    const findings = singled ? [singled].filter(({ span }) => !span || during(singled)) : (view.findings ?? []).filter(during);
    const focus = singled?.bone ? renderer.place?.(singled.bone, pose) : undefined;
    renderer.draw({ pose, time, camera: this.orbit.camera(pose.root, focus), findings, singled });
  }
}
