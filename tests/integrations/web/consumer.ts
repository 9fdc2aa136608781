// A game that uses the package, for `tsc --strict`.

import { KinesicError, connect as connectCore, type Pose, type Save, type Turn } from "kinesic";
import { connect } from "kinesic/three";
import { AudioListener, Group, Mesh, PerspectiveCamera } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const core = await connectCore(new URL("http://localhost:8766"), { token: "secret", browserVoice: true });
const pose: Pose = (await core.add("Ada", { place: [0, 0, 1] })).pose;
const save: Save = await core.save();

const stage = await connect("http://localhost:8766", { save, space: new Group(), listener: new AudioListener(), camera: new PerspectiveCamera() });
const gltf = await new GLTFLoader().loadAsync("mara.vrm");
const mara = await stage.add("Mara", {
  model: gltf,
  upload: true,
  legs: "game",
  tools: { sell: { description: "Sell ale.", run: ({ mugs }: { mugs: number }, actor) => `${actor.name} sold ${mugs}` } },
});
const bram = await stage.add("Bram", { model: gltf.scene.clone(), character: "bram.glb", detail: "far" });
await bram.setDetail("hidden");
await stage.follow("player", new PerspectiveCamera());
await stage.follow("mug", new Mesh(), { use: "hold" });
mara.body.weight = 0.5;
mara.body.bone("head")?.add(new Group());

const stop: () => void = stage.on("grab", ({ actor, thing, hand }) => console.log(actor.name, thing.length, hand === "left"));
mara.on("word", ({ turn, text }) => console.log(turn.text, text.length, pose.root[1]));
try {
  const turn: Turn = await mara.say("Hello.", { to: bram });
  await bram.do("pick up mug", { route: [[turn.end, 0, 1]] });
} catch (error) {
  if (error instanceof KinesicError && error.code === "token") stop();
}

// @ts-expect-error: a use that there is not
await stage.follow("mug", new Mesh(), { use: "drink" });
// @ts-expect-error: an event that there is not
mara.on("grabbed", stop);
// @ts-expect-error: the core has no models
await core.add("Bram", { model: gltf });
