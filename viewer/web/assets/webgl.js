// What the pages that draw a user's own character do with three.js, which their import maps find.

import { KEY_LIGHT } from "./mannequin.js";

let webgl; // Browsers allow a page few WebGL contexts, so its pictures take turns with one.

/** Return all that the `modules` export, as one object. They are from `modules_for` in three.py. */
export async function importThree(modules) {
  return Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));
}

/** Return the glTF in some bytes, with a VRM's toon look if `three` has three-vrm. */
export async function parseModel(three, bytes) {
  const loader = new three.GLTFLoader();
  if (three.MeshoptDecoder) loader.setMeshoptDecoder(three.MeshoptDecoder);
  if (three.DRACOLoader) loader.setDRACOLoader(new three.DRACOLoader());
  if (three.VRMLoaderPlugin) {
    // We move the file's own nodes, and these would refuse an avatar for a missing bone or licence.
    const unused = ["meta", "humanoid", "expression", "lookAt", "firstPerson", "springBone", "nodeConstraint"];
    const options = Object.fromEntries(unused.map((name) => [`${name}Plugin`, { afterRoot() {} }]));
    loader.register((parser) => new three.VRMLoaderPlugin(parser, options));
  }
  const gltf = await loader.parseAsync(bytes, "");
  // A posed limb can be in view while the box of the mesh at rest is not.
  gltf.scene.traverse((node) => (node.frustumCulled = false));
  // A toon material has no opacity, cut-off or texture transform until its first update.
  for (const material of gltf.userData.vrmMToonMaterials ?? []) material.update(0);
  return gltf;
}

/** Some of three.js's objects, lit as the mannequin is. Making one throws if there is no WebGL. */
export class LitScene {
  #eye;

  constructor(three, ...objects) {
    webgl ??= new three.WebGLRenderer({ alpha: true, antialias: true });
    const key = new three.DirectionalLight(0xffffff, 1.9);
    key.position.set(...KEY_LIGHT);
    this.#eye = new three.PerspectiveCamera().add(key, key.target);
    this.root = new three.Scene().add(...objects, this.#eye, new three.HemisphereLight(0xffffff, 0x8a8580, 1.6));
  }

  draw(pen, { width, height, focal }, camera) {
    const eye = Object.assign(this.#eye, { aspect: width / height, fov: (Math.atan(height / 2 / focal) * 360) / Math.PI });
    eye.position.set(...camera.eye);
    eye.lookAt(...camera.target);
    eye.updateProjectionMatrix();
    // Pictures of any size share a corner of one canvas, as to resize it for each is slow.
    const [wide, high] = [pen.canvas.width, pen.canvas.height], canvas = webgl.domElement;
    if (canvas.width < wide || canvas.height < high) webgl.setSize(Math.max(canvas.width, wide), Math.max(canvas.height, high), false);
    webgl.setViewport(0, 0, wide, high);
    webgl.render(this.root, eye);
    pen.drawImage(canvas, 0, canvas.height - high, wide, high, 0, 0, width, height);
  }
}
