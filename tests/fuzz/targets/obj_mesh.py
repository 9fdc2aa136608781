from support.meshes import read_and_weight

EXAMPLES = 60
WEDGE = """# A wedge with a concave side
mtllib paints.mtl
o wedge
v 0 0 0 1 0 0
v 1 0 0 0 1 0
v 1 1.5 0.2 0 0 1
v 0.6 0.4 0 1 1 1
v 0 1.5 0.7 0 0 0
vt 0 0
vt 1 0.25
vn 0 0 1
usemtl red
f 1/1/1 2/2/1 3/2/1 4/1/1 5/1/1
o lid
usemtl plain
f -1//1 -3//1 \\
  -5//1
"""


def seeds():
    return [WEDGE.encode()]


def read(data, folder):
    (folder / "paints.mtl").write_text("newmtl red\nKd 1 0 0\n")
    read_and_weight(folder / "mesh.obj", data)
