// The page of `kinesic serve`: a character beside a conversation with it.

import { Scene } from "../../../integrations/web/src/scene.js";
import { element, pageData } from "./dom.js";
import { loadMannequin } from "./mannequin.js";
import { PageActor } from "./npc-actor.js";
import { Conversation } from "./npc-conversation.js";
import { ActorView } from "./npc-view.js";

const SUGGESTIONS = ["Hello!", "Where is the lantern?", "Bow", "Sit on the stool", "Clap", "Stand up"];
const MUTED = "kinesic.muted", KEPT = "kinesic.chat";
const STATES = { reconnecting: "The server cannot be reached. Trying again…", closed: "Disconnected. Reload this page." };

const parts = Object.fromEntries([...document.querySelectorAll("[id]")].map((part) => [part.id, part]));
const { status, mute, mood, style, download, suggestions, message, halt, send, entering, token, dialog, persona, file } = parts;
const data = pageData();
const mesh = await loadMannequin(data.mannequin);
const view = new ActorView(parts.view, parts.portrait);
const conversation = new Conversation(parts.log, parts.scroll);
// Each tab has its own conversation, which lasts as long as the tab.
const kept = stored(() => JSON.parse(sessionStorage.getItem(KEPT))) ?? {};
let scene, npc, listening;
/** What the page is doing, while nothing else may be asked of it. */
let work;

/** Return what `use` makes of the browser's storage, unless that is blocked or full. */
function stored(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function keep(changes) {
  Object.assign(kept, changes, { entries: conversation.entries });
  stored(() => sessionStorage.setItem(KEPT, JSON.stringify(kept)));
}

const manner = () => ({ persona: persona.value, mood: mood.value, style: style.value });
const isAnswering = () => npc?.actor?.turn?.over === false;

function fail(error) {
  // A model's failure is in the log already.
  if (error.code !== "model") conversation.write("error", error.message);
}

async function busy(label, task) {
  if (work) return;
  work = label;
  refresh();
  await task().catch(fail);
  [work, listening] = [undefined, false];
  if (npc?.actor) keep({ persona: npc.actor.persona });
  refresh();
}

async function connect() {
  const join = (options) => Scene.connect(new URL(".", location), { token: token.value, browserVoice: true, ...options });
  try {
    return await join({ id: kept.id, save: kept.save });
  } catch (error) {
    if (!kept.save || !["gone", "refused"].includes(error.code)) throw error;
    conversation.write("note", `The character has forgotten what was said so far. ${error.message}`);
    return join({});
  }
}

async function start() {
  try {
    scene = await connect();
  } catch (error) {
    entering.hidden = error.code !== "token";
    token.select();
    throw error;
  }
  if (!entering.hidden) message.focus();
  entering.hidden = true;
  scene.muted = mute.ariaPressed === "true";
  scene.on("save", ({ id, save }) => keep({ id, save }));
  conversation.follow(scene);
  parts.model.textContent = scene.model;
  parts.scripted.hidden = !scene.scripted;
  npc = new PageActor(scene, view, mesh, data.modules);
  window.chat = { scene, view };
  await npc.begin(manner());
}

function refresh() {
  const ready = !work && Boolean(npc?.actor) && scene.state !== "closed";
  for (const control of [send, mood, style, file, parts.recast, parts.plain, ...suggestions.children]) control.disabled = !ready;
  if (document.activeElement === halt && !isAnswering()) message.focus();
  halt.disabled = !isAnswering();
  download.disabled = !ready || !conversation.canBeSaved;
  parts.plain.hidden = !npc?.isOwn;
  const doing = isAnswering() ? "Answering" : listening ? "Listening" : "Idle";
  const state = STATES[scene?.state] ?? work ?? (ready ? doing : "Not connected");
  if (status.textContent !== state) status.textContent = state;
}

function update() {
  requestAnimationFrame(update);
  if (!scene) return;
  scene.update();
  if (message.value.trim() && !listening && !isAnswering() && !work && scene.state === "open") listen();
  conversation.update(scene.time);
  refresh();
  view.draw(scene.time);
}

function listen() {
  listening = true;
  npc.actor?.interrupt().catch(fail);
}

function tell(text) {
  listening = false;
  conversation.write("player", text);
  npc.actor.tell(text).catch(fail);
}

function wear(chosen) {
  dialog.close();
  if (npc) busy("Loading the character…", () => npc.wear(chosen));
}

async function saveTurn() {
  const href = URL.createObjectURL(await npc.lastTurn());
  element("a", { href, download: "turn.glb" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

parts.saying.onsubmit = (event) => {
  event.preventDefault();
  if (message.value.trim()) tell(message.value.trim());
  message.value = "";
};
entering.onsubmit = (event) => {
  event.preventDefault();
  busy("Starting…", start);
};
parts.casting.onsubmit = () =>
  busy("Starting…", async () => {
    await npc.restart(manner());
    conversation.entries = [];
  });
for (const select of [mood, style]) {
  select.append(...data[`${select.id}s`].map((name) => element("option", { selected: name === kept[select.id] }, name)));
  select.onchange = () => {
    const change = { [select.id]: select.value };
    npc.actor.set(change).then(() => keep(change), fail);
  };
}
mute.onclick = () => {
  const muted = mute.ariaPressed !== "true";
  mute.ariaPressed = String(muted);
  if (scene) scene.muted = muted;
  stored(() => localStorage.setItem(MUTED, muted));
};
halt.onclick = listen;
download.onclick = () => saveTurn().catch(fail);
parts.cast.onclick = () => dialog.showModal();
parts.dismiss.onclick = () => dialog.close();
parts.plain.onclick = () => wear();
file.onchange = () => {
  if (file.files.length) wear(file.files[0]);
  file.value = "";
};
addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && !dialog.open && isAnswering() && listen());
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") wear(event.dataTransfer.files[0]);
  });
}
addEventListener("pagehide", () => {
  keep();
  // The browser's voice would talk on over the next page.
  globalThis.speechSynthesis?.cancel();
});

mute.ariaPressed = String(stored(() => localStorage.getItem(MUTED)) === "true");
persona.value = kept.persona ?? persona.value;
conversation.entries = kept.entries ?? [];
suggestions.append(...SUGGESTIONS.map((text) => element("button", { type: "button", onclick: () => tell(text) }, text)));
update();
await busy("Starting…", start);
