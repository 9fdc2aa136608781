"""Turning a folder of animations into clips, bundles of reference clips, and fine-tuning data."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path

from ..motion.dataset import Converted, convert_file
from ..motion.disk import require_writable, write_whole
from ..motion.errors import KinesicError
from ..motion.files.kinds import MAPPING_ENDING, has_reader
from ..motion.formats.registry import FORMATS
from .fine_tuning import chat_example, in_words, index_key, read_descriptions
from .render import render_prompt

VERSION = 1
MANIFEST = "dataset.json"


@dataclass(frozen=True)
class Recipe:
    formats: tuple[str, ...] = tuple(FORMATS)
    tolerance: float = 1.0
    """The degrees by which a joint may stray when keys are thinned."""
    bundle_bytes: int = 2_000_000
    prompt: str = "minimal"
    skeleton: str | None = None
    """The character that any Unity clips were made for."""


@dataclass(frozen=True)
class Entry:
    """What became of one animation."""

    file: str
    """Relative to the folder."""
    animation: str | None = None
    id: str | None = None
    """It is stored as FORMAT/ID.json."""
    description: str = ""
    duration: float = 0.0
    bytes: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    error: str | None = None


def convert_folder(
    folder: Path, output: Path, recipe: Recipe, executor: Executor
) -> Iterator[Entry]:
    """Write each animation under `folder` in each format, and yield its entry once it is stored."""
    paths = animation_files(folder, output)
    require_writable(output / MANIFEST)
    render_prompt("wave", recipe.formats[0], recipe.prompt)  # Fail before the slow part.
    described, ids = read_descriptions(folder), set[str]()
    work = partial(
        convert_file, formats=recipe.formats, tolerance=recipe.tolerance, skeleton=recipe.skeleton
    )
    for path, results in zip(paths, executor.map(work, paths), strict=True):
        file = path.relative_to(folder).as_posix()
        for result in results:
            if result.error:
                yield Entry(file, result.animation, error=result.error)
                continue
            id = _unused_id(file, result.animation, ids)
            sizes = {
                format: write_whole(output / format / f"{id}.json", text).stat().st_size
                for format, text in zip(recipe.formats, result.texts, strict=True)
            }
            description = _describe(file, result, described)
            yield Entry(
                file, result.animation, id, description, result.duration, sizes, result.notes
            )


def pack(entries: Sequence[Entry], output: Path, recipe: Recipe) -> dict[str, dict[str, int]]:
    """Write the bundles, the JSONL and the manifest. Return each format's totals."""
    stored = [entry for entry in entries if entry.id]
    totals = {}
    for format in recipe.formats if stored else ():
        examples = (
            chat_example(entry.description, text, format, recipe.prompt).encode()
            for entry, text in _read_back(stored, output / format)
        )
        write_whole(output / f"{format}.jsonl", examples)
        sizes = _write_bundles(_read_back(stored, output / format), format, output, recipe)
        totals[format] = {
            "clips": len(stored),
            "bytes": sum(entry.bytes[format] for entry in stored),
            "bundles": len(sizes),
            "too_large_to_bundle": len(stored) - sum(sizes),
        }
    manifest = {
        "version": VERSION,
        "recipe": asdict(replace(recipe, skeleton=recipe.skeleton and Path(recipe.skeleton).name)),
        "totals": totals,
        "clips": [asdict(entry) for entry in entries],
    }
    write_whole(output / MANIFEST, json.dumps(manifest, indent=1))
    return totals


def animation_files(folder: Path, output: Path) -> list[Path]:
    """Return the files under a folder that may hold motion, without any data set's own."""
    if not os.path.isdir(folder):  # noqa: PTH112
        raise KinesicError(f"{folder} is no folder. For one file, use `kinesic convert`.")
    if folder.resolve().is_relative_to(output.resolve()):
        raise KinesicError(f"The dataset could overwrite its sources in {output}. Choose another.")
    paths = []
    for parent, folders, names in os.walk(folder):
        # An earlier dataset in the folder is no source.
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".")
            and (inner := Path(parent, name)).resolve() != output.resolve()
            and not os.path.exists(inner / MANIFEST)  # noqa: PTH110
        ]
        paths += [Path(parent, name) for name in names if _is_animation(name.lower())]
    if not (paths := sorted(filter(os.path.isfile, paths))):
        raise KinesicError(
            f"{folder} has no animations. Name a folder with JSON, BVH, glTF, VRMA, FBX or .anim."
        )
    return paths


def _is_animation(name: str) -> bool:
    ours = name.startswith(".") or name.endswith(MAPPING_ENDING) or name == MANIFEST
    return not ours and (has_reader(name) or name.endswith(".json"))


def _unused_id(file: str, animation: str | None, taken: set[str]) -> str:
    """Return a name that is a file's on every system, where letter case may not count."""
    words = re.findall(r"\w+", f"{file.rpartition('.')[0]} {animation or ''}")
    stem = "-".join(words).encode()[-120:].decode(errors="ignore") or "clip"
    stem += "-clip" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem) else ""
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    id = next(name for name in names if name.casefold() not in taken)
    taken.add(id.casefold())
    return id


def _describe(file: str, result: Converted, described: dict[str, str]) -> str:
    keys = [f"{file}#{result.animation}"] if result.animation else [file, file.rpartition(".")[0]]
    listed = next(filter(None, (described.get(index_key(key)) for key in keys)), None)
    # Exporters give every clip one name, such as "mixamo.com"; it is the file that people name.
    return listed or in_words(result.animation or Path(file).stem) or in_words(result.name)


def _read_back(entries: Iterable[Entry], folder: Path) -> Iterator[tuple[Entry, str]]:
    return ((entry, (folder / f"{entry.id}.json").read_text("utf-8")) for entry in entries)


def _write_bundles(
    clips: Iterable[tuple[Entry, str]], format: str, output: Path, recipe: Recipe
) -> list[int]:
    """Fill files of at most `bundle_bytes` in turn. Return the number of clips in each."""
    head, tail = f'{{"version":{VERSION},"format":"{format}","clips":[\n', "\n]}"
    items = (
        json.dumps({"description": e.description, "clip": json.loads(text)}, separators=(",", ":"))
        for e, text in clips
    )
    folder, sizes = output / "bundles", []
    for group in _groups(items, recipe.bundle_bytes - len(head + tail) + len(",\n")):
        sizes.append(len(group))
        write_whole(folder / f"{format}-{len(sizes)}.json", head + ",\n".join(group) + tail)
    for number in count(len(sizes) + 1):  # Left by an earlier run, they would repeat clips.
        if not (stale := folder / f"{format}-{number}.json").is_file():
            break
        stale.unlink()
    return sizes


def _groups(items: Iterable[str], room: int) -> Iterator[list[str]]:
    """Group ASCII items, each with its separator, into `room` bytes. Leave out any too large."""
    group: list[str] = []
    used = 0
    for item in items:
        if (size := len(item) + len(",\n")) > room:
            continue
        if used + size > room:
            yield group
            group, used = [], 0
        group.append(item)
        used += size
    if group:
        yield group
