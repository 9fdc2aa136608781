// Compress a GLB's meshes with glTF Transform: node compress.js FILE, with "draco" or "meshopt" on
// standard input. Prints the new file in base64, as a JSON string.
import { text } from "node:stream/consumers";
import { NodeIO } from "@gltf-transform/core";
import { EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer";

const extension = { draco: KHRDracoMeshCompression, meshopt: EXTMeshoptCompression }[await text(process.stdin)];
await MeshoptEncoder.ready;
const encoders = { "draco3d.encoder": await draco.createEncoderModule(), "meshopt.encoder": MeshoptEncoder };
const io = new NodeIO().registerExtensions([extension]).registerDependencies(encoders);
const document = await io.read(process.argv[2]);
document.createExtension(extension).setRequired(true);
console.log(JSON.stringify(Buffer.from(await io.writeBinary(document)).toString("base64")));
