// The chat page's one actor: who it is, and on which character it is shown.

import { MannequinFigure, OwnFigure } from "./npc-figures.js";
import { THINGS } from "./npc-room.js";

const NAME = "npc", MANNEQUIN = "mannequin.glb";

export class PageActor {
  #scene;
  #view;
  #mannequin;
  #modules;

  /** `mesh` is the mannequin's, and `modules` are three.js's. */
  constructor(scene, view, mesh, modules) {
    [this.#scene, this.#view, this.#mannequin, this.#modules] = [scene, view, new MannequinFigure(mesh), modules];
  }

  get actor() {
    return this.#scene.actors.get(NAME);
  }

  get isOwn() {
    return ![null, undefined, MANNEQUIN].includes(this.actor?.character);
  }

  /** Show the scene's actor, or else a new one. If its character cannot be had, it goes on as the mannequin. */
  async begin(manner) {
    await Promise.all(THINGS.map((thing) => this.#scene.place(...thing)));
    await this.#scene.add(NAME, manner);
    if (!this.isOwn) return this.#show(this.#mannequin);
    try {
      const file = await this.#scene.fetch(`characters/${encodeURIComponent(this.actor.character)}`);
      return await this.#show(await OwnFigure.load(this.#modules, await file.blob()));
    } catch (error) {
      await this.wear();
      throw error;
    }
  }

  /** Begin again as someone else, on the same character. */
  restart(manner) {
    return this.#replace(this.#view.figure, async ({ character }) => ({ ...manner, character }));
  }

  /** Go on with the conversation on the character in a file, or with none on the mannequin. */
  async wear(file) {
    const character = file ? await this.#scene.upload(file) : MANNEQUIN;
    await this.#replace(file ? await OwnFigure.load(this.#modules, file) : this.#mannequin, async (save) => {
      // A saved pose suits only the build that it was saved on, so the body begins afresh.
      const { body } = await (await this.#scene.add(NAME, { character, mood: save.mood, style: save.style })).save();
      await this.#scene.remove(NAME);
      return { save: { ...save, body }, character };
    });
  }

  /** Return the animation of its last turn, as a GLB. */
  async lastTurn() {
    return (await this.#scene.fetch(`scenes/${this.#scene.id}/${NAME}/motion.glb`)).blob();
  }

  /** If the new actor is refused, the old one comes back. */
  async #replace(figure, optionsFrom) {
    const save = await this.actor.save(), before = this.#view.figure ?? this.#mannequin;
    await this.#scene.remove(NAME);
    try {
      await this.#scene.add(NAME, await optionsFrom(save));
      await this.#show(figure);
    } catch (error) {
      if (this.actor) await this.#scene.remove(NAME);
      await this.#scene.add(NAME, { save });
      await this.#show(before);
      throw error;
    }
  }

  async #show(figure) {
    await figure.bind?.(this.actor, this.#scene.bones);
    this.#view.show(this.actor, this.#scene.bones, figure);
  }
}
