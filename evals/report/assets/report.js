// One task's clips at a time, side by side, with their findings and transcripts.

import { element, pageData } from "../../../viewer/web/assets/dom.js";
import { MannequinRenderer, loadMannequin } from "../../../viewer/web/assets/mannequin.js";
import { Player } from "../../../viewer/web/assets/player.js";
import { ClipSource } from "../../../viewer/web/assets/sources.js";

const OPEN_FINDINGS = 2;
const part = (id) => document.getElementById(id);
const data = pageData();
const mesh = await loadMannequin(data.mannequin);
const picker = part("task");
let player;

async function showTask(index) {
  const task = data.tasks.at(index % data.tasks.length);
  picker.selectedIndex = data.tasks.indexOf(task);
  const views = await Promise.all(task.samples.map(viewOf));
  if (task !== data.tasks[picker.selectedIndex]) return;
  player?.close();
  player = views.some(Boolean) ? new Player(views.filter(Boolean)) : null;
  part("request").textContent = task.request;
  part("expectations").replaceChildren(...task.expect.map((text) => element("li", {}, text)));
  part("controls").replaceChildren(player?.controls.element ?? "");
  part("cards").replaceChildren(...task.samples.map((sample, n) => card(sample, views[n])));
  if (!views.length) part("cards").append("This page holds no sample of this task.");
}

async function viewOf({ clip, findings }) {
  return clip && { source: await ClipSource.from(clip), renderer: new MannequinRenderer(mesh), findings };
}

function card(sample, view) {
  const title = data.repeats ? `${sample.name}, repeat ${sample.repeat}` : sample.name;
  const outcome = sample.faults.length
    ? element("p", { className: "outcome error" }, sample.faults.join(", "))
    : element("p", { className: "outcome good" }, "success");
  const findings = sample.findings.map(findingItem);
  if (sample.unlisted) findings.push(element("li", {}, `${sample.unlisted} more are in the JSON.`));
  const more = findings.length - OPEN_FINDINGS + Math.max(sample.unlisted - 1, 0);
  const folded = element("ul", {}, ...findings.splice(OPEN_FINDINGS));
  const transcript = () => showTranscript(title, sample.turns);
  return element(
    "article",
    {},
    view?.renderer.element ?? element("p", { className: "stage failure" }, sample.failure),
    element("h3", {}, title),
    outcome,
    element("ul", {}, ...sample.verdicts.map(verdictItem), ...findings),
    more > 0 && element("details", {}, element("summary", {}, `${more} more`), folded),
    sample.turns.length && element("button", { onclick: transcript }, "Transcript"),
  );
}

function verdictItem({ expectation, met, detail }, index) {
  const text = met ? `expectation ${index + 1}` : `expectation ${index + 1}: ${detail}`;
  return element("li", { className: met ? "met" : "unmet", title: `${expectation}: ${detail}` }, text);
}

function findingItem({ severity, message, time }) {
  const item = element("li", { className: severity }, message);
  if (time != null) item.onclick = () => player.controls.show(time);
  return item;
}

function showTranscript(title, turns) {
  const dialog = part("transcript");
  dialog.querySelector("h3").textContent = title;
  const blocks = turns.map(([role, text]) =>
    element("details", { open: role !== "system" }, element("summary", {}, role), element("pre", {}, data.texts[text])),
  );
  dialog.querySelector("div").replaceChildren(...blocks);
  dialog.showModal();
}

picker.append(...data.tasks.map((task) => new Option(`${task.id}: ${task.request.slice(0, 80)}`)));
picker.onchange = () => showTask(picker.selectedIndex);
part("previous").onclick = () => showTask(picker.selectedIndex - 1);
part("next").onclick = () => showTask(picker.selectedIndex + 1);
for (const link of document.querySelectorAll("[data-task]")) link.onclick = () => showTask(Number(link.dataset.task));
part("transcript").onclick = ({ target, currentTarget }) => {
  if (target === currentTarget) target.close();
};
await showTask(0);
