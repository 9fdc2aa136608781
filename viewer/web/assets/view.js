// The page of `kinesic view`.

import { CharacterView, loadCharacter } from "./character.js";
import { element, pageData } from "./dom.js";
import { loadMannequin } from "./mannequin.js";
import { mannequinView, stage } from "./stage.js";
import { importThree } from "./webgl.js";

const PATIENCE = 3000; // Milliseconds. With no network, a request may hang for minutes before it fails.
const { entries, mannequin, character } = pageData();
const main = document.querySelector("main");
const notice = element("p", { className: "notice", role: "status" });
main.before(notice);

function show(views) {
  window.player?.close();
  window.player = stage(main, entries, views);
}

async function showMannequin() {
  const mesh = await loadMannequin(mannequin);
  show(await Promise.all(entries.map((entry) => mannequinView(mesh, entry))));
}

async function showCharacter() {
  const install = `run \`npm install ${character.packages}\` and give kinesic view \`--three node_modules/three\``;
  let standIn, fetched;
  const fallBack = (why) => {
    notice.textContent = `This is the mannequin in the character's place. ${why}`;
    return (standIn ??= showMannequin());
  };
  const timer = setTimeout(fallBack, PATIENCE, `three.js has not come yet. To do without a network, ${install}.`);
  try {
    fetched = await importThree(character.modules).finally(() => clearTimeout(timer));
    const shared = await loadCharacter(character);
    await standIn;
    notice.textContent = character.lacksToon ? `For a VRM's toon look, ${install}.` : "";
    const views = entries.map((_, index) => new CharacterView(shared, index));
    show(views.map((view, index) => ({ source: view, renderer: view, findings: entries[index].findings })));
  } catch (error) {
    const offline = `three.js could not be fetched. To do without a network, ${install}.`;
    await fallBack(fetched ? `three.js could not draw it: ${error.message}` : offline);
  }
}

await (character ? showCharacter() : showMannequin());
