// Runs the checks in this folder, so that Node and its packages are loaded only once.
// Each line of standard input is {script, file, input}, with the file in base64. A script's default
// export gets the file's bytes and the input. The answer is a line with its {result} or an {error}.
import { createInterface } from "node:readline";

console.log = console.error;
for await (const line of createInterface({ input: process.stdin })) {
  const { script, file, input } = JSON.parse(line);
  const answer = await import(`./${script}`)
    .then(({ default: check }) => check(new Uint8Array(Buffer.from(file, "base64")), input))
    .then((result) => ({ result }), (error) => ({ error: String(error?.stack ?? error) }));
  process.stdout.write(`${JSON.stringify(answer)}\n`);
}
