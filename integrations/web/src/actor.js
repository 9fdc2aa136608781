// A character in a scene: what it can be asked, and what its messages mean at each moment.

import { posesOf } from "./binary.js";
import { BrowserVoice } from "./browser-voice.js";
import { Emitter } from "./emitter.js";
import { ServerVoice } from "./server-voice.js";
import { KinesicError } from "./server.js";
import { Track } from "./track.js";
import { Turn } from "./turn.js";

const OF_A_TURN = ["word", "gesture", "call", "done"];
const OF_THE_HANDS = ["grab", "release"];
const DETAILS = ["full", "far", "hidden"];
const A_STEP = 0.3; // Metres.

const nameOf = (target) => target?.name ?? target;

export class Actor extends Emitter {
  /** `{root, rotations, curves}` at the scene's time. */
  pose;
  /** Its latest turn. */
  turn;
  /** Its tools by name, each with `run`. */
  tools = {};
  /** The GainNode through which the server's voice is heard. */
  output;
  #host;
  #detail = "full";
  #wasHidden = false;
  #track = new Track();
  #voice;
  /** The turns that are not over, oldest first, each with what settles its promise. */
  #turns = new Map();
  /** The gestures that are not over. */
  #gestures = [];

  /** `host` is the scene's `clock`, `schedule`, `things`, `speakers`, `browserVoice`, `bones`, `request` and `raise`. */
  constructor(name, host) {
    super();
    [this.name, this.#host] = [name, host];
  }

  /** What is in its hands: a `grab` by each thing's name. */
  get holding() {
    const held = [...this.#host.things].filter(([, { grab }]) => grab?.actor === this);
    return Object.fromEntries(held.map(([name, { grab }]) => [name, grab]));
  }

  /** Whether it is in a turn or a gesture. */
  get busy() {
    return this.#turns.size > 0 || this.#gestures.length > 0;
  }

  get detail() {
    return this.#detail;
  }

  /** Say something to it. The promise has the turn, once its answer has been played. */
  tell(text, { mood, from } = {}) {
    return this.#perform({ type: "tell", text, mood, from: nameOf(from) });
  }

  /** Have it perform a line. The promise has the turn, once it has been played. */
  say(line, { mood, to, wordTimes, letterTimes, visemes } = {}) {
    return this.#perform({ type: "say", line, mood, to: nameOf(to), word_times: wordTimes, letter_times: letterTimes, visemes });
  }

  /** Have it act a cue, such as "pick up mug". The promise is kept once it has. */
  do(direction, { route } = {}) {
    const earlier = new Set(this.#gestures);
    const taken = () => {
      const ends = this.#gestures.filter((gesture) => !earlier.has(gesture)).map(({ end }) => end);
      return new Promise((resolve) => this.#at(Math.max(0, ...ends), "deed", () => resolve()));
    };
    return this.#request({ type: "do", direction, route }, taken);
  }

  /** Have it stop talking, and listen. */
  interrupt({ listen } = {}) {
    // The server has nothing to say of a turn that had not yet begun.
    const taken = () => this.#cut((turn) => turn.arriving, this.#host.clock.time);
    return this.#request({ type: "interrupt", listen }, taken);
  }

  /** Keep its gaze on an actor, a name or a place. With none, it looks at the player again. */
  look(target) {
    return this.#request({ type: "look", target: nameOf(target) });
  }

  /** Have it let go of held poses and gaze. */
  release() {
    return this.#request({ type: "release" });
  }

  /** Change how it acts from now on. */
  set({ mood, style, persona }) {
    const given = Object.fromEntries(Object.entries({ mood, style, persona }).filter(([, value]) => value != null));
    return this.#request({ type: "set", ...given }, () => void Object.assign(this, given));
  }

  /** Have this client sent "full" frames of it, "far" ones with no face, or none while it is "hidden". */
  async setDetail(detail) {
    if (!DETAILS.includes(detail)) throw new TypeError(`A detail is one of ${DETAILS.join(", ")}.`);
    this.#wasHidden ||= this.#detail === "hidden";
    this.#detail = detail;
    await this.#request({ type: "set", detail });
  }

  /** Return its save, which `add` takes. */
  save() {
    return this.#request({ type: "save" }, ({ save }) => save);
  }

  // What follows is the scene's to call.

  /** The time up to which it has all the frames that it wants. */
  get buffered() {
    return this.#detail === "hidden" ? Infinity : this.#track.end;
  }

  /** How fast its voice would have the clock run. */
  get pace() {
    return this.#voice?.pace ?? 1;
  }

  take(message) {
    const { schedule } = this.#host, { type } = message;
    if (type === "actor") return this.#describe(message);
    this.#voice?.take(message);
    if (type === "frames") this.#see(message);
    else if (type === "speech") this.#hear(message);
    else if (type === "gesture") this.#plan(message);
    else if (type === "done") this.#finish(this.#arriving() ?? this.#begin(), message.start, message.end);
    else if (type === "error") this.#fail(message);
    else if (type === "interrupted") this.#interrupted(message);
    else if (type === "note") this.#raise(message);
    else if (type === "call") this.#at(message.time, type, () => this.#call(message));
    else if (OF_THE_HANDS.includes(type)) this.#at(message.time, type, () => this.#handle(message));
    else if (type === "cancel") schedule.take((due) => due.actor === this && OF_THE_HANDS.includes(due.type) && due.time > message.time);
  }

  update(muted) {
    const { time } = this.#host.clock;
    this.pose = this.#track.at(time);
    this.#gestures = this.#gestures.filter(({ end }) => end > time);
    this.#voice?.update(muted);
  }

  /** Stand still, and give up all that was to come, as the server has. */
  halt() {
    const { clock, schedule } = this.#host;
    this.hush();
    this.#track.hold(clock.time);
    this.#gestures = [];
    for (const { type, run } of schedule.take(({ actor }) => actor === this)) if (type === "deed") run();
  }

  /** End its turns where they are. */
  hush() {
    this.#cut(() => true, this.#host.clock.time);
  }

  #describe({ number, persona, character, mood, style, voice, legs, history, rig, curves, holding }) {
    const { clock, speakers, browserVoice, things } = this.#host;
    Object.assign(this, { number, persona, character, mood, style, voice, legs, history, rig, curves });
    this.#voice?.stop();
    if (voice) this.output ??= speakers.output();
    this.#voice = voice && this.output ? new ServerVoice(clock, this.output) : browserVoice ? new BrowserVoice(clock) : undefined;
    for (const name in this.holding) things.get(name).grab = undefined;
    for (const grab of holding) if (things.has(grab.thing)) things.get(grab.thing).grab = { ...grab, actor: this };
    // A new socket is sent everything.
    if (this.#detail !== "full") this.setDetail(this.#detail).catch(() => {});
  }

  #see(frames) {
    const { time } = this.#host.clock, poses = posesOf(frames, this.#host.bones().length, this.curves);
    this.#track.add(frames.first, poses, time);
    // One who has walked off unseen is not eased across the floor.
    if (this.#wasHidden) this.#track.skipEaseBeyond(A_STEP);
    this.#wasHidden = false;
    this.pose ??= this.#track.at(time);
  }

  #perform(message) {
    const taken = () => new Promise((resolve, reject) => this.#begin({ resolve, reject }));
    return this.#request(message, taken);
  }

  #begin(promise) {
    this.#turns.set((this.turn = new Turn()), promise);
    this.#raise({ type: "turn", turn: this.turn });
    return this.turn;
  }

  /** The turn that messages belong to, if any. One that has been talked over goes on arriving until its `interrupted`. */
  #arriving() {
    return [...this.#turns.keys()].find((turn) => turn.arriving);
  }

  #hear(speech) {
    const turn = this.#arriving() ?? this.#begin(), before = turn.words.length;
    turn.hear(speech).forEach((word, offset) => {
      const index = before + offset;
      const say = () => {
        turn.said = Math.max(turn.said, index + 1);
        this.#raise({ type: "word", text: word.text.trim(), time: word.time, index, turn });
      };
      this.#at(word.time, "word", say, turn);
    });
  }

  #plan(gesture) {
    const turn = this.#arriving();
    turn?.gestures.push(gesture);
    this.#gestures.push(gesture);
    this.#at(gesture.start, "gesture", () => this.#raise(gesture), turn);
  }

  #finish(turn, start, end) {
    Object.assign(turn, { start, end });
    this.#at(end, "done", () => this.#settle(turn), turn);
  }

