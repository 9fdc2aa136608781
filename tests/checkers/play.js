// Where a GLB's bones and vertices go in three.js, for each of some {animation, time, vertices}.
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export default async function play(file, requests) {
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

  return requests.map(sample);
}
