import io

from PIL import Image

from kinesic.skinning.files.obj import read_obj

EXAMPLES = 100
MESH = "mtllib paints.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red paint\nf 1 2 3\n"
PAINTS = b"""newmtl red paint
Kd 1 0 0
Ke 0.1 0.1 0
Ns 250
d 0.5
map_Kd -s 1 1 1 -clamp on C:\\Art\\Skin.PIC
bump -bm 0.3 "skin.pic"
newmtl glass
Tr 0.9
map_d ../missing.png
"""


def picture(kind):
    Image.new("RGB", (4, 4), (9, 8, 7)).save(content := io.BytesIO(), kind)
    return content.getvalue()


def seeds():
    return [PAINTS, PAINTS.replace(b"\n", b"\r\n"), *map(picture, ("PNG", "TGA", "BMP", "DDS"))]


def read(data, folder):
    """The data is the library if it has a material, or else the texture."""
    paints, texture = (data, picture("PNG")) if b"newmtl" in data else (PAINTS, data)
    (folder / "paints.mtl").write_bytes(paints)
    (folder / "skin.pic").write_bytes(texture)
    (folder / "mesh.obj").write_text(MESH)
    for material in read_obj(folder / "mesh.obj").gltf.document["materials"]:
        assert all(0 <= x <= 1 for x in material["pbrMetallicRoughness"]["baseColorFactor"])
