// Clips side by side under one timeline, each with its name and its findings.

import { element } from "./dom.js";
import { MannequinRenderer } from "./mannequin.js";
import { Player } from "./player.js";
import { ClipSource } from "./sources.js";

/** Return the player's view of one of `pack_entry`'s entries, on the mannequin. */
export async function mannequinView(mesh, { clip, findings }) {
  return { source: await ClipSource.from(clip), renderer: new MannequinRenderer(mesh), findings };
}

/** Fill `main` with the views, and return their player. */
export function stage(main, entries, views) {
  const player = new Player(views);
  const item = ({ severity, message, time }) => {
    const onclick = () => time != null && player.controls.show(time);
    return element("li", { className: severity }, element("button", { type: "button", onclick }, message));
  };
  const cards = entries.map(({ name, summary, findings }, index) =>
    element(
      "figure",
      {},
      views[index].renderer.element,
      element("figcaption", {}, element("b", {}, name), summary),
      element("ul", {}, ...findings.map(item)),
    ),
  );
  main.replaceChildren(element("div", { className: "cards" }, ...cards), player.controls.element);
  return player;
}
