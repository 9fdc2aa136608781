// A scene on a kinesic server, with its clock, its actors and its things.

import { Actor } from "./actor.js";
import { SceneClock } from "./clock.js";
import { Connection } from "./connection.js";
import { Emitter } from "./emitter.js";
import { seconds } from "./numbers.js";
import { Schedule } from "./schedule.js";
import { Server } from "./server.js";
import { Speakers } from "./speakers.js";

// All in seconds.
const HEARTBEAT = 0.2; // A hidden tab has no frames, and should still be heard.
const DRIFT = 0.1; // Between this clock and the server's, before anything is done about it.

export class Scene extends Emitter {
  actors = new Map();
  /** Each has its `place`, `facing`, `size` and `use`, and a `grab` while it is held. */
  things = new Map();
  muted = false;
  #clock = new SceneClock();
  #schedule = new Schedule();
  #server;
  #connection;
  #speakers;
  #host;
  #saveEvery;
  #saved = { at: -Infinity, stale: true };
  #heartbeat;
  #updated = 0;
  /** The events of the present update, which wait until it has been shown. */
  #deferred;
  /** The actors that a scene which is being joined has not yet named. */
  #unnamed = new Set();
  #reading;
  #asking = 0;
  #seeking = 0;
  /** Each looks at whether the frames that it waits for have come. */
  #waiting = new Set();

  /** Return a scene on the server at `url`: a new one, or the one that `id` or `save` gives. */
  static async connect(url, options = {}) {
    const scene = new this(url, options);
    await scene.#connection.open();
    scene.#heartbeat = setInterval(() => scene.#beat(), 1000 * HEARTBEAT);
    return scene;
  }

  constructor(url, { token, id, save, saveEvery = 2, browserVoice = false, audio }) {
    super();
    this.#server = new Server(url, token);
    const listener = {
      take: (message) => this.#take(message),
      joined: () => this.#joined(),
      changed: () => this.#changed(),
      failed: (error) => this.#raise({ type: "error", error }),
    };
    this.#connection = new Connection(this.#server, listener, { id, save });
    [this.#speakers, this.#saveEvery] = [new Speakers(audio), saveEvery];
    this.#host = {
      clock: this.#clock,
      schedule: this.#schedule,
      things: this.things,
      speakers: this.#speakers,
      browserVoice,
      bones: () => this.bones,
      request: (message, taken) => this.#request(message, taken),
      raise: (event) => this.#raise(event),
    };
  }

  get id() {
    return this.#connection.id;
  }

  get state() {
    return this.#connection.state;
  }

  get time() {
    return this.#clock.time;
  }

  get speed() {
    return this.#clock.speed;
  }

