"""A full disk, a read-only folder or Ctrl-C leaves every file as it was, or whole."""

import errno
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.motion_files import brief
from support.skeletons import bvh_text
from support.sweeps import sweep

COMMANDS = [
    *(("convert", "clips/a.bvh", f"out/a{end}") for end in (".json", ".glb", ".bvh")),
    ("rig", "clips/a.bvh", "-o", "out/a.rig.json"),
    ("dataset", "clips", "-o", "out", "--to", "tokens"),
]


@contextmanager
def full_disk(patch, whole):
    """Only files smaller than the largest still fit."""
    resource = pytest.importorskip("resource")
    patch.setattr(sys, "dont_write_bytecode", True)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max(map(len, whole.values())) - 1, before[1]))
    try:
        yield 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only(patch, whole):
    def open_to_read(path, mode="r", *rest, real=Path.open, **options):
        if "w" in mode:
            raise OSError(errno.EROFS, "Read-only file system")
        return real(path, mode, *rest, **options)

    patch.setattr(Path, "open", open_to_read)
    yield 1


@contextmanager
def ctrl_c(patch, whole):
    """It comes just before the last file would take its name."""
    left = list(whole)

    def rename(draft, path, real=Path.replace):
        if len(left) == 1:
            raise KeyboardInterrupt
        left.pop()
        return real(draft, path)

    patch.setattr(Path, "replace", rename)
    yield 130


def contents():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


@pytest.mark.parametrize("fault", [full_disk, read_only, ctrl_c])
@pytest.mark.parametrize("command", sweep(COMMANDS, 2), ids=" ".join)
def test_no_file_is_left_half_written(kinesic, monkeypatch, command, fault):
    Path("clips").mkdir()
    Path("clips/a.bvh").write_text(brief(bvh_text, size=100), "utf-8")
    assert kinesic(*command)[0] == 0
    whole = contents()
    for path in whole:
        path.write_bytes(b"old")

    with monkeypatch.context() as patch, fault(patch, whole) as expected:
        status, _, message = kinesic(*command)
    assert status == expected
    assert status == 130 or "Choose a file in a writable folder" in message
    after = contents()
    assert after.keys() == whole.keys() and b"old" in after.values()
    assert all(content in (b"old", whole[path]) for path, content in after.items())
    assert after.get(Path("out/dataset.json"), b"old") == b"old"
