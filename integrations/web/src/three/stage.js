// A scene that plays on three.js's objects.

import { PositionalAudio } from "three";
import { clamp, seconds } from "../numbers.js";
import { Scene } from "../scene.js";
import { Body } from "./body.js";
import { glbOf } from "./file.js";
import { rootOf, vrmOf } from "./nodes.js";
import { Prop } from "./prop.js";
import { facingOf, inSpace } from "./space.js";
import { View } from "./view.js";
import { rigOfVrm } from "./vrm.js";

// What has moved by some metres or degrees is told of, but no more often than every few seconds.
const MOVED = 0.01, TURNED = 2, EVERY = 0.1;
const WALKING = 0.2; // Metres a second.
const ARMS_EASE = 0.3; // Seconds.
const SAME_SIZE = 0.03;

const apart = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const turned = (a, b) => Math.abs(((((a - b) % 360) + 540) % 360) - 180) > TURNED;

export class Stage extends Scene {
  #space;
  #listener;
  #view;
  #props = new Map();
  /** By name, what the game moves: its `stance()`, with what was last `sent`, and when. */
  #followed = new Map();
  /** By name, each actor that has a model, with its `sound`, where it last `stood`, and whether the view `chooses` its detail. */
  #cast = new Map();

  constructor(url, { space, listener, camera, ...options }) {
    super(url, { audio: listener?.context, ...options });
    [this.#space, this.#listener] = [space, listener];
    this.#view = camera && new View(camera, space);
    this.on("removed", ({ name }) => this.#forget(name));
    // The server may have come back from an older save.
    this.on("state", ({ state }) => {
      for (const followed of this.#followed.values()) followed.sent = undefined;
      if (state === "closed") for (const name of [...this.#followed.keys(), ...this.#cast.keys()]) this.#forget(name);
    });
  }

  /** As the core's, with a `model` to play on. It begins where the model stands. */
  async add(name, { model, upload, ...options } = {}) {
    if (!model) return super.add(name, options);
    if (!rootOf(model)?.isObject3D) throw new TypeError("A model is what GLTFLoader gives, a VRM, or an Object3D.");
    const isNew = !this.actors.has(name), { position, quaternion } = inSpace(rootOf(model), this.#space);
    if (upload && isNew) options.character = await this.upload(upload === true ? glbOf(model) : upload);
    const stance = options.save ? {} : { place: [position.x, 0, position.z], facing: facingOf(quaternion) };
    let actor = await super.add(name, { ...stance, ...options });
    this.#forget(name);
    const vrm = !actor.character && vrmOf(model), rig = vrm ? rigOfVrm(vrm, actor, this.bones) : actor.rig;
    const body = await Body.of(model, { ...actor, rig }, this.bones, this.#space).catch(async (error) => {
      if (isNew) await this.remove(name);
      throw error;
    });
    // Only the rig tells that a file faces another way than +Z.
    const { facing } = body.stance();
    if (isNew && !options.save && options.facing === undefined && turned(facing, stance.facing)) {
      await this.remove(name);
      actor = await super.add(name, { ...stance, ...options, facing });
    }
    this.#embody(actor, body, !options.detail);
    if (!vrm && Math.abs(body.size - 1) > SAME_SIZE) {
      const message = `The model of ${name} is ${body.size.toFixed(2)} times its file's size, so its hands will miss things. Scale the file, or the space.`;
      this.emit({ type: "note", actor, message });
    }
    return actor;
  }

  /** Have an Object3D be a thing, or the "player"'s eyes, wherever the game moves it. */
  async follow(name, object, options = {}) {
    if (!object?.isObject3D) throw new TypeError(`Give an Object3D to follow as ${name}.`);
    this.#forget(name);
    const prop = name === "player" ? undefined : new Prop(object, this.#space, options);
    const stance = () => (prop ? prop.free && prop.stance() : { place: inSpace(object, this.#space).position.toArray() });
    const followed = { stance, sent: stance(), at: seconds() }, saved = this.things.get(name);
    // A save knows where an actor left it.
    if (prop && saved?.use === "hold") {
      prop.putDown(saved);
      prop.show(saved, Infinity);
    } else await this.place(name, followed.sent.place, followed.sent);
    if (prop) this.#props.set(name, prop);
    this.#followed.set(name, followed);
  }

  show(elapsed) {
    for (const member of this.#cast.values()) {
      const { actor } = member;
      if (actor.legs === "game" && elapsed) this.#yieldArms(member, elapsed);
      actor.body.show(actor.pose, elapsed);
    }
    for (const [name, prop] of this.#props) prop.show(this.things.get(name), elapsed);
    if (this.state !== "open") return;
    for (const [name, followed] of this.#followed) this.#report(name, followed);
    if (this.#view) this.#chooseDetails();
  }

  #chooseDetails() {
    this.#view.update();
    for (const { actor, chooses } of this.#cast.values()) {
      const detail = chooses ? this.#view.detailOf(actor) : actor.detail;
      if (detail !== actor.detail) actor.setDetail(detail).catch(() => {});
    }
  }

  #embody(actor, body, chooses) {
    const sound = this.#listener && actor.output && new PositionalAudio(this.#listener);
    if (sound) {
      actor.output.disconnect();
      (body.bone("head") ?? body.root).add(sound.setNodeSource(actor.output));
    }
    actor.body = body;
    this.#cast.set(actor.name, { actor, sound, chooses });
    if (actor.legs === "game") this.#followed.set(actor.name, { stance: () => body.stance(), at: -Infinity });
    body.show(actor.pose);
  }

  #forget(name) {
    const { actor, sound } = this.#cast.get(name) ?? {}, prop = this.#props.get(name);
    if (prop && !prop.free) prop.putDown();
    sound?.removeFromParent();
    actor?.body.dispose();
    if (actor) actor.body = undefined;
    for (const names of [this.#cast, this.#props, this.#followed]) names.delete(name);
  }

  /** Arms that have nothing to do swing with the game's walk. */
  #yieldArms(member, elapsed) {
    const { actor, stood } = member, { place } = actor.body.stance();
    const walks = stood && apart(place, stood) > WALKING * elapsed;
    const wanted = !walks || actor.busy || Object.keys(actor.holding).length > 0;
    actor.body.arms = clamp(actor.body.arms + (wanted ? elapsed : -elapsed) / ARMS_EASE, 0, 1);
    member.stood = place;
  }

  #report(name, followed) {
    if (followed.waiting || (this.speed && seconds() < followed.at + EVERY)) return;
    const stance = followed.stance(), { sent } = followed, thing = this.things.get(name);
    // While an actor has it, the server knows best where it is.
    if (!stance || thing?.grab) return void (followed.sent = thing);
    if (sent && apart(stance.place, sent.place) < MOVED && !turned(stance.facing ?? 0, sent.facing ?? 0)) return;
    Object.assign(followed, { sent: stance, at: seconds(), waiting: true });
    this.place(name, stance.place, stance)
      .catch((error) => error.code === "refused" && this.emit({ type: "error", error }))
      .finally(() => (followed.waiting = false));
  }
}
