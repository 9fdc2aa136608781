// Play and pause, a timeline that shows findings, and speed. They know only a `Clock`.

import { element } from "./dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

export class Controls {
  /** `choose` gets the finding whose mark was pressed. */
  constructor(clock, findings, choose) {
    this.clock = clock;
    this.toggle = element("button", { type: "button", onclick: () => (clock.playing = !clock.playing) });
    this.slider = element("input", { type: "range", max: clock.duration, step: 0.01, ariaLabel: "Time" });
    this.slider.oninput = () => this.show(this.slider.valueAsNumber);
    this.readout = element("span", { className: "readout" });
    const options = SPEEDS.map((speed) => new Option(`${speed}×`, speed, false, speed === clock.speed));
    const speed = element("select", { ariaLabel: "Speed" }, ...options);
    speed.onchange = () => (clock.speed = Number(speed.value));
    const marks = findings.filter((finding) => finding.time != null).map((finding) => this.#mark(finding, choose));
    const lane = element("div", { className: "marks" }, ...marks);
    const timeline = element("div", { className: "timeline" }, this.slider, lane);
    this.element = element("div", { className: "controls" }, this.toggle, timeline, this.readout, speed);
    this.update();
  }

  /** Pause at a time. */
  show(time) {
    this.clock.playing = false;
    this.clock.time = time;
    this.update(); // An arrow key steps from the slider's value, and may come before the next frame.
  }

  update() {
    const { time, duration, playing } = this.clock;
    const label = playing ? "Pause" : "Play";
    // Replacing the text on every frame would swallow clicks on it in some browsers.
    if (this.toggle.textContent !== label) this.toggle.textContent = label;
    this.slider.value = time;
    this.readout.textContent = `${time.toFixed(2)} / ${duration.toFixed(2)} s`;
  }

  #mark(finding, choose) {
    const { severity, message, time, span } = finding;
    const [start, end] = span ?? [time, time];
    const mark = element("button", { type: "button", className: severity, title: message });
    mark.onclick = () => choose(finding);
    mark.style.left = `${(100 * start) / this.clock.duration}%`;
    mark.style.width = `${(100 * (end - start)) / this.clock.duration}%`;
    return mark;
  }
}
