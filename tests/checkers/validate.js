// The Khronos validator's findings on a glTF file.
import validator from "gltf-validator";

export default async function validate(bytes) {
  const report = await validator.validateBytes(bytes);
  return report.issues;
}
