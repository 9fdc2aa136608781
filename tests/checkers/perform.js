// Where a character's nodes go in three.js at `moments`, each [animation, time], after its rest pose.
// With `vertices`, so do its skinned vertices. With `vrma`, files in base64, three-vrm plays those on it.
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export default async function perform(bytes, { moments, vrma = [], vertices = false }) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  // Node cannot decode images.
  loader.register(() => ({ name: "no textures", loadTexture: async () => new Texture() }));
  const parse = (content) => loader.parseAsync(new Uint8Array(content).buffer, "");

  let file, animations;
  if (vrma.length) {
    const { VRMHumanoidLoaderPlugin } = await import("@pixiv/three-vrm");
    const { VRMAnimationLoaderPlugin, createVRMAnimationClip } = await import("@pixiv/three-vrm-animation");
    loader.register((parser) => new VRMHumanoidLoaderPlugin(parser));
    loader.register((parser) => new VRMAnimationLoaderPlugin(parser));
    file = await parse(bytes);
    const meta = { metaVersion: file.parser.json.extensions.VRM ? "0" : "1" };
    const played = await Promise.all(vrma.map((content) => parse(Buffer.from(content, "base64"))));
    const avatar = { humanoid: file.userData.vrmHumanoid, meta };
    animations = played.map(({ userData }) => createVRMAnimationClip(userData.vrmAnimations[0], avatar));
  } else {
    file = await parse(bytes);
    animations = file.animations;
  }
  const { scene, parser } = file;
  const nodes = await parser.getDependencies("node");
  const meshes = vertices ? scene.getObjectsByProperty("isSkinnedMesh", true) : [];
  const mixer = new AnimationMixer(scene);
  const point = new Vector3();
  const pack = (numbers) => Buffer.from(Float32Array.from(numbers).buffer).toString("base64");
  // Of a dense mesh, every few vertices are enough.
  const count = (mesh) => mesh.geometry.attributes.position.count;
  const step = Math.ceil(meshes.reduce((sum, mesh) => sum + count(mesh), 0) / 12000);
  const eachVertex = (get) =>
    meshes.flatMap((mesh) => Array.from({ length: count(mesh) / step }, (_, i) => get(mesh, i * step)));

  function snapshot() {
    scene.updateMatrixWorld(true);
    return {
      nodes: pack(nodes.flatMap((node) => node.getWorldPosition(point).toArray())),
      matrices: pack(nodes.flatMap((node) => node.matrixWorld.elements)),
      vertices: pack(eachVertex((mesh, i) => mesh.localToWorld(mesh.getVertexPosition(i, point)).toArray()).flat()),
    };
  }

  function play([animation, time]) {
    mixer.stopAllAction();
    const action = mixer.clipAction(animations.at(animation)).setLoop(LoopOnce);
    action.clampWhenFinished = true;
    action.play();
    mixer.setTime(time);
    file.userData.vrmHumanoid?.update();
    return snapshot();
  }

  const movers = eachVertex(({ geometry: { attributes }, skeleton }, i) => {
    const weights = [0, 1, 2, 3].map((k) => attributes.skinWeight.getComponent(i, k));
    return nodes.indexOf(skeleton.bones[attributes.skinIndex.getComponent(i, weights.indexOf(Math.max(...weights)))]);
  });
  return { movers, poses: [snapshot(), ...moments.map(play)] };
}
