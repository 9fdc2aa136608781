"""Reading text however it was saved, and writing files that appear whole or not at all."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from .errors import KinesicError, quote

MAX_TEXT_BYTES = 32 * 2**20

_ENCODINGS = ["ascii", "utf_8", "cp1252"]
_ENCODINGS += [f"utf_{bits}{order}" for bits in (16, 32) for order in ("", "_le", "_be")]


def read_text(path: str | os.PathLike[str], limit: int = MAX_TEXT_BYTES) -> str:
    """Return a text file's content, whichever of the usual encodings it has."""
    return decode(read_bytes(path, limit), path)


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    """Return a file's content, if it has at most `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            # Asking for `limit` bytes would reserve them all. A pipe has no size to go by.
            size = os.fstat(file.fileno()).st_size
            raw = b"" if size > limit else file.read(size or limit + 1)
    except FileNotFoundError:
        raise KinesicError(f"There is no file {path}. Check the name and the folder.") from None
    except OSError as error:
        if os.path.isdir(path):  # noqa: PTH112
            raise KinesicError(f"{path} is a folder. Name the files in it.") from None
        raise KinesicError(
            f"Cannot read {path}: {error.strerror}. Check the name, and that you may read the file."
        ) from None
    except ValueError:
        raise KinesicError(f"No file can be named {quote(path, 200)}. Correct the name.") from None
    if max(size, len(raw)) > limit:
        raise too_large(path, limit)
    return raw


def too_large(name: object, limit: int) -> KinesicError:
    return KinesicError(f"{name} is over the limit of {limit // 2**20} MiB. Split it up.")


def require_room(size: int, limit: int, extension: str) -> None:
    """Refuse to write a file of `size` bytes or more, if its reader stops at `limit`."""
    if size > limit:
        raise KinesicError(
            f"The {extension} file would have {size / 2**20:,.0f} MiB or more, and the limit for "
            f"reading one is {limit // 2**20} MiB. Lower the frame rate, split the clip up, or "
            f"{'use a smaller character' if extension == '.glb' else 'write .glb'}."
        )


def decode(raw: bytes, name: object) -> str:
    """Return UTF-8, UTF-16, UTF-32 or Windows-1252 as text. `name` is its source, for the error."""
    from charset_normalizer import from_bytes

    # The defaults are for prose. They reject text that is rich in symbols, and rank the readings
    # by language, which takes the UTF-8 of {"name": "€5"} for Windows-1252.
    readings = from_bytes(
        raw,
        cp_isolation=_ENCODINGS,
        threshold=1.2,
        language_threshold=1.1,
        preemptive_behaviour=False,
    )
    if not readings:
        raise KinesicError(
            f"{name} is not text in UTF-8, UTF-16, UTF-32 or Windows-1252. Save it as UTF-8."
        )
    return str(min(readings, key=lambda r: (r.encoding != "utf_8", r.encoding != "cp1252")))


def to_utf8(text: str) -> bytes:
    """Return text as UTF-8. Half a surrogate pair, which UTF-8 lacks, becomes its JSON escape."""
    return text.encode(errors="backslashreplace")


def well_formed(text: str) -> str:
    """Leave out any half of a surrogate pair: it is no character, and cannot be sent or said."""
    return re.sub("[\ud800-\udfff]", "", text)


def stem_of(path: Path) -> str:
    """Return a file's name without its extension, as the same text in any locale."""
    return os.fsencode(path.stem).decode(errors="backslashreplace")


def slug(text: str, longest: int = 60) -> str:
    """Return text as a safe file name, in words joined by hyphens. It may be empty."""
    return re.sub(r"\W+", "-", text)[:longest].strip("-")


def write_whole(path: str | os.PathLike[str], content: bytes | str | Iterable[bytes]) -> Path:
    """Write a file, making its folder. If anything fails, what was there before is untouched."""
    path = Path(path)
    draft = path.parent / f".{os.urandom(16).hex()}.part"
    content = to_utf8(content) if isinstance(content, str) else content
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if isinstance(content, bytes):
                draft.write_bytes(content)
            else:
                with draft.open("wb") as file:
                    file.writelines(content)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise KinesicError(
            f"Cannot write {path}: {error.strerror}. Choose a file in a writable folder with room."
        ) from None
    return path


def require_writable(path: str | os.PathLike[str]) -> None:
    """Fail now, before any slow or costly work, if `write_whole` is sure to fail later."""
    path = Path(path).absolute()
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    if os.path.isdir(path) or not (folder.is_dir() and os.access(folder, os.W_OK)):  # noqa: PTH112
        raise KinesicError(f"Cannot write {path}. Choose a file in a writable folder.")
