"""The JSON of glTF, VRM 0.x, VRM 1.0 and VRM Animation."""

from support.motion_files import as_text, stick_figure, use

EXAMPLES = 30


def seeds():
    kinds = ("VRM", "VRMC_vrm", "VRMC_vrm_animation")
    return [as_text(figure).encode() for figure in (_ornate(), *map(stick_figure, kinds))]


def _ornate():
    """A figure with a matrix, an image, a sparse accessor and every interpolation."""
    builder = stick_figure()
    document = builder.document
    document["nodes"][22]["matrix"] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    document["images"] = [{"uri": "data:image/png;base64,AAAA"}]
    first, second, *_ = document["animations"][0]["samplers"]
    places = [[0, 0, 0], [0, 0.95, 0], [0, 0, 0]] * 2
    times = builder.accessor([0, 1 / 15], bounds=True)
    first |= {"interpolation": "CUBICSPLINE", "input": times, "output": builder.accessor(places)}
    second["interpolation"] = "STEP"
    document["accessors"][first["output"]]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": builder.view(b"\0"), "componentType": 5121},
        "values": {"bufferView": builder.view(bytes(12))},
    }
    return builder


def read(data, folder):
    use(folder / "a.gltf", data)
