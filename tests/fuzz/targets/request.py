from kinesic.motion.disk import decode
from kinesic.motion.library import Library, compose

EXAMPLES = 60
LIBRARY = Library([])


def seeds():
    return [b"wave 2 times with the left hand, then a small nod", b"shrug while walking 4 steps"]


def read(data, folder):
    LIBRARY.search(decode(data, "The input"))
    assert compose(decode(data, "The input"), LIBRARY).valid
