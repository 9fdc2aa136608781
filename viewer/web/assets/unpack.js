// The reverse of packing.py.

/** Return a packed table as one Float32Array, row after row. */
async function unpack({ rows, step, data }) {
  const deflated = new Blob([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))]);
  const stream = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = bytes.length / 4;
  const columns = count / rows;
  const table = new Float32Array(count);
  for (let column = 0, i = 0; column < columns; column++) {
    for (let row = 0, steps = 0; row < rows; row++, i++) {
      const bits =
        bytes[i] | (bytes[count + i] << 8) | (bytes[2 * count + i] << 16) | (bytes[3 * count + i] << 24);
      steps += (bits >>> 1) ^ -(bits & 1);
      table[row * columns + column] = steps * step;
    }
  }
  return table;
}

/** Return an object with each of its packed tables unpacked. */
export async function unpackAll(packed) {
  const entries = Object.entries(packed).map(async ([name, value]) => [
    name,
    value?.data ? await unpack(value) : value,
  ]);
  return Object.fromEntries(await Promise.all(entries));
}
