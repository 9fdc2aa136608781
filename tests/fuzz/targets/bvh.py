from support.motion_files import brief, use
from support.skeletons import Z_UP, bvh_text

EXAMPLES = 30


def seeds():
    nameless = brief(bvh_text, "vrm", size=100, turn=Z_UP).replace("left", "").replace("right", "")
    texts = brief(bvh_text, size=100), brief(bvh_text, "biped", rest="axis"), nameless
    return [text.encode() for text in texts]


def read(data, folder):
    use(folder / "a.bvh", data)