  /** Bring the poses up to this instant, and raise the events that are due. Call it each frame. */
  update() {
    if (this.#deferred || this.state === "closed") return;
    const clock = this.#clock, events = (this.#deferred = []);
    this.#updated = seconds();
    try {
      const elapsed = this.#seeking ? 0 : clock.advance();
      this.#schedule.run(clock.time);
      for (const actor of this.actors.values()) actor.update(this.muted);
      clock.pace = [...this.actors.values()].reduce((pace, actor) => pace * actor.pace, 1);
      if (clock.pace !== 1 && Math.abs(clock.server - clock.now) > DRIFT && !this.#asking) this.#ask({ time: clock.now }).catch(() => {});
      this.show(elapsed);
    } finally {
      this.#deferred = undefined;
    }
    for (const event of events) this.#raise(event);
  }

  /** For a subclass to pose its models in. `elapsed` is the scene's seconds since it last did. */
  show(elapsed) {}

  /** Return a new actor. If the scene has one of that name, as it may from a save, return that. */
  async add(name, { tools = {}, detail, ...options } = {}) {
    const schemas = Object.entries(tools).map(([tool, { description, parameters, run }]) => {
      if (typeof run !== "function") throw new TypeError(`The tool ${tool} needs a function, as its run.`);
      return { name: tool, description, parameters };
    });
    if (!this.actors.has(name)) {
      await this.#request({ ...options, type: "add", actor: name, tools: schemas.length ? schemas : undefined });
      if (this.#saveEvery) await this.save();
    }
    const actor = this.actors.get(name);
    actor.tools = tools;
    await this.#until(() => actor.pose || !this.actors.has(name));
    // Only now, so that even one who is hidden has a pose.
    if (detail && this.actors.has(name)) await actor.setDetail(detail);
    return actor;
  }

  /** Take out an actor or a thing. */
  async remove(name) {
    await this.#request({ type: "remove", name: name.name ?? name });
  }

  /** Put or move the "player", a thing, or an actor whose legs are the game's. */
  async place(name, place, { facing, size, use } = {}) {
    await this.#request({ type: "place", name: name.name ?? name, place, facing, size, use });
  }

  /** Set the clock's `speed`, where 0 pauses it, or its `time`. A time is waited for: see `step`. */
  async setClock({ time, speed }) {
    const seeks = time === undefined ? 0 : 1;
    this.#seeking += seeks;
    try {
      await this.#ask({ time, speed });
      if (seeks) await this.#until(() => [...this.actors.values()].every(({ buffered }) => buffered >= time));
    } finally {
      this.#seeking -= seeks;
    }
    this.update();
  }

  /** Pause some seconds further on, and show that moment once its frames are here. */
  step(duration) {
    return this.setClock({ time: this.#clock.server + duration, speed: 0 });
  }

  /** Return the scene's save, which `connect` takes. */
  save() {
    this.#saved = { at: seconds(), stale: false };
    return this.#connection.request({ type: "save" }, ({ save }) => {
      this.emit({ type: "save", id: this.id, save: (this.#connection.save = save) });
      return save;
    });
  }

  /** Put a GLB or a VRM on the server, and return the name to give as an actor's `character`. */
  async upload(file) {
    return (await (await this.fetch("characters", { method: "PUT", body: file })).json()).character;
  }

  /** Call one of the server's HTTP routes, with its token. */
  fetch(path, options) {
    return this.#server.fetch(path, options);
  }

  /** Leave. The server keeps the scene for a minute, unless `end` is set. */
  async close({ end = false } = {}) {
    if (end && this.state === "open") await this.#connection.request({ type: "close" }).catch(() => {});
    this.#connection.close();
  }

  #request(message, taken) {
    // A detail is no part of a save.
    this.#saved.stale ||= !message.detail;
    return this.#connection.request(message, taken);
  }

  /** Only the answer to a question of ours has an age that is known. */
  async #ask(fields) {
    const asked = seconds();
    this.#asking++;
    try {
      await this.#connection.request({ type: "clock", ...fields }, () => this.#clock.read(this.#reading, seconds() - asked));
    } finally {
      this.#asking--;
    }
  }

  #until(test) {
    return new Promise((resolve) => {
      const look = () => (test() || this.state === "closed") && (this.#waiting.delete(look), resolve());
      this.#waiting.add(look);
      look();
    });
  }

  #take(message) {
    const { type, name } = message;
    if (type === "scene") this.#describe(message);
    else if (type === "clock") this.#hear(message);
    else if (type === "thing") this.#put(message);
    else if (type === "removed") this.#drop(name);
    else if (type === "actor") this.#admit(message);
    else if (type === "error" && !message.actor) this.#raise({ type, error: new Error(message.message) });
    else (this.actors.get(message.actor) ?? this.#numbered(message.number))?.take(message);
    for (const look of this.#waiting) look();
  }

  #describe({ time, speed, model, scripted, voices, bones, things }) {
    Object.assign(this, { model, scripted, voices, bones });
    this.#unnamed = new Set(this.actors.keys());
    for (const actor of this.actors.values()) actor.halt();
    // A server that has been started again knows nothing of a pause, and is told.
    if (this.state === "connecting") this.#clock.speed = speed;
    this.#clock.jump(time);
    for (const name of this.things.keys()) if (!things.some((thing) => thing.name === name)) this.things.delete(name);
    for (const thing of things) this.#put(thing);
  }

  #joined() {
    for (const name of this.#unnamed) this.#drop(name);
    this.#ask(this.speed === 1 ? {} : { time: this.speed ? undefined : this.time, speed: this.speed }).catch(() => {});
  }

  #changed() {
    const { state } = this;
    if (state !== "open") for (const actor of this.actors.values()) state === "closed" ? actor.halt() : actor.hush();
    if (state === "closed") {
      clearInterval(this.#heartbeat);
      this.#speakers.close();
      for (const look of this.#waiting) look();
    }
    this.#raise({ type: "state", state });
  }

  /** A reading may have been long on its way. One that is behind is checked before it is believed. */
  #hear(reading) {
    this.#reading = reading;
    if (this.#asking || this.state !== "open") return;
    this.#clock.read(reading, Infinity);
    if (this.#clock.server - reading.time > DRIFT) this.#ask({}).catch(() => {});
  }

  #put({ name, place, facing, size, use }) {
    this.things.set(name, Object.assign(this.things.get(name) ?? {}, { name, place, facing, size, use }));
  }

  #admit(message) {
    const { actor: name, number } = message, other = this.#numbered(number), known = this.actors.get(name);
    // On joining again, the actors may have each other's numbers.
    if (other && other !== known) this.#unnamed.has(other.name) ? (other.number = undefined) : this.#drop(other.name);
    const actor = known ?? new Actor(name, this.#host);
    this.#unnamed.delete(name);
    this.actors.set(name, actor);
    actor.take(message);
    if (!known) this.#raise({ type: "added", actor });
  }

  #drop(name) {
    const actor = this.actors.get(name);
    actor?.halt();
    actor?.output?.disconnect();
    for (const held in actor?.holding) this.things.get(held).grab = undefined;
    for (const names of [this.actors, this.things, this.#unnamed]) names.delete(name);
    this.#raise({ type: "removed", name });
  }

  #numbered(number) {
    return number === undefined ? undefined : [...this.actors.values()].find((actor) => actor.number === number);
  }

  #raise(event) {
    if (this.#deferred) return void this.#deferred.push(event);
    this.#saved.stale = true;
    event.actor?.emit(event);
    this.emit(event);
  }

  #beat() {
    if (seconds() > this.#updated + HEARTBEAT) this.update();
    this.#connection.check();
    // An actor that is walking raises nothing, and would be put back by an old save.
    if (this.speed && [...this.actors.values()].some(({ busy }) => busy)) this.#saved.stale = true;
    const due = this.#saveEvery && this.#saved.stale && seconds() > this.#saved.at + this.#saveEvery;
    if (due && this.state === "open") this.save().catch(() => {});
  }
}
