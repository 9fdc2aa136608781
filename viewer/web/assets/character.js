// A user's own character in the player, with its clips as the animations of a GLB.

import { drawBodyShadow, drawFloor } from "./floor.js";
import { freshPicture } from "./lens.js";
import { SEE_THROUGH } from "./mannequin.js";
import { drawFindings } from "./rings.js";
import { Scenery } from "./sources.js";
import { LitScene, importThree, parseModel } from "./webgl.js";

/** Return what all views of a character share. `packed` is from `_pack_character` in view.py. */
export async function loadCharacter({ glb, modules, ...rest }) {
  const three = await importThree(modules);
  const bytes = await (await fetch(`data:model/gltf-binary;base64,${glb}`)).arrayBuffer();
  const { scene: model, animations, parser } = await parseModel(three, bytes);

  const stand = new three.Group().add(model);
  stand.matrixAutoUpdate = false;
  stand.matrix.set(...rest.toStage.flat());
  const played = animations.slice(-rest.clips);
  const scenery = await Promise.all(rest.scenery.map((packed, index) => Scenery.from(packed, played[index].duration)));
  const solids = scenery.flatMap(({ pieces }) => pieces.map(({ solid }) => solid));
  const meshes = new Map(solids.map((solid) => [solid, meshOf(three, solid, rest.colours)]));
  const things = new three.Group();
  things.scale.setScalar(rest.zoom);
  const nodes = Object.entries(rest.nodes).map(async ([bone, node]) => [bone, await parser.getDependency("node", node)]);
  return {
    three,
    scene: new LitScene(three, stand, things),
    animations: played,
    scenery,
    meshes,
    things,
    mixer: new three.AnimationMixer(model),
    bones: Object.fromEntries(await Promise.all(nodes)),
  };
}

function meshOf(three, { positions, normals, triangles, paints, seeThrough }, colours) {
  const geometry = new three.BufferGeometry()
    .setAttribute("position", new three.BufferAttribute(positions, 3))
    .setAttribute("normal", new three.BufferAttribute(normals, 3))
    .setIndex([...triangles])
    .toNonIndexed();
  const linear = colours.map((colour) => new three.Color(`rgb(${colour})`).toArray());
  const corners = Array.from(triangles, (_, corner) => linear[paints[Math.floor(corner / 3)]]);
  geometry.setAttribute("color", new three.Float32BufferAttribute(corners.flat(), 3));
  const faint = seeThrough ? { transparent: true, opacity: SEE_THROUGH, depthWrite: false } : {};
  return new three.Mesh(geometry, new three.MeshLambertMaterial({ vertexColors: true, ...faint }));
}

/** One of the character's animations. It is both a view's source and its renderer. */
export class CharacterView {
  element = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });

  constructor(character, index) {
    this.character = character;
    this.animation = character.animations[index];
    this.scenery = character.scenery[index];
    this.duration = this.animation.duration;
  }

  /** Pose the shared character. The player draws straight after it asks. */
  at(time) {
    const { three, mixer, scene, meshes, things } = this.character;
    mixer.stopAllAction();
    const action = mixer.clipAction(this.animation).setLoop(three.LoopOnce);
    action.clampWhenFinished = true;
    action.play();
    mixer.setTime(time);
    things.clear();
    for (const { solid, root, rotations } of this.scenery.at(time)) {
      const mesh = meshes.get(solid);
      mesh.position.fromArray(root);
      mesh.quaternion.fromArray(rotations);
      things.add(mesh);
    }
    scene.root.updateMatrixWorld(true);
    return { root: this.place("hips") };
  }

  place(bone) {
    const { bones, three } = this.character;
    return bones[bone]?.getWorldPosition(new three.Vector3()).toArray();
  }

  draw({ camera, findings = [], singled }) {
    const { pen, lens } = freshPicture(this.element, camera);
    if (!pen) return;
    const place = (bone) => this.place(bone);
    drawFloor(pen, lens, camera.target);
    drawBodyShadow(pen, lens, place);
    this.character.scene.draw(pen, lens, camera);
    drawFindings(pen, lens, place, findings, singled);
  }
}
