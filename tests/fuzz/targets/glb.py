"""GLB's container, and the numbers in its binary buffer."""

import struct

from support.motion_files import stick_figure, use

EXAMPLES = 20


def seeds():
    return [stick_figure().to_bytes()]


def read(data, folder):
    # Damage that changes the length would otherwise always end at the first check.
    if len(data) % 4 and (end := data.find(b"BIN\0") - 4) > 20:
        text, binary = data[20:end], data[end + 8 :]
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(binary), b"BIN\0") + binary
        data = data[:8] + struct.pack("<I", 12 + len(chunks)) + chunks
    use(folder / "a.glb", data)
