// One answer in the conversation: its words and its gestures' names, each shown at its time.

import { element } from "./dom.js";

// Words are counted as agents/npc/words.py counts them. Each keeps the space that follows it.
const WORD = /(?:[\u3040-\u30ff\u3400-\u9fff][^\p{L}\p{N}_\s]*|[^\s\u3040-\u30ff\u3400-\u9fff]+)\s*/gu;
const SECONDS_A_WORD = 0.38; // A guess, until `done` brings every word's time.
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
  #text = "";
  #words = [];
  #times = [];
  #spoken = 0;
  #drawn = "";

  take(event) {
    if (event.type === "speech") {
      this.#say(this.#text + event.text);
      const known = this.#times.length;
      for (let i = known; i < this.#words.length; i++) this.#times.push(event.time + (i - known) * SECONDS_A_WORD);
    } else if (event.type === "gesture") {
      this.gestures.push(event);
    } else if (event.type === "done") {
      [this.#times, this.end] = [[...event.word_times], event.end];
    }
  }

  /** No more events will come. If `done` was not among them, it ends with what it has. */
  close() {
    this.element.ariaBusy = "false";
    if (this.end === Infinity) this.end = Math.max(0, ...this.#times, ...this.gestures.map(({ end }) => end));
  }

  /** Keep only what had happened by an `interrupted` event. */
  cut({ time, spoken, motion_until: until }) {
    this.element.classList.toggle("interrupted", spoken !== this.#text.trim());
    this.#say(spoken);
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

  #say(text) {
    [this.#text, this.#words] = [text, text.match(WORD) ?? []];
  }
}
