from support.motion_files import brief, use
from support.skeletons import fbx_text

EXAMPLES = 2
"""Each starts ufbx in a process of its own, three times."""


def seeds():
    return [brief(fbx_text, size=100, rest="A").encode()]


def read(data, folder):
    use(folder / "a.fbx", data)
