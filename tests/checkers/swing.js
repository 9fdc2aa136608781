// Where a GLB's marked nodes go when the web package's `Body` shows poses on it.
// `script` is a module whose default is a function from three.js to the package's parts.
import * as three from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export default async function swing(bytes, { script, actor, bones, poses, fps }) {
  const { Body, SPRINGS } = await (await import(`data:text/javascript,${encodeURIComponent(script)}`)).default(three);
  const model = await new GLTFLoader().parseAsync(bytes.buffer, "");
  const body = await Body.of(model, actor, bones), marked = [];
  model.scene.traverse((node) => node.userData.kinesic && marked.push(node));
  const frames = poses.map((pose, frame) => {
    body.show({ ...pose, curves: {} }, frame && 1 / fps);
    return Object.fromEntries(marked.map((node) => [node.name, node.getWorldPosition(new three.Vector3()).toArray()]));
  });
  return { SPRINGS, frames };
}
