// What the chat page's actor looks like. A figure has `pose(actor, matrices)`, and then `draw(pen, lens, camera)`.

import { drawFigure } from "./mannequin.js";
import { deform } from "./skin.js";
import { LitScene, importThree, parseModel } from "./webgl.js";

const PATIENCE = 30_000; // Milliseconds. With no network, a request may hang for minutes before it fails.

export class MannequinFigure {
  #mesh;
  #posed;

  constructor(mesh) {
    this.#mesh = mesh;
  }

  pose({ pose }, matrices) {
    this.#posed = { ...this.#mesh, ...deform(this.#mesh, matrices, pose.curves) };
  }

  draw(pen, lens) {
    drawFigure(pen, lens, this.#posed, []);
  }

  dispose() {}
}

/** The user's own character, drawn by three.js. */
export class OwnFigure {
  #three;
  #gltf;
  #scene;
  #posedAt;

  /** `modules` are those of three.js, and `file` is a Blob. */
  static async load(modules, file) {
    const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
    const three = await Promise.race([importThree(modules).catch(() => {}), late]);
    if (!three) throw new Error("Your own character needs three.js, which could not be fetched. Connect to the internet, and reload this page.");
    try {
      return new OwnFigure(three, await parseModel(three, await file.arrayBuffer()));
    } catch (error) {
      throw new Error(`three.js could not draw that file, which must be a GLB or a VRM: ${error.message}`);
    }
  }

  constructor(three, gltf) {
    [this.#three, this.#gltf] = [three, gltf];
    this.#scene = new LitScene(three, gltf.scene);
  }

  /** Get ready for an actor that is solved on this character. `bodyClass` is from chat.py. */
  async bind(actor, bones) {
    this.body = await (await bodyClass(this.#three)).of(this.#gltf, actor, bones);
  }

  pose({ pose }) {
    const now = performance.now() / 1000;
    this.body.show(pose, now - (this.#posedAt ?? now));
    this.#posedAt = now;
  }

  draw(pen, lens, camera) {
    this.#scene.draw(pen, lens, camera);
  }

  dispose() {
    this.#scene.root.traverse(({ geometry, material }) => {
      const materials = [material ?? []].flat();
      const textures = materials.flatMap((each) => Object.values(each)).filter((value) => value?.isTexture);
      for (const owned of [geometry, ...materials, ...textures]) owned?.dispose();
    });
  }
}
