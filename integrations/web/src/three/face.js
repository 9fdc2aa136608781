// An actor's curves, on a model's morphs or on a VRM's expressions.

import { clamp } from "../numbers.js";
import { findNode, morphing, vrmOf } from "./nodes.js";

export class Face {
  #manager;
  /** What is moved: each has `set(weight)`, and the `[curve, weight]` pairs that it is the sum of. */
  #controls = new Map();

  /** `moves` is a rig's `face`, and `curves` are its curves' names. */
  static async of(model, curves, moves) {
    const face = new Face();
    face.#manager = vrmOf(model)?.expressionManager;
    for (const [index, curve] of curves.entries()) for (const move of moves[index]) await face.#bind(model, curve, move);
    return face;
  }

  /** A VRM's own update clears its morphs, so its `expressions` are set before that, and morphs after. */
  show(curves, { expressions }) {
    for (const { set, terms, expression } of this.#controls.values()) {
      if (Boolean(expression) !== expressions) continue;
      set(clamp(terms.reduce((sum, [curve, weight]) => sum + weight * (curves[curve] ?? 0), 0), 0, 1));
    }
  }

  async #bind(model, curve, move) {
    const { expression, morphs = [], morph, weight = 1 } = move;
    const add = (key, set) => {
      if (!this.#controls.has(key)) this.#controls.set(key, { set, expression, terms: [] });
      this.#controls.get(key).terms.push([curve, weight]);
    };
    if (expression && this.#manager?.getExpression(expression)) add(expression, (value) => this.#manager.setValue(expression, value));
    else if (expression) for (const each of morphs) await this.#bind(model, curve, each);
    else {
      for (const mesh of morphing(await findNode(model, move))) {
        add(`${mesh.id}#${morph}`, (value) => (mesh.morphTargetInfluences[morph] = value));
      }
    }
  }
}
