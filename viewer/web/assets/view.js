// The page of `kinesic view`.

import { CharacterView, loadCharacter } from "./character.js";
import { pageData } from "./dom.js";
import { loadMannequin } from "./mannequin.js";
import { mannequinView, stage } from "./stage.js";

const { entries, mannequin, character } = pageData();
const main = document.querySelector("main");

async function onCharacter() {
  const shared = await loadCharacter(character);
  return entries.map(({ findings }, index) => {
    const view = new CharacterView(shared, index);
    return { source: view, renderer: view, findings };
  });
}

async function onMannequin() {
  const mesh = await loadMannequin(mannequin);
  return Promise.all(entries.map((entry) => mannequinView(mesh, entry)));
}

try {
  window.player = stage(main, entries, await (character ? onCharacter() : onMannequin()));
} catch (error) {
  if (!character) throw error;
  main.textContent =
    `The character cannot be drawn: ${error.message}. It needs WebGL and three.js. ` +
    "Without a network, run `npm install three` and add `--three node_modules/three`.";
}
