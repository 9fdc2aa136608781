"""Damage that leaves most of a file whole, so that a reader gets deep into it before it fails."""

import re

NUMBER = re.compile(rb"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
WORD = re.compile(rb'"[^"\n]{0,80}"|[A-Za-z_][\w.]*')
GROUP = re.compile(rb"\[[^\[\]]*\]|\{[^{}]*\}")
FIELD = re.compile(rb'(?<=": )(?:"[^"]*"|[\w.-]+)')
LINE = re.compile(rb"[^\n]*\n")

NUMBERS = (
    *(b"0", b"-0.0", b"1", b"-1", b"2", b"0.5", b"1e-9", b"5e-324", b"180", b"65536", b"1e9"),
    *(b"-1e9", b"4294967296", b"1e308", b"-1e308", b"1e999", b"NaN", b"Infinity", b"9" * 400),
)
VALUES = (
    *(b"", b"null", b"true", b'""', b'"1"', b'"\\ud800"', b'"../x"', b"[]", b"{}", b"[[]]"),
    *(b"[null]", b"[{}]", b"7", b"\xff\xfe", b"\x00", "é²".encode()),
)


def damaged(data, random):
    """Return `data` with one to three faults, chosen by a `random.Random`."""
    for _ in range(random.choice((1, 1, 2, 3))):
        data = _with_fault(data, random)
    return data


def _with_fault(data, random):
    pattern = random.choice((NUMBER, NUMBER, NUMBER, WORD, WORD, GROUP, FIELD, LINE, None))
    found = list(pattern.finditer(data)) if pattern else []
    if not found:
        at = random.randrange(len(data) + 1)
        return data[:at] + random.choice((b"", random.randbytes(4) + data[at + 4 :]))
    chosen, other = random.choice(found), random.choice(found)[0]
    fitting = NUMBERS if pattern is NUMBER else (other, chosen[0] + other, chosen[0].swapcase())
    fitting = (other, *NUMBERS, *VALUES) if pattern is FIELD else fitting
    new = random.choice(random.choice((fitting, fitting, fitting, VALUES)))
    return data[: chosen.start()] + new + data[chosen.end() :]
