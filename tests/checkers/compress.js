// A GLB with its meshes compressed by glTF Transform, in base64. `method` is "draco" or "meshopt".
import { NodeIO } from "@gltf-transform/core";
import { EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer";

export default async function compress(bytes, method) {
  const extension = { draco: KHRDracoMeshCompression, meshopt: EXTMeshoptCompression }[method];
  await MeshoptEncoder.ready;
  const encoders = { "draco3d.encoder": await draco.createEncoderModule(), "meshopt.encoder": MeshoptEncoder };
  const io = new NodeIO().registerExtensions([extension]).registerDependencies(encoders);
  const document = await io.readBinary(bytes);
  document.createExtension(extension).setRequired(true);
  return Buffer.from(await io.writeBinary(document)).toString("base64");
}
