// The page of `kinesic serve`: a character beside a conversation with it.

import { element, pageData } from "./dom.js";
import { loadMannequin } from "./mannequin.js";
import { NeedsToken, RemoteNpc, useToken } from "./npc-client.js";
import { Conversation } from "./npc-conversation.js";
import { Playback } from "./npc-playback.js";
import { SceneRenderer, THINGS } from "./npc-scene.js";
import { Player } from "./player.js";

const SUGGESTIONS = ["Hello!", "Where is the lantern?", "Bow", "Sit down", "Clap", "Stand up"];
const CAMERA = { yaw: -0.25, pitch: 0.14, zoom: 0.9 };

const { scene, status, model, casting, persona, scripted, log, suggestions, saying, message, send, entering, token } =
  Object.fromEntries([...document.querySelectorAll("[id]")].map((part) => [part.id, part]));
const mesh = await loadMannequin(pageData().mannequin);
const view = { source: new Playback(mesh.names), renderer: new SceneRenderer(mesh) };
const player = (window.player = new Player([view]));
let conversation;

function enable(enabled) {
  for (const button of [send, ...suggestions.children]) button.disabled = !enabled;
}

async function start() {
  enable(false);
  casting.inert = true;
  try {
    const npc = await RemoteNpc.create(persona.value, THINGS);
    conversation?.npc.delete();
    log.replaceChildren();
    entering.hidden = true;
    player.clock.time = npc.time;
    view.source = new Playback(mesh.names);
    const show = (entry) => conversation?.npc === npc && log.append(entry);
    conversation = new Conversation({ npc, playback: view.source, clock: player.clock, show });
    model.textContent = npc.model;
    scripted.hidden = !npc.scripted;
  } catch (error) {
    log.append(element("p", { className: "error" }, error.message));
    if (error instanceof NeedsToken) {
      entering.hidden = false;
      token.select();
    }
  }
  casting.inert = false;
  enable(Boolean(conversation));
}

function update() {
  requestAnimationFrame(update);
  if (!conversation) return;
  if (message.value.trim()) conversation.listen();
  conversation.update();
  view.renderer.stool = conversation.stool();
  if (status.textContent !== conversation.state) status.textContent = conversation.state;
}

/** Keep the log's end in sight as it grows, unless the reader has scrolled back. */
function follow() {
  let height = 0;
  new MutationObserver(() => {
    if (log.scrollTop + log.clientHeight > Math.min(height, log.scrollHeight) - 40) log.scrollTop = log.scrollHeight;
    height = log.scrollHeight;
  }).observe(log, { childList: true, subtree: true });
}

function tell(text) {
  conversation.tell(text);
  log.scrollTop = log.scrollHeight;
}

saying.onsubmit = (event) => {
  event.preventDefault();
  if (message.value.trim()) tell(message.value.trim());
  message.value = "";
};
casting.onsubmit = (event) => {
  event.preventDefault();
  casting.parentElement.open = false;
  start();
};
entering.onsubmit = (event) => {
  event.preventDefault();
  useToken(token.value);
  start();
};
addEventListener("pagehide", ({ persisted }) => persisted || conversation?.npc.delete());

Object.assign(player.orbit, CAMERA);
view.renderer.element.addEventListener("dblclick", () => Object.assign(player.orbit, CAMERA));
scene.prepend(view.renderer.element);
suggestions.append(...SUGGESTIONS.map((text) => element("button", { type: "button", onclick: () => tell(text) }, text)));
follow();
update();
await start();
