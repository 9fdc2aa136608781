// What all of three-vrm shows of a VRM, and of a .vrma in base64 played on it at 60 frames a second.
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin, VRMLookAtQuaternionProxy, createVRMAnimationClip } from "@pixiv/three-vrm-animation";
import { AnimationMixer, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export default async function playAvatar(avatar, vrma) {
  const warnings = [];
  console.warn = (message) => warnings.push(String(message));
  const loader = new GLTFLoader();
  // Node cannot decode images.
  loader.register(() => ({ name: "no textures", loadTexture: async () => new Texture() }));
  loader.register((parser) => new VRMLoaderPlugin(parser)).register((parser) => new VRMAnimationLoaderPlugin(parser));
  const parse = async (bytes) => (await loader.parseAsync(new Uint8Array(bytes).buffer, "")).userData;
  const { vrm } = await parse(avatar);
  const { vrmAnimations } = await parse(Buffer.from(vrma, "base64"));
  vrm.scene.add(Object.assign(new VRMLookAtQuaternionProxy(vrm.lookAt), { name: "gaze" }));

  const springs = [...(vrm.springBoneManager?.joints ?? [])];
  const place = (node) => node.getWorldPosition(new Vector3()).toArray();
  const bends = () => springs.map(({ bone }) => (2 * Math.acos(Math.min(1, Math.abs(bone.quaternion.w))) * 180) / Math.PI);
  for (let frame = 0; frame < 60; frame++) vrm.update(1 / 60);
  const resting = bends();

  const clip = createVRMAnimationClip(vrmAnimations[0], vrm), mixer = new AnimationMixer(vrm.scene), frames = [];
  mixer.clipAction(clip).play();
  for (let frame = 0; frame < clip.duration * 60 - 1; frame++) {
    mixer.setTime(frame / 60);
    vrm.humanoid.update();
    vrm.scene.updateMatrixWorld(true);
    if (frame === 0) vrm.springBoneManager?.reset();
    vrm.update(1 / 60);
    frames.push({ bends: bends(), tips: springs.map(({ child }) => place(child)), hand: place(vrm.humanoid.getRawBoneNode("leftHand")) });
  }
  const materials = (vrm.materials ?? []).map((material) => material.isMToonMaterial && [material.shadingShiftFactor, material.shadingToonyFactor, ...material.shadeColorFactor.toArray()]);
  const expressions = Object.fromEntries((vrm.expressionManager?.expressions ?? []).map((each) => [each.expressionName, each.binds.length]));
  return { meta: vrm.meta, warnings, springs: springs.map(({ bone }) => bone.name), resting, frames, materials, expressions };
}
