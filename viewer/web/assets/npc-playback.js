// A source that puts `motion` events together, as agents/npc/playback.py does.

import { StreamSource } from "./sources.js";

const FPS = 30;
const CATCH_UP = 6; // Frames in which to reach motion that came after its start.
const MEMORY = 10; // Seconds.

export class Playback {
  duration = Infinity;
  #segments = [];
  #stream = new StreamSource(1);
  #caughtUp = 0;

  /** `names` are the skeleton's bones, in order. */
  constructor(names) {
    this.names = names;
  }

  /** Replace everything from the event's start on. `now` is the time that is being shown. */
  add({ start, frames, rest }, now) {
    const shown = start < now && this.at(now);
    const first = Math.round(start * FPS);
    const kept = this.#segments.filter((segment) => segment.first < first);
    const loop = rest ?? (kept.at(-1) ?? this.#segments[0]).rest;
    while (kept[1]?.first < (now - MEMORY) * FPS) kept.shift();
    this.#segments = [...kept, { first, frames, rest: loop }];
    if (!shown) return;
    const frame = Math.floor(now * FPS) + CATCH_UP;
    this.#caughtUp = frame / FPS;
    this.#stream.push(now, shown);
    this.#stream.push(this.#caughtUp, this.#pose(frame));
  }

  at(time) {
    if (this.#segments.length && time >= this.#caughtUp) {
      const frame = Math.floor(time * FPS);
      for (const each of [frame, frame + 1]) this.#stream.push(each / FPS, this.#pose(each));
    }
    return this.#stream.at(time);
  }

  /** Return where the hips are planned to be at some time. */
  rootAt(time) {
    return this.#pose(Math.round(time * FPS)).root;
  }

  #pose(frame) {
    const { first, frames, rest } = this.#segments.findLast((each) => each.first <= frame) ?? this.#segments[0];
    const since = Math.max(frame - first, 0);
    const [source, index] = since < frames.count ? [frames, since] : [rest, (since - frames.count) % rest.count];
    const row = (track, width) => (track.length > width ? track.slice(index * width, (index + 1) * width) : track);
    return { rotations: this.names.flatMap((name) => row(source.rotations[name], 4)), root: row(source.root, 3) };
  }
}
