// Play a GLB's animations in three.js, and print where its bones and vertices go as JSON.
// node play.js FILE, with a list of {animation, time, vertices} on standard input.
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const file = new Uint8Array(readFileSync(process.argv[2]));
const { scene, animations } = await new GLTFLoader().parseAsync(file.buffer, "");
const mixer = new AnimationMixer(scene);
const point = new Vector3();

function sample({ animation, time, vertices }) {
  const clip = animations[animation];
  mixer.stopAllAction();
  const action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  action.play();
  mixer.setTime(time);
  scene.updateMatrixWorld(true);

  const result = { name: clip.name, duration: clip.duration, bones: {}, rest: [], posed: [] };
  scene.traverse((node) => {
    if (node.isBone) result.bones[node.name] = node.getWorldPosition(point).toArray();
    if (!node.isSkinnedMesh || !vertices) return;
    const positions = node.geometry.attributes.position;
    for (let i = 0; i < positions.count; i++) {
      result.rest.push(point.fromBufferAttribute(positions, i).toArray());
      result.posed.push(node.localToWorld(node.getVertexPosition(i, point)).toArray());
    }
  });
  return result;
}

console.log(JSON.stringify(JSON.parse(await text(process.stdin)).map(sample)));
