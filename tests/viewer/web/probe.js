// A page that hands the player's parts to the tests.

import { element, pageData } from "../../../viewer/web/assets/dom.js";
import { MannequinRenderer, loadMannequin } from "../../../viewer/web/assets/mannequin.js";
import { Player } from "../../../viewer/web/assets/player.js";
import { deform, poseBones } from "../../../viewer/web/assets/skin.js";
import { ClipSource } from "../../../viewer/web/assets/sources.js";

const data = pageData();
const mesh = await loadMannequin(data.mannequin);
const views = await Promise.all(
  data.clips.map(async ({ clip, findings }) => ({
    source: await ClipSource.from(clip),
    renderer: new MannequinRenderer(mesh),
    findings,
  })),
);
const player = new Player(views);
const row = element("div", { style: "display: flex" });
row.append(...views.map((view) => element("div", { style: "width: 300px" }, view.renderer.element)));
document.body.append(row, player.controls.element);
Object.assign(window, { data, mesh, player, Player, deform, poseBones });
