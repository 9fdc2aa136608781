"""The glTF family: GLB, glTF, VRM and VRM Animation."""
