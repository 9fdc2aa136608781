// One answer in the conversation: its words and its gestures' names, each shown at its time.

import { element } from "./dom.js";

const SOURCES = {
  library: "From the gesture library",
  invented: "Written by the model just now",
  remembered: "Written by the model earlier",
  fallback: "A stand-in for what was asked for",
  automatic: "Added without a cue",
};

export class Reply {
  element = element("p", { className: "npc", ariaBusy: "true" });
  gestures = [];
  /** When its last word and gesture are over: unknown while it streams. */
  end = Infinity;
  #words = [];
  #times = [];
  #spoken = 0;
  #drawn = "";

  take(event) {
    if (event.type === "speech") {
      this.#say([...event.text], event.words);
    } else if (event.type === "gesture") {
      this.gestures.push(event);
    } else if (event.type === "done") {
      this.end = event.end;
    }
  }

  /** No more events will come. If `done` was not among them, it ends with what it has. */
  close() {
    this.element.ariaBusy = "false";
    if (this.end === Infinity) this.end = Math.max(0, ...this.#times, ...this.gestures.map(({ end }) => end));
  }

  /** Keep only what had happened by an `interrupted` event. */
  cut({ time, spoken, motion_until: until }) {
    this.element.classList.toggle("interrupted", spoken !== this.#words.join("").trim());
    while (this.#words.join("").trim().length > spoken.length) this.#words.pop();
    this.#spoken = this.#words.length;
    this.gestures = this.gestures.filter(({ start }) => start <= time);
    for (const gesture of this.gestures) gesture.end = Math.min(gesture.end, until);
    this.end = until;
  }

  show(time) {
    while (this.#spoken < this.#words.length && this.#times[this.#spoken] <= time) this.#spoken++;
    const begun = this.gestures.filter(({ start }) => start <= time);
    const words = this.#words.slice(0, this.#spoken);
    const state = JSON.stringify([words, begun.map(({ end }) => time < end), time >= this.end]);
    if (state === this.#drawn) return;
    this.#drawn = state;

    const label = ({ name, source, end }) =>
      element("span", { className: time < end ? "gesture playing" : "gesture", title: SOURCES[source] ?? "" }, name);
    const before = (index) => begun.filter(({ word }) => Math.min(word, words.length) === index).map(label);
    const parts = [...words.flatMap((word, index) => [...before(index), word]), ...before(words.length)];
    this.element.replaceChildren(...parts);
    this.element.classList.toggle("over", time >= this.end);
  }

  /** Each word keeps the space that follows it. The last one may have been only the start of one. */
  #say(signs, words) {
    const upTo = (index) => words[index]?.[0];
    if (this.#words.length) this.#words.push(this.#words.pop() + signs.slice(0, upTo(0)).join(""));
    words.forEach(([offset, time], index) => {
      this.#words.push(signs.slice(offset, upTo(index + 1)).join(""));
      this.#times.push(time);
    });
  }
}
