"""The examples in the manual, read from its pages."""

import re
import shlex
from typing import NamedTuple

from support.data import ROOT

_READMES = [
    *ROOT.glob("integrations/*/README.md"),
    *ROOT.glob("examples/README.md"),
    *ROOT.glob("examples/*/README.md"),
]
PAGES = {
    "README": ROOT / "README.md",
    **{path.stem: path for path in sorted(ROOT.glob("docs/*.md"))},
    **{path.parent.relative_to(ROOT).as_posix(): path for path in sorted(_READMES)},
}

_PROGRAMS = (
    "kinesic|evals|python3?|pip3?|pipx|uvx?|pytest|ruff|pyright|npm|npx|node|git|curl|docker|dask"
    r"|nginx|inspect|blender|ollama|vllm|llama-server|apt-get|apt|brew|[\w./]+\.(?:py|sh)"
)
_CALL = re.compile(rf"(\w+=\S+ )*({_PROGRAMS}) ")
_CODE = re.compile(
    r"^ *```(?P<language>\w*)\n(?P<fenced>.*?)^ *```|`(?P<inline>[^`]+)`"
    r"|(?<=\n\n)(?P<indented>(?: {4}[^\n]*\n)+)",
    re.DOTALL | re.MULTILINE,
)


class Command(NamedTuple):
    text: str
    is_inline: bool


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def commands(page):
    """Return each line of a page's `sh` blocks as a list of words."""
    return [shlex.split(line) for line in _lines("".join(blocks(page, "sh")))]


def commands_in(text):
    """Yield, in order, each line of a shell's blocks, and any other code that calls a program."""
    for code in _CODE.finditer(text):
        if code["language"] in ("sh", "bash", "shell", ""):
            lines = _lines(code["fenced"])
        elif code["language"] == "console":
            lines = [line[2:] for line in _lines(code["fenced"]) if line.startswith("$ ")]
        else:
            plain = code["indented"] or (code["inline"] or "").replace("\n", " ")
            lines = filter(_CALL.match, _lines(plain))
        for line in lines:
            yield from (Command(part, bool(code["inline"])) for part in line.split(" && "))


def _lines(script):
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in script.replace("\\\n", " ").splitlines())
    return [" ".join(line.split()) for line in lines if line.strip()]
