// The player inside a chat host, as an MCP App. Each tool result brings a clip in its `_meta`.

import { pageData } from "./dom.js";
import { loadMannequin } from "./mannequin.js";
import { mannequinView, stage } from "./stage.js";

const { mannequin, key, version } = pageData();
const mesh = await loadMannequin(mannequin);
const main = document.querySelector("main");
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
let player = null;

const handlers = {
  async "ui/notifications/tool-result"({ _meta, content = [] }) {
    const entry = _meta?.[key];
    const view = entry && (await mannequinView(mesh, entry));
    player?.close();
    if (view) player = stage(main, [entry], [view]);
    else main.textContent = content.find((block) => block.text)?.text ?? "There is no clip to play.";
  },
  "ui/notifications/tool-cancelled": () => (main.textContent = "Cancelled."),
  "ui/resource-teardown": () => player?.close(),
  ping() {},
};

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params } = data;
  if (!method) return id === "hello" && begin();
  const known = Object.hasOwn(handlers, method);
  if (known) handlers[method](params ?? {});
  if (id != null) send(known ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
});

function begin() {
  send({ method: "ui/notifications/initialized" });
  const report = () => send({ method: "ui/notifications/size-changed", params: { height: document.body.offsetHeight } });
  new ResizeObserver(report).observe(document.body);
}

const appInfo = { name: "kinesic", version };
send({ id: "hello", method: "ui/initialize", params: { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" } });