  /** What came before a model's failure is still played. */
  #fail({ message }) {
    const error = new KinesicError(message, "model"), turn = this.#arriving();
    this.#raise({ type: "error", error });
    if (!turn) return;
    turn.error = error;
    this.#finish(turn, turn.start, Math.max(0, ...turn.words.map(({ time }) => time), ...turn.gestures.map(({ end }) => end)));
  }

  #interrupted(event) {
    // A new turn's first message is the end of what came before it.
    const isNew = (turn) => turn === this.turn && turn.arriving && !turn.words.length && !turn.gestures.length;
    this.#gestures = this.#gestures.filter(({ start }) => start <= event.time);
    for (const gesture of this.#gestures) gesture.end = Math.min(gesture.end, event.motion_until);
    this.#raise(event);
    this.#cut((turn) => !isNew(turn), event.time, event.motion_until);
  }

  #cut(test, time, until = time) {
    for (const turn of [...this.#turns.keys()].filter(test)) {
      this.#voice?.stop();
      this.#host.schedule.take((due) => due.turn === turn && OF_A_TURN.includes(due.type));
      turn.cut(time, until);
      this.#settle(turn);
    }
  }

  #settle(turn) {
    const promise = this.#turns.get(turn);
    this.#turns.delete(turn);
    Object.assign(turn, { over: true, said: turn.words.length });
    this.#raise({ type: "done", turn });
    if (turn.error) promise?.reject(turn.error);
    else promise?.resolve(turn);
  }

  #handle(event) {
    const thing = this.#host.things.get(event.thing);
    if (thing && event.type === "grab") thing.grab = { ...event, actor: this };
    // In a hand-over, the taker's grab may have come first.
    else if (thing?.grab?.actor === this) Object.assign(thing, { grab: undefined, place: event.place, facing: event.facing });
    this.#raise(event);
  }

  async #call(call) {
    this.#raise(call);
    // It may be another client's.
    if (!Object.hasOwn(this.tools, call.name)) return;
    let result;
    try {
      result = JSON.parse(JSON.stringify((await this.tools[call.name].run(call.arguments, this)) ?? "done"));
    } catch (error) {
      result = { error: String(error?.message ?? error) };
      this.#raise({ type: "error", error });
    }
    // The turn may be over by now, and want no result.
    await this.#request({ type: "result", call: call.id, result }).catch(() => {});
  }

  #request(message, taken = () => {}) {
    return this.#host.request({ ...message, actor: this.name }, taken);
  }

  #at(time, type, run, turn) {
    this.#host.schedule.add({ time, type, actor: this, turn, run });
  }

  #raise(event) {
    this.#host.raise({ ...event, actor: this });
  }
}
